"""A person at a table of robots, for the terminal and the browser alike."""

import secrets
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from trickwise.core.conventions import check_partners
from trickwise.core.deal import Deal
from trickwise.core.errors import GameError, TrickwiseError, UsageError
from trickwise.core.positions.position import Position
from trickwise.core.positions.record import write_record
from trickwise.core.seats import Seat
from trickwise.core.table import TableState
from trickwise.core.visibility import finished_hand
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.runtime.faults import SeatFault
from trickwise.table.board_in_play import BoardInPlay
from trickwise.table.player import Player, player_for
from trickwise.table.remote_players import RemotePlayers
from trickwise.tournament.workers.inspector import Inspector


class Fault(NamedTuple):
    """A robot's failure. Its `detail` may quote cards that are hidden."""

    robot: str
    seat: Seat
    kind: str
    detail: str

    @classmethod
    def of(cls, robot: str, seat: Seat, error: Exception) -> "Fault":
        """A robot that could not even be loaded counts as crashed. The game's error is raised."""
        if isinstance(error, GameError):
            raise error
        return cls(robot, seat, error.kind if isinstance(error, SeatFault) else "crash", str(error))


class NoHintError(UsageError):
    def __init__(self, fault: Fault) -> None:
        super().__init__(f"{fault.robot} has no hint: it failed ({fault.kind})")
        self.fault = fault


