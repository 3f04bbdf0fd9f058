"""Plays shards in a child process, and turns its death into the right robot's fault."""

import os
import time

from trickwise.core.errors import TrickwiseError
from trickwise.tournament.capture import scratch_file
from trickwise.tournament.host import open_sheet
from trickwise.tournament.process import Child, Death
from trickwise.tournament.shard import Job
from trickwise.tournament.sheet import SHEET_BYTES, Sheet
from trickwise.tournament.worker import SHARD_SECONDS, Worker

MAX_BLAMELESS_DEATHS = 5


class Supervisor(Worker):
    child: Child | None = None
    child_since = -1
    """The board on which the child began, while it is still within its first shard."""

    def new_sheet(self) -> Sheet:
        self.sheet_file = scratch_file()
        os.ftruncate(self.sheet_file, SHEET_BYTES)
        return open_sheet(self.sheet_file)

    def seat(self, job: Job) -> None:
        self.child_since = -1
        self._seated_child(job)

    def fill_sheet(self, job: Job) -> None:
        deadline, blameless, reached = time.monotonic() + SHARD_SECONDS, 0, job.shard.first
        while True:
            assert self.child
            seconds = deadline - time.monotonic()
            try:
                self.child.call(
                    "play",
                    (job.shard.last if seconds > 0 else self.sheet.board, seconds),
                    self.conditions.move_time,
                    self._memory(job),
                    lambda: self.sheet.decision,
                )
                return
            except Death as death:
                is_blamed = self._is_blamed(death)
                blameless = 0 if is_blamed or self.sheet.board != reached else blameless + 1
                reached = self.sheet.board
                if blameless > MAX_BLAMELESS_DEATHS:
                    raise TrickwiseError(
                        f"board {self.sheet.board} keeps failing between moves: {death.detail}"
                    ) from None
                self.child = None
                child = self._seated_child(job)
                if is_blamed:
                    child.prepare("forfeit", self._memory(job), "forfeit", death.kind, death.detail)
                else:
                    self.sheet.drop_open_board()

    def close(self) -> None:
        if self.child:
            self.child.close()
        self.child = None

    def _is_blamed(self, death: Death) -> bool:
        if self.sheet.is_rehearsing:
            return False
        # Memory may have built up over many boards, and from either robot. A fresh process
        # shows whether this board alone takes too much.
        if death.bloated and self.child_since != self.sheet.board:
            return False
        # The move may have ended between the last look and the kill.
        return death.moment is not None and death.moment == self.sheet.decision

    def _seated_child(self, job: Job) -> Child:
        if not self.child or self.child.process.poll() is not None:
            self.close()
            self.child = Child(self.output, self.sheet_file)
            self.child_since = self.sheet.board
        what = f"loading {' and '.join(entrant.name for entrant in job.entrants)}"
        self.child.prepare(what, self._memory(job), "seat_pairing", self.conditions, job)
        return self.child

    def _memory(self, job: Job) -> int:
        return self.conditions.memory + sum(entrant.needs.memory for entrant in job.entrants)
