"""What the rest of Trickwise needs to know about a game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from trickwise.core.errors import UsageError, unknown
from trickwise.core.notation import Term
from trickwise.core.rulebook import Rulebook
from trickwise.core.rules import Rules
from trickwise.core.sets import CardSet

GAME_NAMES = ("bridge", "spades", "schafkopf")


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
    conditions: str | None = None
    """The detail that is fixed with the deal, if any."""

    def read_details(self, codes: Sequence[int]) -> dict[str, Any]:
        return {
            name: None if code < 0 else labels[code] if labels else code
            for (name, labels), code in zip(self.details.items(), codes, strict=False)
        }

    def conditions_code(self, details: Mapping[str, Any]) -> int:
        if self.conditions is None:
            return 0
        return (self.details[self.conditions] or ()).index(details[self.conditions])


@cache
def game_named(name: str) -> Game:
    if name not in GAME_NAMES:
        raise UsageError(unknown("game", name, GAME_NAMES))
    game: Game = import_module(f"trickwise.core.{name}.game").GAME
    return game
