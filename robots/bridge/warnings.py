"""Warnings about bridge tournaments whose results would mislead."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from trickwise.core.bridge.game import BridgeRules
from trickwise.robots.loading.entrant import Entrant, Part


def warnings_for(
    entrants: Sequence[Entrant], rules: BridgeRules, move_time: float, *, is_assigned: bool
) -> Iterator[str]:
    if rules.play != "cards":
        yield from _unplayed(entrants, rules.play, is_assigned=is_assigned)
        return
    weak = [each for each in entrants if _bids(each) and _plays_badly(each)]
    for one, other in combinations(weak, 2):
        if not is_assigned and _differ(one, other, "bid"):
            yield (
                f"{one.name} and {other.name} bid differently, but `basic` and random card play "
                "lose so many tricks that the timid bidder gains. To compare bidders, enter each "
                "alone, or use --rule play=estimated."
            )
            break
    for entrant in entrants:
        if _is_built_in(player := entrant.part_for("play"), "PIMC"):
            from trickwise.robots.bridge.pimc import DEFAULT_LEVEL, slowest_move

            seconds = slowest_move(int(player.parameters.get("level", DEFAULT_LEVEL)))
            if seconds > move_time:
                yield (
                    f"{entrant.name} may need more than {move_time:g} s for a hard first trick, "
                    f"and would forfeit that board. Give it --move-time {2 * seconds:g}."
                )


def _unplayed(entrants: Sequence[Entrant], play: str, *, is_assigned: bool) -> Iterator[str]:
    for one, other in combinations(entrants, 2):
        if (is_assigned or not _differ(one, other, "bid")) and _differ(one, other, "play"):
            yield (
                f"{one.name} and {other.name} differ only in their card play, "
                f"and with play={play} no cards are played."
            )
            return


def _is_built_in(part: Part, *classes: str) -> bool:
    return not part.code and part.class_name in classes


def _differ(one: Entrant, other: Entrant, method: str) -> bool:
    return one.part_for(method).source != other.part_for(method).source


def _bids(entrant: Entrant) -> bool:
    return "bid" in entrant.part_for("bid").methods


def _plays_badly(entrant: Entrant) -> bool:
    return _is_built_in(entrant.part_for("play"), "Basic", "BridgeRobot")
