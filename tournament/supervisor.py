"""Plays shards in a child process, and turns its death into the right robot's fault."""

import os
import time
from collections.abc import Sequence

from trickwise.core.errors import TrickwiseError
from trickwise.robots.entrant import Entrant
from trickwise.tournament.capture import scratch_file
from trickwise.tournament.host import open_sheet
from trickwise.tournament.process import Child, Death
from trickwise.tournament.shard import Shard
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

    def seat(self, shard: Shard, entrants: Sequence[Entrant]) -> None:
        self.child_since = -1
        self._seated_child(entrants)

    def fill_sheet(self, shard: Shard, entrants: Sequence[Entrant]) -> None:
        deadline, blameless = time.monotonic() + SHARD_SECONDS, 0
        while True:
            assert self.child
            seconds = deadline - time.monotonic()
            try:
                self.child.call(
                    "play",
                    (shard.last if seconds > 0 else self.sheet.board, seconds),
                    self.conditions.move_time,
                    self._memory(entrants),
                    lambda: self.sheet.decision,
                )
                return
            except Death as death:
                is_blamed = self._is_blamed(death)
                blameless = 0 if is_blamed else blameless + 1
                if blameless > MAX_BLAMELESS_DEATHS:
                    raise TrickwiseError(
                        f"board {self.sheet.board} keeps failing between moves: {death.detail}"
                    ) from None
                self.child = None
                child = self._seated_child(entrants)
                if is_blamed:
                    child.prepare(
                        "forfeit", self._memory(entrants), "forfeit", death.kind, death.detail
                    )
                else:
                    self.sheet.drop_open_board()

    def close(self) -> None:
        if self.child:
            self.child.close()
        self.child = None

    def _is_blamed(self, death: Death) -> bool:
        # Memory may have built up over many boards, and from either robot. A fresh process
        # shows whether this board alone takes too much.
        if death.bloated and self.child_since != self.sheet.board:
            return False
        # The move may have ended between the last look and the kill.
        return death.moment is not None and death.moment == self.sheet.decision

    def _seated_child(self, entrants: Sequence[Entrant]) -> Child:
        if not self.child or self.child.process.poll() is not None:
            self.close()
            self.child = Child(self.output, self.sheet_file)
            self.child_since = self.sheet.board
        what = f"loading {' and '.join(entrant.name for entrant in entrants)}"
        self.child.prepare(what, self._memory(entrants), "seat_pairing", self.conditions, entrants)
        return self.child

    def _memory(self, entrants: Sequence[Entrant]) -> int:
        return self.conditions.memory + sum(entrant.needs.memory for entrant in entrants)
