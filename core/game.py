"""What the rest of Trickwise needs to know about a game."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, unknown
from trickwise.core.notation import Term
from trickwise.core.rulebook import Rulebook
from trickwise.core.rules import Rules
from trickwise.core.seats import Seat
from trickwise.core.sets import CardSet
from trickwise.core.statistics import FinishedHand, Showing

GAME_NAMES = ("bridge", "spades", "schafkopf")


Adjudicator = Callable[
    [Deal[Any], Sequence[Mapping[str, Any]]],
    Sequence[tuple[Mapping[str, int], Sequence[int]] | None],
]
"""From a deal and each table's details: more details and the scores, or None to leave a table."""


class Assigning(NamedTuple):
    """How a contract is set without an auction."""

    standard: Callable[[Deal[Any]], object]
    checked: Callable[[object], object]
    calls: Callable[[Deal[Any], object], Sequence[Term]]
    """The calls that stand for an assigner's answer."""


@dataclass(frozen=True)
class Game:
    name: str
    rules: type[Rules]
    rulebook: Callable[[Any], Rulebook]
    hand: Callable[[Any], CardSet[Any]]
    card: type[Term]
    call: type[Term]
    phases: Mapping[int, str]
    """The robot's method for each phase."""
    seatings: tuple[tuple[int, ...], ...]
    """For each table of a board, which of the two robots sits North, East, South and West."""
    details: Mapping[str, tuple[str, ...] | None]
    """The game's own stored columns, each a small number or the index of one of its labels."""
    unit: Callable[[Any], str]
    """What margins are counted in, under given rules."""
    situation: Callable[[Any], str]
    """In words, from any view: what a player should know besides the cards and calls."""
    outcome: Callable[[Mapping[str, Any], Sequence[int]], str]
    """In words, from a finished hand's details and scores."""
    progress: Callable[[Any], str]
    """In words, from any view: how the hand stands."""
    situations: tuple[str, ...]
    showings: Callable[[FinishedHand], Iterable[Showing]]
    """For a table's statistics: which of `situations` each side was in, and how it fared."""
    gain: Callable[[Sequence[int], Seat], int] = lambda scores, seat: scores[seat.code]
    """What a hand's scores are worth to a seat."""
    faced: Callable[[Any], dict[Seat, Any]] = lambda view: {view.seat: view.hand}
    """The hands that a view shows."""
    pattern: str = "french"
    """How its cards are drawn."""
    conditions: str | None = None
    """The detail that is fixed with the deal, if any."""
    carried: str | None = None
    """The name of what goes from hand to hand besides the score, if anything does."""
    match_points: Callable[[Any], Callable[[float, int], float] | None] = lambda rules: None
    """Under rules that count matches, what a whole margin over so many boards is worth."""
    is_field_scored: Callable[[Any], bool] = lambda rules: False
    """Whether each table is compared with all the others of its board."""
    deals_in: Callable[[Path], Iterable[tuple[Deal[Any], int | None]]] | None = None
    """Reads deals, with their conditions' codes, from the game's own kinds of file."""
    assigning: Assigning | None = None
    adjudicator: Callable[[Any], Adjudicator | None] = lambda rules: None
    """Under rules that leave the cards unplayed, what scores them."""

    def read_details(self, codes: Sequence[int]) -> dict[str, Any]:
        return {
            name: None if code < 0 else labels[code] if labels else code
            for (name, labels), code in zip(self.details.items(), codes, strict=False)
        }

    def conditions_code(self, details: Mapping[str, Any]) -> int:
        if self.conditions is None:
            return 0
        labels = self.details[self.conditions] or ()
        return labels.index(type(labels[0])(details[self.conditions]))

    def checked_assigning(self) -> Assigning:
        if not self.assigning:
            raise UsageError(f"contracts cannot be assigned in {self.name}")
        return self.assigning


def game_named(name: str) -> Game:
    if name not in GAME_NAMES:
        raise UsageError(unknown("game", str(name), GAME_NAMES))
    game: Game = import_module(f"trickwise.core.{name}.game").GAME
    return game
