"""Plays with the referee in this process and the robots in others, so each fault has one owner."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from trickwise.core.seats import SEATS, Seat
from trickwise.robots.loading.entrant import Entrant
from trickwise.tournament.engine.job import Job, PlaySettings
from trickwise.tournament.engine.lineup import boards_of, cards_at, coded_adjudicator
from trickwise.tournament.engine.referee import Referee
from trickwise.tournament.engine.relay import RemoteSeat
from trickwise.tournament.workers.loaded_robots import Cards, Doubt
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.robot_process import Answer, RobotProcess
from trickwise.tournament.workers.worker import Worker

KEPT_PROCESSES = 6
"""Robots' processes kept alive, since pairings take turns and each new one repeats a set-up."""


class _Leak(Exception):
    """A process outgrew its memory over several boards, which is no fault on this one."""


class _SharedSeat(NamedTuple):
    process: RobotProcess
    seat: int

    def start(self) -> None:
        self.process.start()

    def ask(self, *question: object) -> Answer:
        return self.process.ask(*question, seat=self.seat)

    def close(self) -> None:
        self.process.close()


class SeparateWorker(Worker):
    """Each robot has a process of its own or, with `isolate`, each seat of each table has."""

    def __init__(self, settings: PlaySettings, process_settings: ProcessSettings) -> None:
        super().__init__(settings, process_settings)
        self._processes: dict[object, Any] = {}
        """By robot's name or by table and seat, with the one used longest ago first."""
        self._shared: dict[str, RobotProcess] = {}
        self._started_on: dict[str, tuple[int, int]] = {}
        """By robot, the pairing and board for which its process was started."""
        self._job: Job | None = None
        self._referee: Referee | None = None
        self._pairing, self._unseen_from, self._is_isolated = -1, 0, False
        self._faults: set[Doubt] = set()

    def seat(self, job: Job) -> None:
        self.seat_separately(job)

    def fill_sheet(self, job: Job) -> None:
        self.play_separately(job, job.shard.last, job.seconds)

    def close(self) -> None:
        for process in self._processes.values():
            process.close()
        self._processes.clear()
        self._shared.clear()
        self._job = self._referee = None

    def seat_separately(self, job: Job) -> None:
        is_isolated = self.settings.isolate or job.is_isolated
        if job is self._job and not is_isolated:
            return
        if is_isolated != self._is_isolated:
            SeparateWorker.close(self)
        self._is_isolated = is_isolated
        seatings = job.seatings or self.settings.seatings
        seat_all = self._seat_singly if is_isolated else self._seat_by_robot
        self._job, size = None, len(seatings[0])
        robots = [(RemoteSeat(self.asker(ask)),) * 2 for ask in seat_all(job, seatings)]
        self._referee = Referee(
            boards_of(self.settings, job),
            self.sheet,
            seatings,
            [robots[at : at + size] for at in range(0, len(robots), size)],
            (True, True),
            math.inf,  # Each `RobotProcess` times its own moves, leaving restarts out.
            coded_adjudicator(self.settings, job),
        )
        self._referee.skips_from = job.skips_from
        self._job = job

    def play_separately(self, job: Job, last_board: int, seconds: float) -> set[Doubt]:
        """Play on from the sheet's cursor, and return the side and kind of each fault."""
        if job is not self._job:
            self.seat_separately(job)
        assert self._referee
        self._faults.clear()
        self._unseen_from = last_board + 1
        while True:
            try:
                self._referee.play(last_board, seconds)
                self._unseen_from = self.sheet.board
                return self._faults
            except _Leak:
                self.sheet.drop_open_board()
                last_board = self.sheet.board

    def asker(self, ask: Callable[..., Any]) -> Callable[..., Any]:
        """What the referee calls for a seat's moves. A subclass may stand in between."""
        return ask

    def process_for_seat(self, entrant: Entrant, seat: Seat, cards: Cards) -> Any:
        """What plays an isolated seat. It needs the methods `start`, `ask` and `close`."""
        if not entrant.is_built_in:
            return self._new_process(entrant, [cards])
        # It keeps nothing from seat to seat, so one process serves them all.
        if entrant.name not in self._shared:
            self._shared[entrant.name] = self._new_process(entrant, [])
        return _SharedSeat(process := self._shared[entrant.name], process.add_seat(cards))

    def _new_process(self, entrant: Entrant, seats: Sequence[Cards]) -> RobotProcess:
        log = self.read_log.file.descriptor
        return RobotProcess(self.settings, self.process_settings, entrant, seats, self.output, log)

    def _seat_singly(self, job: Job, seatings: Sequence[Sequence[int]]) -> list[Callable[..., Any]]:
        # No process may see a deal twice, as it would in another pairing or a repeated shard.
        if job.shard.pairing != self._pairing or job.shard.first < self._unseen_from:
            SeparateWorker.close(self)
        self._pairing = job.shard.pairing
        if not self._processes:
            self._processes = {
                (table, seat): self.process_for_seat(
                    job.entrants[side], seat, cards_at(sides, job.entrants)
                )
                for table, sides in enumerate(seatings)
                for seat, side in zip(SEATS, sides, strict=False)
            }
        for process in self._processes.values():
            process.start()
        return [process.ask for process in self._processes.values()]

    def _seat_by_robot(
        self, job: Job, seatings: Sequence[Sequence[int]]
    ) -> list[Callable[..., Any]]:
        self._pairing = job.shard.pairing
        processes = [self._process_of(entrant) for entrant in job.entrants]
        seats: tuple[list[Cards], ...] = [], []
        asks: list[Callable[..., Any]] = []
        for sides in seatings:
            for side in sides:
                asks.append(partial(self._ask, processes[side], side, len(seats[side])))
                seats[side].append(cards_at(sides, job.entrants))
        for process, own_seats in zip(processes, seats, strict=True):
            self._note_start(process)
            process.reseat(own_seats)
        return asks

    def _process_of(self, entrant: Entrant) -> RobotProcess:
        process = self._processes.pop(entrant.name, None) or self._new_process(entrant, [])
        self._processes[entrant.name] = process
        if len(self._processes) > KEPT_PROCESSES:
            self._processes.pop(next(iter(self._processes))).close()
        return process

    def _note_start(self, process: RobotProcess) -> None:
        if not process.child:
            self._started_on[process.entrant.name] = self._pairing, self.sheet.board

    def _ask(self, process: RobotProcess, side: int, seat: int, *question: object) -> Answer:
        self._note_start(process)
        answer = process.ask(*question, seat=seat)
        if fault := answer[2]:
            is_new = self._started_on[process.entrant.name] == (self._pairing, self.sheet.board)
            if process.outgrew_memory and not is_new:
                raise _Leak
            self._faults.add(Doubt(side, fault[0]))
        return answer
