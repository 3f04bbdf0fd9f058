"""The table as a library: one table, stepped from Python, with no Ray and no files."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from functools import partial
from inspect import isawaitable, iscoroutine
from itertools import islice
from os import PathLike
from pkgutil import resolve_name
from typing import Any, Protocol, Self

from trickwise.core.conventions import ConventionCard, check_partners
from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import DEFAULT_GAME, game_named
from trickwise.core.positions.record import read_record, write_record
from trickwise.core.seats import SEATS, Seat, read_seats
from trickwise.core.statistics import Statistic, Tally
from trickwise.core.table import TableState
from trickwise.core.visibility import finished_hand, table_text
from trickwise.robots.loading.recorded import recorded_entrant
from trickwise.table.board_in_play import BoardInPlay
from trickwise.table.player import player_for, seated_here


class _Generator(Protocol):
    def random(self) -> float: ...


class Table:
    """Board N of a seed is the board N that a tournament with that seed deals.

    `seed` may instead be a generator with a `random()` method, which then seeds each board.
    `deals` are played in turn. `filter` keeps some deals, and `assigner` replaces the auction.
    """

    def __init__(
        self,
        game: str | PathLike[str] | type = DEFAULT_GAME,
        *,
        seed: str | int | _Generator | None = None,
        rules: Mapping[str, bool | int | str] | None = None,
        deals: Iterable[Deal[Any] | str] | None = None,
        filter: Callable[[Deal[Any]], object] | None = None,
        assigner: Callable[[Deal[Any]], object] | str | None = None,
    ) -> None:
        self._game = game_named(game)
        self._rulebook = self._game.rulebook(self._game.rules.read(rules or {}))
        self._seats = SEATS[: self._rulebook.seats]
        if not (seed is None or isinstance(seed, str | int) or hasattr(seed, "random")):
            raise UsageError(f"a seed is text or a random generator, not {brief(seed)}")
        if deals is not None and filter is not None:
            raise UsageError("deals are either given or filtered, not both")
        if deals is not None and (isinstance(deals, str | Deal) or not isinstance(deals, Iterable)):
            raise UsageError(f"deals are a list of deals, not {brief(deals)}")
        if assigner is not None:
            standard = self._game.checked_assigning().standard
            assigner = standard if assigner == "standard" else assigner
        if isinstance(assigner, str) or any(
            not callable(each) for each in (filter, assigner) if each is not None
        ):
            raise UsageError("a filter or an assigner is a function that takes a deal")
        self._seed = secrets.token_hex(16) if seed is None else seed
        self._deals = None if deals is None else iter(deals)
        self._given: list[Deal[Any] | str] = []
        self._filter, self._assigner = filter, assigner
        self._players = [player_for(None, self._game) for _ in self._seats]
        self._tally = Tally(self._game.situations)
        self._current: BoardInPlay | None = None
        self._is_first_look = False

    @classmethod
    def from_position(cls, record: str) -> Self:
        """The table that `position` once described, with its robots where they can be found."""
        position = read_record(record)
        table = cls(position.game.name, seed=position.seed, rules=position.rules.as_dict())
        table._players = [
            recorded_entrant(each, position.game, partial(seated_here, game=position.game))
            for each in position.robots
        ]
        table._current = BoardInPlay.at(position, table._players)
        return table

    def seat(self, seats: str, robot: object) -> None:
        """Seat a name, a class or an object in `"N"`, `"NS"` or the like. None empties a seat."""
        chosen = read_seats(seats) & {*self._seats}  # So "NESW" is everybody, at any table.
        if not chosen:
            raise UsageError(f"this table has only the seats {' '.join(self._seats)}")
        players = [
            player_for(robot, self._game) if seat in chosen else self._players[seat]
            for seat in self._seats
        ]
        for seat in chosen if len(players) == 4 else ():
            pair = players[seat], players[seat.opposite]
            check_partners(*((each.name, each.convention_card) for each in pair))
        self._players[:] = players
        if self._current:
            for seat in chosen:
                self._current.reseat(seat)

    def convention_card(self, seat: str) -> ConventionCard | None:
        return self._players[Seat(seat)].convention_card

    def start_board(
        self,
        board: int | None = None,
        *,
        deal: Deal[Any] | str | None = None,
        vulnerable: str | None = None,
        dealer: str | None = None,
    ) -> None:
        """Start the next board, or the one numbered. What is not given is drawn from the seed.

        Without `dealer`, the dealer of a given deal is the first seat that its text names.
        """
        if board is None:  # Inspecting a new table deals board 1, which is then still next.
            is_used = self._current and not (self._is_first_look and not self._current.history)
            board = self.board + 1 if is_used else 1
        if type(board) is not int or not 1 <= board < 1 << 32:
            raise UsageError(f"a board is a whole number from 1, not {brief(board)}")
        if deal is None and self._deals:
            deal = self._given_deal(self._deals, board)
        if vulnerable is not None and self._game.conditions != "vulnerable":
            raise UsageError(f"nobody is vulnerable in {self._game.name}")
        seed = self._board_seed()
        table = TableState(self._rulebook)
        table.reseed(seed, self._filter if deal is None else None)
        table.start_board(board)
        if (deal, vulnerable, dealer) != (None, None, None):
            conditions = table.conditions
            if vulnerable is not None:
                conditions = self._game.conditions_code({"vulnerable": vulnerable})
            given = self._game.deal(table.deal if deal is None else deal, dealer)
            table.start(given, conditions, 1, board)
        in_play = BoardInPlay(self._game, table, self._players, seed)
        if self._assigner:
            in_play.assign(self._assigner(table.deal))
        self._count(self._tally)
        self._current, self._is_first_look = in_play, False

    def assign(self, contract: str, declarer: str) -> None:
        """Start this board of bridge again, with a contract in place of its auction."""
        self._in_play.assign((contract, declarer))

    def next_hand(self) -> None:
        """Deal the next hand of a game of several. `step` does this by itself."""
        self._in_play.next_hand()

    def step(self, action: object = None) -> Any:
        """Take `action`, or else the choice of the seat to act. Returns the action taken."""
        answer, before = self._ask(action)
        if isawaitable(answer):
            if iscoroutine(answer):
                answer.close()
            raise UsageError(f"{self.to_act} is an async player: use step_async or play_out_async")
        return self._in_play.take(answer, before)

    async def step_async(self) -> Any:
        answer, before = self._ask(None)
        table, moves = self._table, self._table.moves
        if isawaitable(answer):
            answer = await answer
        if table is not self._table or moves != table.moves:
            raise UsageError("the table moved on while a player was deciding")
        return self._in_play.take(answer, before)

    def play_out(self) -> tuple[int, ...]:
        """Play to the end of the board, and return `totals`."""
        while not self.is_over:
            self.step()
        return self.totals

    async def play_out_async(self) -> tuple[int, ...]:
        while not self.is_over:
            await self.step_async()
        return self.totals

    def undo(self) -> None:
        """Take back the last action of this board."""
        self._in_play.undo()

    def hint(self, robot: object) -> Any:
        """What `robot` would do in the seat to act. The table does not change."""
        return self._in_play.hint(player_for(robot, self._game))

    @property
    def board(self) -> int:
        return self._table.board

    @property
    def deal(self) -> Any:
        return self._table.deal

    @property
    def to_act(self) -> Seat | None:
        """Who decides next: for dummy's card, declarer. None when a hand has ended."""
        return self._table.to_act

    @property
    def legal(self) -> Any:
        return self._table.legal

    @property
    def actions(self) -> tuple[Any, ...]:
        """This hand's calls and cards, secret ones too."""
        return tuple(action for _, _, action in self._table.moves)

    @property
    def is_over(self) -> bool:
        """Whether the board has ended: in Spades, the whole game."""
        return self._table.is_over and not self._table.plays_on

    @property
    def scores(self) -> tuple[int, ...] | None:
        """Each seat's score for this hand, from North. None until it ends."""
        return tuple(finished_hand(self._game, self._table).scores) if not self.to_act else None

    @property
    def totals(self) -> tuple[int, ...]:
        """Each seat's score over this board's finished hands."""
        before = self._table.standing[1]
        return tuple(map(sum, zip(before, self.scores or [0] * len(before), strict=True)))

    def view(self, seat: str | None = None) -> Any:
        """What a robot in `seat` is shown: by default, in the seat to act."""
        return self._table.copy().view(seat)

    def statistics(self) -> list[Statistic]:
        """Each side's record over the hands finished at this table, by situation."""
        return self._count(deepcopy(self._tally)).rows()

    def position(self, comment: str = "") -> str:
        """This moment as a short text, for `from_position` and `trickwise study`."""
        return write_record(self._in_play.position(comment=str(comment)))

    def show(self, seat: str | None = None) -> str:
        """The table as `seat` sees it, or with all cards open."""
        names = tuple(player.name for player in self._players)
        return table_text(self._game, self._table, None if seat is None else Seat(seat), names)

    def __copy__(self) -> Self:
        return deepcopy(self)  # Two tables that shared a board would be of no use.

    def _repr_html_(self) -> str:
        draw = resolve_name("trickwise.analysis.report.notebook:of_table")  # It imports DuckDB.
        return str(draw(self._game, self._table, [player.name for player in self._players]))

    def __str__(self) -> str:
        return self.show()

    def __repr__(self) -> str:
        return f"<Table of {self._game.name}: {', '.join(each.name for each in self._players)}>"

    @property
    def _in_play(self) -> BoardInPlay:
        if not self._current:
            self.start_board()
            self._is_first_look = True
        assert self._current
        return self._current

    @property
    def _table(self) -> TableState:
        return self._in_play.table

    def _given_deal(self, deals: Iterable[Deal[Any] | str], board: int) -> Any:
        self._given += islice(deals, max(0, board - len(self._given)))
        if board > len(self._given):
            raise UsageError(f"there is no deal for board {board}: {len(self._given)} were given")
        try:
            return self._game.deal(self._given[board - 1])
        except UsageError as error:
            raise type(error)(f"the deal for board {board}: {error}") from None

    def _board_seed(self) -> str:
        if isinstance(self._seed, str | int):
            return str(self._seed)
        return "".join(f"{int(self._seed.random() * 2**32):08x}" for _ in range(4))

    def _ask(self, action: object) -> tuple[Any, TableState | None]:
        if self._table.plays_on:
            self.next_hand()
        return self._in_play.ask(waits=False) if action is None else (action, None)

    def _count(self, tally: Tally) -> Tally:
        if not self._current:
            return tally
        for table in (*self._current.earlier_hands, self._table):
            if table.is_over:
                tally.add(self._game.side_results(finished_hand(self._game, table, self._assigner)))
        return tally
