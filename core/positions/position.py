"""One moment of one hand, with all that is needed to set it up again."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from trickwise.core.errors import IllegalActionError, NotationError, UsageError
from trickwise.core.game import Game
from trickwise.core.rules import Rules
from trickwise.core.seats import Seat
from trickwise.core.table import TableState


class Standing(NamedTuple):
    """How a game of several hands stood before this one."""

    hand_no: int = 1
    totals: tuple[int, ...] = (0, 0, 0, 0)
    carried: tuple[int, ...] = ()
    """What else goes from hand to hand: see `Game.carried`."""


@dataclass(frozen=True, kw_only=True)
class Position:
    game: Game
    rules: Rules
    deal: Any
    conditions: int = 0
    seed: str = ""
    """The seed that, with `board`, gives the robots the random numbers that they had."""
    board: int = 1
    standing: Standing = Standing()  # noqa: RUF009 (a tuple)
    robots: tuple[str | None, ...] = (None,) * 4
    """Each seat's robot with its parameters, or None for a person or an outside program."""
    actions: tuple[str, ...] = ()
    assigned: int = 0
    """How many of `actions` were no player's choice."""
    questioned: str | None = None
    """The action that was taken next."""
    comment: str = ""
    hidden: frozenset[Seat] = frozenset()
    """The seats whose cards were not given. In `deal` they are made up to fit the actions."""
    accepted: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    """The answers that a suite accepts or forbids here."""

    def steps(self) -> Iterator[TableState]:
        """Yield the same table object before each action, and once more after the last."""
        table = TableState(self.game.rulebook(self.rules), self.seed)
        table.resume(self.deal, self.conditions, self.board, *self.standing)
        for number, action in enumerate(self.actions, 1):
            yield table
            try:
                if number <= self.assigned:
                    table.assign([action])
                else:
                    table.apply(action)
            except (IllegalActionError, NotationError) as error:
                raise UsageError(f"action {number}: {error}") from None
        yield table

    def table(self) -> TableState:
        *_, table = self.steps()
        return table


def position_of(game: Game, table: TableState, **more: Any) -> Position:
    """The position at a table. `more` gives the fields that a table does not know."""
    known: dict[str, Any] = {
        "game": game,
        "rules": table.rulebook.rules,
        "deal": table.deal,
        "conditions": table.conditions,
        "board": table.board,
        "standing": Standing(*table.standing),
        "actions": tuple(action for _, _, action in table.moves),
        "assigned": table.assigned,
        "robots": (None,) * table.rulebook.seats,
    }
    return Position(**known | more)
