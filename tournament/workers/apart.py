"""Plays a pairing with each robot in a process of its own, where every fault is that robot's."""

from functools import partial

from trickwise.core.game import game_named
from trickwise.robots.lookup.entrant import Entrant
from trickwise.tournament.engine.job import Job, PlaySettings
from trickwise.tournament.engine.lineup import cards_at
from trickwise.tournament.engine.sheet import Sheet
from trickwise.tournament.process.host import Doubt
from trickwise.tournament.process.output import OutputFile
from trickwise.tournament.process.read_log import ReadLog
from trickwise.tournament.process.robot_process import Answer, RobotProcess, remote_referee

KEPT_PROCESSES = 6
"""Robots' processes kept alive, since pairings take turns and each new one repeats a set-up."""


class _Leak(Exception):
    """A process outgrew its memory over several boards, which is no fault on this one."""


class Apart:
    def __init__(
        self, settings: PlaySettings, sheet: Sheet, output: OutputFile, read_log: ReadLog
    ) -> None:
        self._settings, self._sheet = settings, sheet
        self._output, self._read_log = output, read_log
        self._processes: dict[str, RobotProcess] = {}
        """Each robot's process, by name, with the one used longest ago first."""
        self._started_on: dict[str, tuple[int, int]] = {}
        """By robot, the pairing and board for which its process was started."""
        self._job: Job | None = None
        self._faults: set[Doubt] = set()

    def seat(self, job: Job) -> None:
        if job is self._job:
            return
        self._job, self._pairing = None, job.shard.pairing
        seatings = job.seatings or game_named(self._settings.game).seatings
        places = [(side, cards_at(table, job.entrants)) for table in seatings for side in table]
        processes = [self._process_of(entrant) for entrant in job.entrants]
        for side, process in enumerate(processes):
            self._note_start(process)
            process.reseat([cards for sitting, cards in places if sitting == side])
        sides = [side for side, _ in places]
        asks = [
            partial(self._ask, processes[side], side, sides[:at].count(side))
            for at, side in enumerate(sides)
        ]
        self._referee = remote_referee(self._settings, job, self._sheet, seatings, asks)
        self._job = job

    def play(self, job: Job, last_board: int, seconds: float) -> set[Doubt]:
        """Play on from the sheet's cursor, and return the side and kind of each fault."""
        self.seat(job)
        self._faults.clear()
        while True:
            try:
                self._referee.play(last_board, seconds)
                return self._faults
            except _Leak:
                self._sheet.drop_open_board()
                last_board = self._sheet.board

    def close(self) -> None:
        for process in self._processes.values():
            process.close()
        self._processes.clear()
        self._job = None
        vars(self).pop("_referee", None)  # It refers back to this object.

    def _process_of(self, entrant: Entrant) -> RobotProcess:
        outlets = self._output, self._read_log.file.descriptor
        process = self._processes.pop(entrant.name, None)
        process = process or RobotProcess(self._settings, entrant, [], *outlets)
        self._processes[entrant.name] = process
        if len(self._processes) > KEPT_PROCESSES:
            self._processes.pop(next(iter(self._processes))).close()
        return process

    def _note_start(self, process: RobotProcess) -> None:
        if not process.child:
            self._started_on[process.entrant.name] = self._pairing, self._sheet.board

    def _ask(self, process: RobotProcess, side: int, seat: int, *question: object) -> Answer:
        self._note_start(process)
        answer = process.ask(*question, seat=seat)
        if fault := answer[2]:
            is_new = self._started_on[process.entrant.name] == (self._pairing, self._sheet.board)
            if process.outgrew_memory and not is_new:
                raise _Leak
            self._faults.add(Doubt(side, fault[0]))
        return answer
