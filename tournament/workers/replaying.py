"""A fresh process, shown one seat of a deal and nothing else, plays that seat again."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

import psutil

from trickwise.core.errors import TrickwiseError
from trickwise.core.game import game_named
from trickwise.core.positions.position import Position, position_of
from trickwise.core.seats import SEATS, Seat
from trickwise.core.table import TableState
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.reads import Read
from trickwise.robots.runtime.faults import SeatFault
from trickwise.tournament.engine.job import PlaySettings
from trickwise.tournament.engine.relay import RemoteSeat
from trickwise.tournament.store.stored_tables import StoredTable
from trickwise.tournament.workers.child_process import Child
from trickwise.tournament.workers.loaded_robots import Cards
from trickwise.tournament.workers.output import OutputFile
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.robot_process import RobotProcess

FAILURE = "to fail"
"""Stands for the move of a robot that raised or answered illegally."""
REPEATS, REPEAT_SECONDS = 1000, 0.5
"""How often, and for how long, a disputed table is played again to show a rare random choice."""
WAITING_REPEATS = 2
HINDERED_SECONDS = 5.0


class Case(NamedTuple):
    """One seat at a stored table."""

    stored: StoredTable
    seat: Seat
    cards: Cards
    is_assigned: bool = False
    expects_fault: bool = False
    """Whether a fault of that seat's must recur too."""
    most_moves: float = math.inf


class Difference(NamedTuple):
    hand: int
    before: int
    """The number of earlier actions in that hand."""
    was: str
    now: str
    luck: float
    """The seat's next random number, which shows how many it has drawn."""


class Habit(Enum):
    """How a robot's disputed moves behave when they are asked for again."""

    STEADY = auto()
    REMEMBERS = auto()
    """They are the same in every process, but depend on the tables that came just before."""
    DRIFTS = auto()
    """They keep changing as one process goes on, as with a random generator of its own."""
    UNSTEADY = auto()


