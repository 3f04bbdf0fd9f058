"""Says which built-in robots answered for methods that others lack."""

from collections.abc import Mapping

Supplied = Mapping[str, Mapping[str, str]]
"""By robot, then by method: the robot that supplied it."""
MOST_NAMED = 6


def supplied_text(supplied: Supplied) -> str:
    """Such as "heuristic supplies the missing play() of sayc and bbs." It is empty if none did."""
    robots: dict[tuple[str, str], list[str]] = {}
    for robot, suppliers in supplied.items():
        for supplier in dict.fromkeys(suppliers.values()):
            methods = [f"{method}()" for method, name in suppliers.items() if name == supplier]
            robots.setdefault((supplier, _listed(methods)), []).append(robot)
    return " ".join(
        f"{supplier} supplies the missing {methods} of {_listed(names)}."
        for (supplier, methods), names in robots.items()
    )


def _listed(words: list[str]) -> str:
    if len(words) > MOST_NAMED:
        words = [*words[: MOST_NAMED - 1], f"{len(words) - MOST_NAMED + 1:,} others"]
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
