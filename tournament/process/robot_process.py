"""A process that holds one robot, and a referee whose seats all answer from such processes."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

from trickwise.core.errors import TrickwiseError
from trickwise.robots.lookup.entrant import Entrant
from trickwise.robots.runtime.faults import ChangedFile
from trickwise.tournament.engine.job import Job, LoadFailure, PlaySettings
from trickwise.tournament.engine.lineup import boards_of, coded_adjudicator
from trickwise.tournament.engine.referee import Referee
from trickwise.tournament.engine.relay import RemoteSeat
from trickwise.tournament.engine.sheet import Sheet
from trickwise.tournament.process.host import Cards
from trickwise.tournament.process.output import OutputFile
from trickwise.tournament.process.parent import Child, Death
from trickwise.tournament.process.sandbox.bubblewrap import NoSandbox
from trickwise.tournament.process.sandbox.child import SandboxedChild

Answer = tuple[int, int, tuple[Literal["exception", "illegal", "timeout", "crash"], str] | None]
"""The choice, the random state after it, and the kind and detail of any fault."""


class RobotProcess:
    """A process with one robot, told only the rules and its views. After a death it starts anew."""

    def __init__(
        self,
        settings: PlaySettings,
        entrant: Entrant,
        seats: Sequence[Cards],
        output: OutputFile,
        read_log: int = -1,
    ) -> None:
        self.settings, self.entrant, self._seats = settings, entrant, seats
        self._output, self._read_log = output, read_log
        self._is_sandboxed = settings.sandbox and not entrant.is_built_in
        self._memory = settings.memory + entrant.needs.memory
        self.child: Child | None = None
        self.outgrew_memory = False
        """Whether the process was killed for its size during the latest move."""

    def start(self) -> Child:
        if not self.child:
            try:
                self.child = self._new_child()
                self._take_seats(self.child)
            except (NoSandbox, ChangedFile):
                raise
            except TrickwiseError as error:
                self.close()
                raise LoadFailure(self.entrant.name, error) from None
        return self.child

    def reseat(self, seats: Sequence[Cards]) -> None:
        """Take other seats, without a second set-up if the process still lives."""
        self._seats = seats
        try:
            if self.child:
                self._take_seats(self.child)
        except TrickwiseError:
            self.close()
        self.start()

    def ask(self, *question: object, seat: int = 0) -> Answer:
        self.outgrew_memory = False
        child, limits = self.start(), (self.settings.move_time, self._memory)
        try:
            choice, state, fault = child.call("decide", (seat, *question), *limits, returns=Answer)
        except Death as death:
            self.child, self.outgrew_memory = None, death.bloated
            return -1, 0, ("timeout" if death.kind == "timeout" else "crash", death.detail)
        except TrickwiseError as error:
            if not self._is_sandboxed:
                raise
            self.close()
            return -1, 0, ("exception", str(error))  # A stranger may not stop the run.
        if fault and self.entrant.has_program and not child.heeds_notices:
            self.close()  # Only a new set-up can start the program off the clock.
        return choice if 0 <= choice < 64 else -1, state % 2**64, fault

    def explain(self, auction: Sequence[str]) -> str | None:
        what, work = f"{self.entrant.name} failed", ("explain", auction)
        meaning: str | None = self.start().prepare(what, self._memory, *work, returns=str | None)
        return meaning

    def close(self) -> None:
        if self.child:
            self.child.close()
        self.child = None

    def _new_child(self) -> Child:
        if self._is_sandboxed:
            return SandboxedChild(self._output, self.entrant, self._memory)
        return Child(self._output, read_log=self._read_log, python=self.entrant.python)

    def _take_seats(self, child: Child) -> None:
        entrant = child.entrant if isinstance(child, SandboxedChild) else self.entrant
        # Only these settings: the seed would give every deal away.
        settings = self.settings
        seating = settings.game, settings.rules, settings.move_time, entrant, self._seats
        child.prepare(f"loading {self.entrant.name}", self._memory, "seat_alone", *seating)


def remote_referee(
    settings: PlaySettings,
    job: Job,
    sheet: Sheet,
    seatings: Sequence[Sequence[int]],
    asks: Sequence[Callable[..., object]],
) -> Referee:
    """A referee whose robots are elsewhere. `asks` has a function for each seat of each table."""
    robots = [(RemoteSeat(ask),) * 2 for ask in asks]
    return Referee(
        boards_of(settings, job),
        sheet,
        seatings,
        [robots[at : at + 4] for at in range(0, len(robots), 4)],
        (True, True),
        math.inf,  # Each seat keeps its own clock, which a restart does not run down.
        coded_adjudicator(settings, job),
    )
