"""Plays shards in a child process, and turns its death into the right robot's fault."""

import os
import weakref
from contextlib import suppress

from trickwise.core.errors import TrickwiseError
from trickwise.core.game import game_named
from trickwise.robots.runtime.pauses import running_time
from trickwise.tournament.engine.job import Job, PlaySettings
from trickwise.tournament.engine.sheet import SHEET_BYTES, Sheet
from trickwise.tournament.workers.child_process import Child, Death
from trickwise.tournament.workers.loaded_robots import DISTURBED, Doubt, open_sheet
from trickwise.tournament.workers.output import scratch_file
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.separate_processes import SeparateWorker
from trickwise.tournament.workers.shared_process import SharingWorker
from trickwise.tournament.workers.worker import Worker

MAX_BLAMELESS_DEATHS = 5


class Supervisor(SharingWorker):
    child: Child | None = None
    child_since = -1
    """The board for which the child was started, or -1 once it has moved on to another shard."""
    has_programs = False
    """Whether the child has started programs, which may grow on anyone's turn."""

    def new_sheet(self) -> Sheet:
        self.sheet_file = scratch_file()
        weakref.finalize(self, os.close, self.sheet_file)
        os.ftruncate(self.sheet_file, SHEET_BYTES)
        return open_sheet(self.sheet_file)

    def can_share(self, job: Job) -> bool:
        if not job.python:
            return True
        # An adjudicator needs packages that the robot's Python may lack.
        has_adjudicator = game_named(self.settings.game).adjudicator(self.settings.rules, {})
        return not has_adjudicator and all(e.python == job.python for e in job.everyone if e.code)

    def seat_together(self, job: Job) -> bool:
        self.child_since = -1
        child = self.child
        if not child or child.process.poll() is not None or child.python != job.python:
            self.discard_process()
            log = self.read_log.file.descriptor
            child = Child(self.process_settings, self.output, self.sheet_file, log, job.python)
            self.child = child
            self.child_since = self.sheet.board
        self._chargeable = self.chargeable(job)
        self.has_programs |= any(entrant.has_program for entrant in job.entrants)
        what = f"loading {' and '.join(entrant.name for entrant in job.entrants)}"
        seating = self.settings, job, self._chargeable
        return bool(child.prepare(what, self._memory(job), "seat_pairing", *seating))

    def play_together(self, job: Job, deadline: float) -> Doubt | None:
        blameless, reached = 0, self.sheet.board
        while self._has_child(job):
            try:
                return self._play(job, deadline - running_time())
            except Death as death:
                may_be_programs = death.bloated and self.has_programs
                self.discard_process()
                if may_be_programs:
                    self.sheet.drop_open_board()
                    return Doubt(-1, death.kind)
                if self._is_blamed(death):
                    if doubt := self._charge(job, death):
                        return doubt
                    continue
                self.sheet.drop_open_board()
                blameless = blameless + 1 if self.sheet.board == reached else 0
                reached = self.sheet.board
                if blameless > MAX_BLAMELESS_DEATHS and not job.deal_functions:
                    break
                if blameless > MAX_BLAMELESS_DEATHS:
                    raise TrickwiseError(
                        f"board {self.sheet.board} keeps failing between moves: {death.detail}"
                    ) from None
        return DISTURBED

    def discard_process(self) -> bool:
        if self.child:
            self.child.close()
        self.child, self.has_programs = None, False
        self.loaded.clear()
        return True

    def _play(self, job: Job, seconds: float) -> Doubt | None:
        assert self.child
        # A robot that waits goes on to the board that killed it, or the next shard would die there.
        due = max(self.sheet.board, self.sheet.singly_until if job.concurrency else 0)
        doubt: Doubt | None = self.child.call(
            "play",
            (job.shard.last if seconds > 0 else due, seconds, self.is_seeded),
            self.settings.move_time,
            self._memory(job),
            lambda: self.sheet.decision,
            returns=Doubt | None,
        )
        return doubt

    def _has_child(self, job: Job) -> bool:
        try:
            return bool(self.child) or self.seat_together(job)
        except TrickwiseError:
            return False

    def _is_blamed(self, death: Death) -> bool:
        if self.sheet.is_rehearsing:
            return False
        # Memory may have built up over many boards, and from either robot. A fresh process
        # shows whether this board alone takes too much.
        if death.bloated and self.child_since != self.sheet.board:
            return False
        # The move may have ended between the last look and the kill.
        return death.moment is not None and death.moment == self.sheet.decision

    def _charge(self, job: Job, death: Death) -> Doubt | None:
        """Record the fault of the robot that was running, unless it may have been another's."""
        assert self.sheet.decision
        seatings = job.seatings or self.settings.seatings
        side = seatings[self.sheet.table][self.sheet.decision[-1]]
        if self._chargeable[side] and self._has_child(job):
            assert self.child
            with suppress(TrickwiseError):
                self.child.prepare(
                    "forfeit", self._memory(job), "forfeit", death.kind, death.detail
                )
                return None
        self.discard_process()
        return Doubt(side, death.kind)

    def _memory(self, job: Job) -> int:
        return self.settings.memory + sum(entrant.needs.memory for entrant in job.entrants)


def supervised_worker(settings: PlaySettings, process_settings: ProcessSettings) -> Worker:
    """A worker that no robot's crash or hang can take with it."""
    return (SeparateWorker if settings.isolate else Supervisor)(settings, process_settings)