class FreshProcess(RobotProcess):
    """It must not be shown two seats of one deal. Close it afterwards."""

    def __init__(
        self, settings: PlaySettings, process_settings: ProcessSettings, entrant: Entrant
    ) -> None:
        self._given = settings, process_settings, entrant
        settings = replace(settings, move_time=settings.move_time + HINDERED_SECONDS)
        environment = {**process_settings.environment, "PYTHONBREAKPOINT": "0"}
        process_settings = replace(process_settings, environment=environment)
        super().__init__(settings, process_settings, entrant, [], OutputFile())
        self._game = game_named(settings.game)
        self._table = TableState(self._game.rulebook(settings.rules), settings.seed)
        parts = {phase: entrant.part_for(name) for phase, name in self._game.phases.items()}
        self._phases = {phase for phase, part in parts.items() if part.code or part.command}
        self._places: dict[tuple[Cards, Seat], int] = {}
        self._spare: Child | None = None
        self.moves = self.breakdowns = 0
        """The moves that it has made, and the times that it has crashed or hung instead."""

    def warm_up(self) -> None:
        """Start Python in the background, without loading the robot yet."""
        if not self.settings.sandbox:
            self._spare = super()._new_child()

    def difference(self, case: Case, deadline: float = math.inf) -> Difference | None:
        """The first move that it makes otherwise. It stops early if time is up, or if it hangs."""
        if (key := (case.cards, case.seat)) not in self._places:
            self._places[key] = self.add_seat(case.cards)
        self.start()
        place, first = self._places[key], self.moves
        robot: Any = RemoteSeat(lambda *question: self.ask(*question, seat=place))
        for table, was in self._turns(case):
            view = table.view(case.seat) if table.is_over else table.view()
            try:
                now = robot._see_ending(view) if table.is_over else robot._answer(view)
            except SeatFault as fault:
                if fault.kind in ("timeout", "crash") or "BdbQuit" in fault.detail or not was:
                    self.breakdowns += fault.kind in ("timeout", "crash")
                    return None
                now = FAILURE
            self.moves += bool(was)
            if now != was:
                return Difference(
                    table.hand_no, len(table.moves), str(was), str(now), view.rng.random()
                )
            if time.monotonic() > deadline or self.moves - first >= case.most_moves:
                break
        return None

    def reads(self) -> list[Read]:
        """The files that it has read or looked for."""
        with suppress(TrickwiseError):
            if self.child:
                found = self.child.prepare("", self._memory, "noted_reads", returns=list[Read])
                return list(found)
        return []

    def habit(self, sample: Sequence[Case], disputed: Sequence[Case]) -> Habit:
        """Have two more processes make the moves, one of them with far less time for each."""
        with ExitStack() as stack:
            one, other = (stack.enter_context(closing(FreshProcess(*self._given))) for _ in "12")
            other.warm_up()
            first = [*map(one.difference, sample)]
            repeats, deadline = list[Difference | None](), time.monotonic() + REPEAT_SECONDS
            most = WAITING_REPEATS if self.entrant.concurrency else REPEATS
            while len(repeats) < most and time.monotonic() < deadline:
                repeats.append(one.difference(disputed[0]))
            backwards = [*map(one.difference, disputed[::-1])]
            second, deadline = [], time.monotonic() + HINDERED_SECONDS
            other.start()
            for case in sample:
                with other._hindered(deadline if case in disputed else 0):
                    second.append(other.difference(case))
            if not any(first) or first != second:
                return Habit.UNSTEADY
            if any(other.difference(disputed[0]) != each for each in repeats):
                return Habit.UNSTEADY
        if len({*repeats[len(repeats) // 2 :]}) > 1:
            return Habit.DRIFTS
        forwards = [first[sample.index(case)] for case in disputed]
        is_steady = forwards == backwards[::-1] and {*repeats} == {forwards[0]}
        return Habit.STEADY if is_steady else Habit.REMEMBERS

    def close(self) -> None:
        super().close()
        if self._spare:
            self._spare.close()

    def _new_child(self) -> Child:
        child, self._spare = self._spare or super()._new_child(), None
        self.child = child
        child.prepare("starting Python", self._memory, "watch_searches")
        return child

    def _turns(self, case: Case) -> Iterator[tuple[TableState, str | None]]:
        """The table at each of the seat's moves, with that move, and at a program's endings."""
        table, stored = self._table, case.stored
        for number, hand in enumerate(stored.hands, 1):
            table.start(hand.deal, hand.conditions, number, stored.board)
            given = [a for a in hand.actions if case.is_assigned and isinstance(a, self._game.call)]
            table.assign(given)
            for action in hand.actions[len(given) :]:
                if table.phase in self._phases and table.to_act == case.seat:
                    yield table, action
                table.apply(action)
            if table.is_over and self.entrant.has_program:
                yield table, None
        if case.expects_fault and stored.fault and stored.fault.seat == case.seat == table.to_act:
            yield table, FAILURE

    @contextmanager
    def _hindered(self, until: float) -> Iterator[None]:
        """Keep stopping its processes, so that a robot that thinks by the clock gets less done."""
        if not self.child or time.monotonic() > until:
            yield
            return
        head, is_over = self.child.family[0], threading.Event()
        family = [head, *head.children(recursive=True)]

        def hinder() -> None:
            while time.monotonic() < until and not is_over.is_set():
                for act, seconds in (psutil.Process.suspend, 0.02), (psutil.Process.resume, 0.0005):
                    for member in family:
                        with suppress(psutil.Error):
                            act(member)
                    time.sleep(seconds)

        (thread := threading.Thread(target=hinder, daemon=True)).start()
        try:
            yield
        finally:
            is_over.set()
            thread.join()


def position_in(stored: StoredTable, hand: int, before: int | None, **more: Any) -> Position:
    """The position after so many actions of a stored hand or, with None, after all."""
    table = next(each for each in stored.replayed() if each.hand_no == hand)
    actions = tuple(stored.hands[hand - 1].actions[:before])
    return position_of(stored.game, table, board=stored.board, actions=actions, **more)


def telling_seat(tables: Sequence[StoredTable], name: str) -> tuple[StoredTable, Seat]:
    """The seat that best shows foul play: at the robot's last table, the first to go its own way.

    By then a shared process has seen the most of the deal.
    """
    *_, last = (each for each in tables if name in each.names)
    seats = [seat for seat in SEATS[: len(last.names)] if last.names[seat] == name]
    hand, usual = last.hands[0], tables[0].hands[0].actions
    table = TableState(last.game.rulebook(last.rules))
    table.start(hand.deal, hand.conditions)
    for action, other in zip(hand.actions, usual, strict=False) if len(seats) > 1 else ():
        if action != other and (seat := table.to_act) in seats:
            return last, seat
        table.apply(action)
    return last, seats[last.board // 4 % len(seats)]