class PlaySession:
    """A person at a table. The entrant for their own seat gives hints. Close it afterwards."""

    def __init__(
        self, start: Position, person: Seat, entrants: Sequence[Entrant], move_time: float
    ) -> None:
        self.game, self.person = start.game, person
        with closing(Inspector(in_process=False)) as inspector:
            self._entrants = [inspector.admit(entrant, self.game.name) for entrant in entrants]
        for pair in (self._entrants[0::2], self._entrants[1::2]):
            if len(pair) == 2 and all(each is not self._entrants[person] for each in pair):
                check_partners(*((each.name, each.convention_card) for each in pair))
        self._remote = RemotePlayers(self.game, start.rules, self._entrants, move_time)
        players = list(self._remote.players)
        self.adviser, players[person] = players[person], Player("you", {})
        self._play = BoardInPlay.at(
            replace(start, seed=start.seed or secrets.token_hex(8)), players
        )
        self._earlier_score: tuple[int, ...] = (0,) * len(players)
        self.earlier_games: list[tuple[int, ...]] = []
        """The final scores of the games of several hands that have been finished."""
        self._notices: list[Fault] = []

    @property
    def table(self) -> TableState:
        return self._play.table

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(player.name for player in self._play.players)

    @property
    def references(self) -> tuple[str, ...]:
        """By seat, each robot's reference. The person's seat has the adviser's."""
        return tuple(entrant.reference for entrant in self._entrants)

    @property
    def is_my_turn(self) -> bool:
        return self._is_mine(self.table)

    @property
    def seats(self) -> tuple[Seat, ...]:
        return self._play.seats

    @property
    def can_undo(self) -> bool:
        return any(map(self._is_mine, self._play.history))

    @property
    def running_score(self) -> tuple[int, ...]:
        """Each seat's score over the session or, where a game has several hands, in this game."""
        hand = (
            finished_hand(self.game, self.table).scores
            if self.table.is_over
            else (0,) * len(self.seats)
        )
        return tuple(map(sum, zip(self._earlier_score, self.table.standing[1], hand, strict=True)))

    def take_notices(self) -> list[Fault]:
        """What has gone wrong with robots since the last call."""
        notices, self._notices = self._notices, []
        return notices

    def robot_moves(self) -> bool:
        """Let one robot act, if it is a robot's turn."""
        if self.table.is_over or self.is_my_turn:
            return False
        if self.table.to_act == self.person:
            self._play.take(self.table.legal[0])
        else:
            self._move(self._play)
        return True

    def act(self, action: object) -> None:
        self._check_turn()
        self._play.take(action)

    def hint(self) -> Any:
        self._check_turn()
        try:
            return self._play.hint(self.adviser)
        except (SeatFault, TrickwiseError) as error:
            raise NoHintError(Fault.of(self.adviser.name, self.person, error)) from None

    def undo(self) -> None:
        """Go back to the person's last turn."""
        if not self.can_undo:
            raise UsageError("there is nothing to undo")
        self._play.undo()
        while not self.is_my_turn:
            self._play.undo()

    def assign(self, contract: str, declarer: str) -> None:
        """Start the deal again in a contract. If it has been played, that score stands too."""
        score = self.running_score
        self._play.assign((contract, declarer))
        self._earlier_score = score

    def deal_next(self) -> None:
        """The game's next hand or, after its last or in the middle of one, the next board."""
        if self.table.plays_on:
            self._play.next_hand()
            return
        if self.table.rulebook.max_hands == 1:
            self._earlier_score = self.running_score
        elif self.table.is_over:
            self.earlier_games.append(self.running_score)
        table = self.table.copy()
        table.start_board(table.board + 1)
        if self.game.has_fixed_dealer:  # A tournament moves the robots round instead.
            table.start(Deal(table.deal, self.table.deal.dealer.left), 0, 1, table.board)
        self._play = BoardInPlay(self.game, table, self._play.players, self._play.seed)

    def advisers_score(self) -> int:
        """What the hinting robot scores in the person's seat, on this hand from its start."""
        position = self._play.position()
        players = list(self._play.players)
        players[self.person] = self.adviser
        start = replace(position, actions=position.actions[: position.assigned])
        replay = BoardInPlay.at(start, players)
        while not replay.table.is_over:
            self._move(replay)
        for seat in self.seats:  # The replay has changed the robots' memory.
            self._play.reseat(seat)
        return finished_hand(self.game, replay.table).scores[self.person.code]

    def record(self, comment: str = "", question: int | None = None) -> str:
        """The position now or, to question this hand's action number `question`, before that."""
        return record_of(self.position, comment, question)

    @property
    def position(self) -> Position:
        return self._play.position()

    def choices(self) -> list[int]:
        """The numbers of this hand's actions for which there was anything else to choose."""
        return [len(past.moves) + 1 for past in self._free_turns()]

    def latest_robot_choice(self) -> int:
        """The number of the last of those that was a robot's, or 0."""
        turns = [past for past in self._free_turns() if past.to_act != self.person]
        return len(turns[-1].moves) + 1 if turns else 0

    def _free_turns(self) -> list[TableState]:
        own = [past for past in self._play.history if past.hand_no == self.table.hand_no]
        return [past for past in own if len(past.legal) > 1]

    def close(self) -> None:
        self._remote.close()

    def _is_mine(self, table: TableState) -> bool:
        """Whether the person is to act. One who has nothing to declare is not troubled."""
        return table.to_act == self.person and any(
            a not in self.game.keeps_turn for a in table.legal
        )

    def _check_turn(self) -> None:
        if not self.is_my_turn:
            raise UsageError("the hand is over" if self.table.is_over else "it is not your turn")

    def _move(self, play: BoardInPlay) -> None:
        seat = play.seat_to_act()
        try:
            play.take(*play.ask())
        except (SeatFault, TrickwiseError) as error:
            self._notices.append(Fault.of(play.players[seat].name, seat, error))
            play.take(play.advice(player_for(None, self.game)), play.table.copy())


def record_of(position: Position, comment: str, question: int | None) -> str:
    position = replace(position, comment=comment)
    if question is None:
        return write_record(position)
    if not position.assigned < question <= len(position.actions):
        raise UsageError("there is no such play to question")
    *earlier, questioned = position.actions[:question]
    position = replace(position, actions=tuple(earlier), questioned=questioned)
    if len(position.table().legal) == 1:
        raise UsageError("that play was forced, so there is nothing to question")
    return write_record(position)
