"""Thousands of tables that a learner steps at once."""

import os
import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trickwise.core.boards import PACKED, Boards
from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import DEFAULT_GAME, Solved, game_named
from trickwise.core.given_deals import MAX_DEALS, packed_deals
from trickwise.learning.rewards import BiddingRewards, Rewards
from trickwise.learning.seating import Named, Seated, Seating
from trickwise.learning.tables import LearningTables
from trickwise.robots.encoder import encoder_of

MAX_TABLES = 100_000
LARGEST = 1000
"""A bound on the absolute value of every observation."""


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Step:
    """A row for each table. The arrays are the caller's: no later step changes them."""

    observations: NDArray[np.float32]
    legal: NDArray[np.bool_]
    seat: NDArray[np.int8]
    """Who decides, from 0 for North. In bridge, declarer decides for dummy."""
    rewards: NDArray[np.float32]
    """By seat, what the last action and any robots' moves after it have brought."""
    done: NDArray[np.bool_]
    """Whether the table has finished a board. The row's decision is then on its next one."""
    board: NDArray[np.uint32]
    is_playing: NDArray[np.bool_]
    """Whether the decision is a card to a trick."""


class VectorEnv:
    """Row i plays board `first_board` + i of a tournament with this seed, then each `tables`-th.

    `robots` gives seats to robots, as in `{"EW": "sayc"}`. A `bidder` or a `player` does
    that half for the learner. With `duplicate`, which says who sits at a second table, rewards are
    margins over that table. `deals` are played in a cycle, and `tricks` are their solved tables.
    A `stand_in` makes the learner's moves at the tables of `try_out`.
    """

    def __init__(
        self,
        game: str | os.PathLike[str] | type = DEFAULT_GAME,
        tables: int = 1024,
        seed: str | int | None = None,
        rules: Mapping[str, object] | None = None,
        *,
        robots: Mapping[str, Named] | None = None,
        bidder: Named | None = None,
        player: Named | None = None,
        duplicate: Seating | None = None,
        deals: str | os.PathLike[str] | Iterable[Deal[Any] | str] | None = None,
        tricks: ArrayLike | None = None,
        first_board: int = 1,
        stand_in: Named | None = None,
    ) -> None:
        self._game = game_named(game)
        if not isinstance(rules or {}, Mapping):
            raise UsageError(f"rules must be a dict of names and values, not {brief(rules)}")
        self._rulebook = self._game.rulebook(self._game.rules.read(rules or {}))
        self.tables = _whole_number("tables", tables, MAX_TABLES)
        self._first_board = _whole_number("first_board", first_board, 2**31)
        encoder = encoder_of(self._game.name)
        self.actions: tuple[str, ...] = encoder.actions
        self.layout, self.width = encoder.layout, encoder.width
        self._given, solved = self._read_deals(deals, tricks)
        self._is_unplayed = self._game.adjudicator(self._rulebook.rules, {}) is not None
        self._rewards = (BiddingRewards if self._is_unplayed else Rewards)(self._rulebook, solved)
        if isinstance(robots, str | type):
            raise UsageError(f'name the seats, as in robots={{"EW": {brief(robots)}}}')
        self._own = Seated(self._game, self._rulebook, robots or {}, bidder, player)
        if all(bids and (plays or self._is_unplayed) for bids, plays in self._own.makers):
            raise UsageError("robots make every move, so nothing is left for the learner")
        for name, given in ("duplicate", duplicate), ("stand_in", stand_in):
            if given is not None and self._game.is_field_scored(self._rulebook.rules):
                raise UsageError(f"{name} needs a scoring in which two tables make a margin")
        self._stand_ins: Any = None
        if stand_in is not None:
            halves = bidder or stand_in, player or stand_in
            self._stand_ins = Seated(self._game, self._rulebook, robots or {}, *halves).makers
        self._others: Any = (
            None if duplicate is None else Seated(self._game, self._rulebook, duplicate).makers
        )
        if self._others and not all(map(all, self._others)):
            raise UsageError("duplicate needs a robot in each of the other table's seats")
        self._deal_from(secrets.token_hex(16) if seed is None else seed)

    def reset(self, seed: str | int | None = None) -> Step:
        """Start again from the first boards, or from those of another seed."""
        if seed is not None:
            self._deal_from(seed)
        return self._step_of(self._tables.start(self._first_board))

    def step(self, actions: ArrayLike) -> Step:
        """Take each row's action, a column of `legal`. If any is wrong, nothing changes."""
        columns = _array(actions)
        if columns.shape != (self.tables,) or columns.dtype.kind not in "iu":
            raise UsageError(self._misshapen(actions, columns))
        return self._step_of(self._tables.step(np.ascontiguousarray(columns, np.int64)))

    def try_out(self, rows: ArrayLike, actions: ArrayLike) -> NDArray[np.float32]:
        """By seat, how much more each action would earn in its row than the stand-in's own choice.

        Both are played out by the stand-in, on copies of the table. The environment is unchanged.
        """
        pair = _array(rows), _array(actions)
        is_whole = all(each.dtype.kind in "iu" or each.shape == (0,) for each in pair)
        if not (is_whole and pair[0].ndim == 1 and pair[0].shape == pair[1].shape):
            given = f"{brief(rows, 40)} and {brief(actions, 40)}"
            raise UsageError(f"give rows and one action for each, as whole numbers, not {given}")
        margins = self._tables.try_out(*(np.ascontiguousarray(each, np.int64) for each in pair))
        return margins[:, : self._rulebook.seats]

    def view(self, row: int) -> Any:
        """The view of a row's decision, as a robot would be given it."""
        return self._tables.view(_whole_number("a row", row, self.tables - 1, 0))

    def __repr__(self) -> str:
        return f"<VectorEnv of {self._game.name}, with {self.tables:,} tables>"

    def __reduce__(self) -> Any:
        raise TypeError("a VectorEnv cannot be pickled: make it in the process that steps it")

    def _misshapen(self, actions: Any, columns: NDArray[Any]) -> str:
        wanted = f"give one whole number for each of the {self.tables:,} rows"
        is_list = isinstance(actions, list | tuple) and len(actions) == self.tables
        if is_list or columns.shape == (self.tables,):
            for row, each in enumerate(actions):
                if not _is_whole(each):
                    return f"row {row}: {brief(each)} is not a column's number: {wanted}"
        return f"{wanted}, not {brief(actions, 40)}, of shape {columns.shape}"

    def _deal_from(self, seed: str | int) -> None:
        if not isinstance(seed, str | int | np.integer):
            raise UsageError(f"a seed is text or a whole number, not {brief(seed)}")
        self.seed = str(seed)
        boards = Boards(self._rulebook, self.seed, self._given)
        cycle = len(self._given) // PACKED.size
        own = self._own
        robots = own.makers, self._others, self._stand_ins, own.batches, own.cards
        self._tables = LearningTables(boards, self.tables, cycle, self._rewards, *robots)

    def _read_deals(self, deals: object, tricks: ArrayLike | None) -> tuple[bytes, Solved]:
        game, is_solved = self._game, self._game.is_solved(self._rulebook.rules)
        if tricks is not None and (deals is None or not is_solved):
            raise UsageError("tricks go with deals, and with the rule play=double_dummy")
        if deals is None:
            return b"", {}
        given, solved = packed_deals(deals, game, self._rulebook)
        if not 0 < (count := len(given) // PACKED.size) <= MAX_DEALS:
            raise UsageError(f"give 1 to {MAX_DEALS:,} deals")
        if tricks is not None:
            tables = _array(tricks)
            if tables.shape != (count, 5, 4) or not np.isin(tables, range(14)).all():
                raise UsageError(f"tricks must be 0 to 13, in the shape ({count}, 5, 4)")
            pairs = zip(PACKED.iter_unpack(given), tables.astype(np.uint8), strict=True)
            solved = {deal[:4]: table.tobytes() for deal, table in pairs}
        if not (solved and is_solved and game.spot_check):
            return given, {}
        source = deals if isinstance(deals, str | os.PathLike) else "the given deals"
        if not resolve_name(game.spot_check)(solved, str(source)):  # Solving would take days.
            raise UsageError(f"the double-dummy tables of {source} fail a spot check")
        return given, solved

    def _step_of(self, arrays: Iterable[Any]) -> Step:
        named = dict(zip(Step.__slots__, arrays, strict=True))
        return Step(**named | {"rewards": named["rewards"][:, : self._rulebook.seats]})


def _array(values: ArrayLike) -> NDArray[Any]:
    """A ragged list becomes an array with no shape, for the caller to refuse."""
    try:
        return np.asarray(values)
    except (ValueError, TypeError):
        return np.asarray(None)


def _is_whole(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _whole_number(what: str, value: Any, most: int, least: int = 1) -> int:
    if not (_is_whole(value) and least <= value <= most):
        raise UsageError(
            f"{what} must be a whole number from {least} to {most:,}, not {brief(value)}"
        )
    return int(value)
