"""What a LIN file says once for many tables: the players, and a broadcast's title and results."""

from collections.abc import Iterator

from trickwise.core.bridge.files.lin_syntax import LinTable
from trickwise.core.bridge.files.record import UNKNOWN, Loss, Problem, read_name
from trickwise.core.bridge.files.values import board_number

SOUTH = 2
"""LIN lists hands and players clockwise from here."""
MAX_BOARDS = 1000
"""The most boards of one broadcast whose deals are remembered for the other room."""

_ROOMS = {"o": "Open", "c": "Closed"}
_SCORINGS = {"I": "IMP", "P": "MP", "B": "BAM"}


def board_of(table: LinTable) -> int | None:
    title = table.values.get("ah", "")
    titled = board_number(title) if title.lower().startswith("board") or title.isdigit() else None
    return titled or board_number(table.values.get("qx"))


def _room(table: LinTable) -> str:
    room = table.values.get("qx", "")[:1].lower()
    return room if room in _ROOMS else ""


class Heading:
    def __init__(self, title: str | None = None) -> None:
        self._is_broadcast = title is not None
        parts = [part.strip() for part in (title or "").split(",")]
        parts += [""] * (9 - len(parts))
        *event, stage, scoring, first, last, home, ours, visitors, theirs = parts
        self._first, self._last = board_number(first), board_number(last)
        tags = {
            "Event": ", ".join(filter(None, event)),
            "Stage": stage,
            "Scoring": _SCORINGS.get(scoring, ""),
            "HomeTeam": home,
            "VisitTeam": visitors,
            "CarryOver": f"{ours or 0} {theirs or 0}" if (ours + theirs).strip("0") else "",
        }
        self._tags = {name: value for name, value in tags.items() if value not in UNKNOWN}
        self._names: dict[str, str] = {}
        self._results: list[str] = []
        self._results_line = 0
        self._deals: dict[int | None, dict[str, str]] = {}
        self._seen: set[int] = set()

    def take(self, table: LinTable) -> None:
        """Note what a table says for those that follow, and give it any deal that it lacks."""
        values = table.values
        if "rs" in values:
            self._results, self._results_line = values["rs"].split(","), table.lines["rs"]
        if "pn" in values:  # Eight names serve both rooms; four serve only their own.
            for room in "oc" if values["pn"].count(",") >= 7 else _room(table) or "o":
                self._names[room] = values["pn"]
        if not (self._is_broadcast and _room(table) and ("md" in values or table.moves)):
            return
        board = board_number(values["qx"])
        if len(values.get("md", "")) < 13:
            values |= self._deals.get(board, {})
        elif len(self._deals) < MAX_BOARDS:
            self._deals[board] = {key: values[key] for key in ("md", "sv") if key in values}
        if (place := self._place(table)) is not None:
            self._seen.add(place)

    def tags(self, table: LinTable) -> dict[str, str]:
        own = {"Board": str(board_of(table) or ""), "Room": _ROOMS.get(_room(table), "")}
        return {name: value for name, value in own.items() if value} | self._tags

    def names(self, table: LinTable) -> tuple[str | None, ...]:
        if not (self._is_broadcast or table.values.keys() & {"pn", "qx"}):
            return (None,) * 4  # A standalone hand record inherits no names.
        names = self._names.get(_room(table) or "o", "").split(",")
        names = [*(names[4:] if _room(table) == "c" and len(names) >= 8 else names), "", "", ""]
        return tuple(read_name(names[(seat - SOUTH) % 4].strip()) for seat in range(4))

    def result(self, table: LinTable) -> str:
        return "" if (place := self._place(table)) is None else self._results[place].strip()

    def _place(self, table: LinTable) -> int | None:
        """A table's place in the list of results, which has the open room, then the closed."""
        board = board_number(table.values.get("qx"))
        if not (self._first and board and _room(table)):
            return None
        place = 2 * (board - self._first) + (1 if _room(table) == "c" else 0)
        return place if 0 <= place < len(self._results) else None

    def only_listed(self) -> Iterator[LinTable | Problem]:
        """The tables that only the list of results tells of, as when one room is not broadcast."""
        first, line, lost = self._first or 1, self._results_line, []
        has_both_rooms = len(self._results) >= 2 * ((self._last or first) - first) + 1
        for place, result in enumerate(self._results):
            if place in self._seen or result.strip(" -") in UNKNOWN:
                continue
            board = first + place // 2
            if has_both_rooms and board in self._deals:
                yield LinTable(line, self._deals[board] | {"qx": f"{'oc'[place % 2]}{board}"})
            else:
                lost.append(result.strip())
        if lost:
            listed = ", ".join(each[:20] for each in lost[:5]) + (", …" if len(lost) > 5 else "")
            yield Problem(line, f"results with no deal are skipped: {listed}", Loss.PART)
