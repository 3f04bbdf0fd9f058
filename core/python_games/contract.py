"""The class that a game's author fills in. docs/new-games.md explains it."""

from collections.abc import Generator, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from trickwise.core.python_games.pack import FRENCH, Pack

if TYPE_CHECKING:
    from trickwise.core.python_games.table import CardTable

Steps = Generator[Any, Any, Sequence[int]]
"""What `play_hand` gives: it yields the table's steps, and returns the scores."""


class CardGame:
    """A game's rules. Declare a house rule as `name = rule(...)`, and read it as `self.name`.

    `seats` and the attributes after it may themselves be house rules, or properties.
    """

    name: str = ""
    pack: Pack = FRENCH
    bids: Iterable[str | int] = ()
    """Every call that `table.bid` may offer."""
    declarations: Iterable[str] = ()
    """Every call that `table.declare` may offer."""
    unit: str = "points"
    files: Sequence[str] = ()
    """Patterns of data files that the rules read later than their import, as for a robot."""
    version: int = 1
    """Identifies a built-in game's rules. Any other game is known by its files."""

    seats: int = 4
    partners: bool = False
    """Whether, at a table of four, the seats that face each other are partners."""
    passing: bool = False
    """Whether the rules use `table.pass_cards`."""
    left_out: str | Iterable[str] = ()
    """Cards of the pack that are not dealt."""
    hand_limit: int = 1
    """The most hands in a game."""
    forfeit: int = 1000
    """What a robot loses for a fault. No two seats may end a game further apart."""

    def play_hand(self, table: "CardTable") -> Steps:
        """Deal, yield each step at which robots decide, and return each seat's score."""
        raise NotImplementedError

    def is_over(self, totals: Sequence[int]) -> bool:
        """Whether a game ends before its `hand_limit`, with these scores."""
        return False
