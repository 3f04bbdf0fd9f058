"""The work that runs robots' code: normally in a child process, or here with no workers."""

import mmap
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from trickwise.core.conventions import ConventionCard
from trickwise.core.game import game_named
from trickwise.core.rules import Rules
from trickwise.robots.entrant import Entrant, Part
from trickwise.robots.importer import imported_places, may_get_anothers_module
from trickwise.robots.loading import Findings, examine, live_digests, load_function, take_seat
from trickwise.tournament.lineup import Director, seat_pairing
from trickwise.tournament.referee import Unconfirmed
from trickwise.tournament.relay import Sitter
from trickwise.tournament.shard import Conditions, Job
from trickwise.tournament.sheet import SHEET_BYTES, Sheet

Cards = tuple[ConventionCard | None, ...]
"""The convention cards at a table, by seat."""


class Doubt(NamedTuple):
    """A fault in a shared process, which counts only if it recurs with the robots apart."""

    side: int
    kind: str


DISTURBED = Doubt(-1, "")
"""One robot may have changed what another reads, with no fault to show for it."""


def open_sheet(descriptor: int = -1) -> Sheet:
    return Sheet(mmap.mmap(descriptor, SHEET_BYTES))


def working_folder() -> str | None:
    with suppress(OSError):  # A robot may have removed it.
        return os.getcwd()  # noqa: PTH109
    return None


class Host:
    referee: Director

    def __init__(self, sheet: Sheet | None = None) -> None:
        self.sheet, self._folder = sheet, working_folder()

    def examine(self, part: Part, game: str | None, check: bool) -> Findings:
        return examine(part, game_named(game) if game else None, check=check)

    def examine_function(self, part: Part) -> None:
        load_function(part)

    def live_digests(self, part: Part) -> dict[str, str]:
        return live_digests(part)

    def seat_pairing(self, conditions: Conditions, job: Job, chargeable: Sequence[bool]) -> bool:
        """Returns whether the robots can be left to share this process."""
        assert self.sheet
        self._bundles = [bundle for entrant in job.everyone for bundle in entrant.bundles]
        self.referee = seat_pairing(conditions, job, self.sheet, chargeable)
        return not self._is_disturbed()

    def play(self, last_board: int, seconds: float) -> Doubt | None:
        doubt = None
        try:
            self.referee.play(last_board, seconds)
        except Unconfirmed as fault:
            doubt = Doubt(*fault.args)
        return DISTURBED if self._is_disturbed() else doubt

    def forfeit(self, kind: str, detail: str) -> None:
        self.referee.forfeit(kind, detail)

    def seat_alone(
        self, game_name: str, rules: Rules, entrant: Entrant, seats: Sequence[Cards]
    ) -> None:
        """Take some seats for one robot, and answer `decide` for them from now on."""
        game = game_named(game_name)
        rulebook = game.rulebook(rules)
        self._sitters = [
            Sitter(rulebook, *take_seat(entrant, game, rulebook, cards)) for cards in seats
        ]

    def decide(self, seat: int, is_new_table: bool, view: bytes, rng_state: int) -> object:
        return self._sitters[seat]._decide(is_new_table, view, rng_state)

    def _is_disturbed(self) -> bool:
        is_shared = len(self._bundles) > 1 or len(imported_places()) > 1
        if not (self._bundles and is_shared):
            return False
        return working_folder() != self._folder or any(map(may_get_anothers_module, self._bundles))
