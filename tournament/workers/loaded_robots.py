"""Seats robots in a process and plays them: in a child process, or here with 0 workers."""

import mmap
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import TrickwiseError
from trickwise.core.game import game_named
from trickwise.core.rules import Rules
from trickwise.robots.loading import reads
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.importer import (
    imported_places,
    may_get_anothers_module,
    surroundings_of,
)
from trickwise.robots.loading.instances import explanation, maker, seater
from trickwise.robots.runtime import global_random
from trickwise.robots.runtime.faults import describe_exception
from trickwise.robots.runtime.python_seat import seed_each_move, visit_folder
from trickwise.robots.runtime.surroundings import current_folder
from trickwise.tournament.engine.job import Job, PlaySettings
from trickwise.tournament.engine.lineup import seat_pairing
from trickwise.tournament.engine.referee import Unconfirmed
from trickwise.tournament.engine.relay import SeatServer
from trickwise.tournament.engine.sheet import SHEET_BYTES, Sheet

Cards = tuple[ConventionCard | None, ...]
"""The convention cards at a table, by seat."""


class Doubt(NamedTuple):
    """A fault in a shared process. It counts only if it recurs with each robot in its own."""

    side: int
    kind: str


DISTURBED = Doubt(-1, "")
"""One robot may have changed what another reads, with no fault to show for it."""
UNSEEDED = Doubt(-1, "unseeded")
"""A robot has drawn on a global generator, which must from now on be seeded for each move."""


def open_sheet(descriptor: int = -1) -> Sheet:
    return Sheet(mmap.mmap(descriptor, SHEET_BYTES))


class LoadedRobots:
    """The robots seated in one process. A parent calls these methods in its child, by name."""

    call: Any = staticmethod(operator.call)
    """For any work that needs no seat, such as inspecting a class."""

    def __init__(self, sheet: Sheet | None = None) -> None:
        self.sheet, self._folder = sheet, current_folder()

    def seat_pairing(self, settings: PlaySettings, job: Job, chargeable: Sequence[bool]) -> bool:
        """Seat a job's two robots, and return whether they can safely share this process."""
        assert self.sheet
        self._snapshots = [each for entrant in job.everyone for each in entrant.code]
        self._waits = bool(job.concurrency)
        self.referee = seat_pairing(settings, job, self.sheet, chargeable)
        return not self._is_disturbed()

    def play(self, last_board: int, seconds: float, is_seeded: bool) -> Doubt | None:
        is_seeded |= self._waits  # A client's own draws would otherwise have its calls repeated.
        doubt, generators = None, global_random.state()
        seed_each_move(is_seeded)  # That is too slow to do for robots that do not need it.
        try:
            self.referee.play(last_board, seconds)
        except Unconfirmed as fault:
            doubt = Doubt(*fault.args)
        finally:
            seed_each_move(False)
            visit_folder(-1)
        if self._is_disturbed():
            return DISTURBED
        has_drawn = self._snapshots and not is_seeded and global_random.state() != generators
        return UNSEEDED if has_drawn else doubt

    def forfeit(self, kind: str, detail: str) -> None:
        self.referee.forfeit(kind, detail)

    def seat_alone(
        self, name: str, rules: Rules, move_time: float, entrant: Entrant, seats: Sequence[Cards]
    ) -> None:
        """Take some seats for one robot, and answer `decide` for them from now on."""
        game = game_named(name)
        rulebook = game.rulebook(rules)
        take_seat = seater(entrant, game, rulebook, move_time)
        seed_each_move(True)
        for snapshot in entrant.code[:1]:  # A compiled robot does not go there by itself.
            visit_folder(surroundings_of(snapshot).folder)
        self._bidder = maker(entrant, entrant.part_for("bid"), game)
        self._servers = [SeatServer(rulebook, *take_seat(cards)) for cards in seats]
        if entrant.code:  # Start programs now: in a sandbox a later start counts as move time.
            for part in entrant.parts:
                if part.program:
                    program: Any = maker(entrant, part, game)()
                    program._start_early()

    def decide(self, seat: int, is_new_table: bool, view: bytes, rng_state: int) -> object:
        return self._servers[seat]._decide(is_new_table, view, rng_state)

    def watch_searches(self) -> None:
        self._watching = reads.watching_searches()
        self._watching.__enter__()  # For as long as this process lives.

    def noted_reads(self) -> list[reads.Read]:
        return [read for each in reads.noted.values() for read in each]

    def explain(self, auction: Sequence[str]) -> str | None:
        try:
            return explanation(self._bidder(), auction)
        except Exception as error:
            raise TrickwiseError(f"explain() failed:\n{describe_exception(error)}") from None

    def _is_disturbed(self) -> bool:
        is_shared = len(self._snapshots) > 1 or len(imported_places()) > 1
        if not (self._snapshots and is_shared):
            return False
        return current_folder() != self._folder or any(
            map(may_get_anothers_module, self._snapshots)
        )
