"""A bridge score taken apart, so that a player can check it. The amounts come from Law 77."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from trickwise.core.bridge.calls import Contract
from trickwise.core.bridge.mean_scores import estimate_score
from trickwise.core.game import ScoreLine
from trickwise.core.table import TableState
from trickwise.core.text.spelling import SIGNS, spelled
from trickwise.core.text.words import counted

_DOUBLING = ("", " doubled", " redoubled")


def spell(term: object) -> str:
    if not isinstance(term, Contract):
        return spelled(term)
    return f"{term.level}{SIGNS.get(term.strain.value, 'NT')}{_DOUBLING[term.doubled]}"


def score_lines(table: TableState | None, details: Mapping[str, Any]) -> Iterator[ScoreLine]:
    contract, declarer, tricks = details["contract"], details["declarer"], details["tricks"]
    if contract == "Pass" or None in (contract, declarer, tricks, details["vulnerable"]):
        return
    is_vulnerable = declarer in details["vulnerable"]
    state, needed = "vulnerable" if is_vulnerable else "not vulnerable", 6 + contract.level
    score, doubling = contract.score(tricks, vulnerable=is_vulnerable), _DOUBLING[contract.doubled]
    if tricks < needed:
        steps = [contract.score(won, vulnerable=is_vulnerable) for won in range(tricks, needed)]
        costs = [later - this for this, later in zip(steps, [*steps[1:], 0], strict=True)]
        short = f"{counted(needed - tricks, 'trick')} short{doubling}, {state}"
        yield ScoreLine(f"{short}: {' + '.join(map(str, costs[::-1]))}", score)
    else:
        yield from _making(contract, tricks - needed, is_vulnerable, state)
    if table and getattr(table.rulebook.rules, "play", None) == "estimated":
        sign = 1 if declarer in "NS" else -1  # It is rounded for North-South.
        mean = estimate_score(table.deal, contract, declarer, vulnerable=is_vulnerable)
        exact, score = score, sign * math.floor(sign * mean + 0.5)
        yield ScoreLine("The tricks are estimated: allowing for more or fewer", score - exact)
    yield ScoreLine("N-S" if declarer in "NS" else "E-W", score, is_total=True)


def _making(contract: Contract, over: int, is_vulnerable: bool, state: str) -> Iterator[ScoreLine]:
    level, doubling = contract.level, _DOUBLING[contract.doubled]
    each = 20 if contract.strain in "CD" else 30
    bid, text = level * each, f"{counted(level, 'trick')} bid at {each}"
    if contract.strain == "NT":
        bid += 10
        text += ", and 10 more for notrump"
    bid <<= contract.doubled
    yield ScoreLine(f"{text},{doubling}" if doubling else text, bid)
    if bid < 100:
        yield ScoreLine("Partscore bonus", 50)
    else:
        yield ScoreLine(f"Game bonus, {state}", 500 if is_vulnerable else 300)
    if level >= 6:
        slam = "Small slam" if level == 6 else "Grand slam"
        yield ScoreLine(f"{slam} bonus, {state}", (level - 5) * (750 if is_vulnerable else 500))
    if doubling:
        yield ScoreLine(f"For making it{doubling}", 50 * contract.doubled)
    if over:
        made, more = (contract.score(6 + level + n, vulnerable=is_vulnerable) for n in (0, over))
        yield ScoreLine(f"{counted(over, 'overtrick')} at {(more - made) // over}", more - made)
