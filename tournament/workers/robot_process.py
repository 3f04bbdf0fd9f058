"""A process that holds one robot, and answers for some of its seats."""

from collections.abc import Sequence
from typing import Any, Literal

from trickwise.core.errors import GameError, TrickwiseError, UsageError
from trickwise.core.game import game_named
from trickwise.core.positions.record import read_record
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.runtime.faults import ChangedFile
from trickwise.tournament.engine.job import LoadFailure, PlaySettings
from trickwise.tournament.engine.relay import standing_in
from trickwise.tournament.workers.child_process import Child, Death
from trickwise.tournament.workers.loaded_robots import Cards
from trickwise.tournament.workers.output import OutputFile
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.sandbox.bubblewrap import NoSandbox
from trickwise.tournament.workers.sandbox.process import SandboxedChild

Failure = tuple[Literal["exception", "illegal", "timeout", "crash"], str]
Answer = tuple[int, int, Failure | None, dict[str, bool | int | float | str] | None]
"""The choice, the random state after it, the kind and detail of any fault, and any notes."""


class RobotProcess:
    """A process with one robot, told only the rules and its views. After a death it starts anew."""

    def __init__(
        self,
        settings: PlaySettings,
        process_settings: ProcessSettings,
        entrant: Entrant,
        seats: Sequence[Cards],
        output: OutputFile,
        read_log: int = -1,
    ) -> None:
        self.settings, self.entrant, self._seats = settings, entrant, seats
        self._process_settings, self._output, self._read_log = process_settings, output, read_log
        self._is_sandboxed = settings.sandbox and not (entrant.is_built_in or entrant.is_trusted)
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

    def add_seat(self, cards: Cards) -> int:
        """Take one more seat, and return its number."""
        self._seats = [*self._seats, cards]
        if self.child:
            self.reseat(self._seats)
        return len(self._seats) - 1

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
            answer = child.call("decide", (seat, *question), *limits, returns=Answer)
        except Death as death:
            self.child, self.outgrew_memory = None, death.bloated
            return -1, 0, ("timeout" if death.kind == "timeout" else "crash", death.detail), None
        except TrickwiseError as error:
            if not self._is_sandboxed:
                raise
            self.close()
            if isinstance(error, GameError):
                self._confirm_mistake(str(error), question[1])
            return -1, 0, ("exception", str(error)), None  # A stranger may not stop the run.
        choice, state, fault, notes = answer
        if fault and self.entrant.has_program and not child.heeds_notices:
            self.close()  # Only a new set-up can start the program off the clock.
        return choice if 0 <= choice < 64 else -1, state % 2**64, fault, notes

    def explain(self, auction: Sequence[str]) -> str | None:
        meaning: str | None = self.start().prepare(
            f"{self.entrant.name} failed", self._memory, "explain", auction, returns=str | None
        )
        return meaning

    def close(self) -> None:
        if self.child:
            self.child.close()
        self.child = None

    def _confirm_mistake(self, text: str, view: Any) -> None:
        """Raise the game's own error, if a stranger's record of one leads to it from this table."""
        rules, game = self.settings.rules, game_named(self.settings.game)
        seats = len(game.seats(rules))
        hand_no, totals = standing_in(view)
        try:
            read_record(text, game)
        except GameError as error:
            if error._reached in ((rules, hand_no, totals[:seats]), (rules, 1, (0,) * seats)):
                raise
        except UsageError:
            pass

    def _new_child(self) -> Child:
        settings = self._process_settings
        if self._is_sandboxed:
            return SandboxedChild(settings, self._output, self.entrant, self._memory)
        return Child(settings, self._output, read_log=self._read_log, python=self.entrant.python)

    def _take_seats(self, child: Child) -> None:
        entrant = child.entrant if isinstance(child, SandboxedChild) else self.entrant
        # Only these settings: the seed would give every deal away.
        settings = self.settings
        seating = settings.game, settings.rules, settings.move_time, entrant, self._seats
        child.prepare(f"loading {self.entrant.name}", self._memory, "seat_alone", *seating)
