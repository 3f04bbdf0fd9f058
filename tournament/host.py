"""The work that runs robots' code: normally in a child process, or here with no workers."""

import mmap
from collections.abc import Callable

from trickwise.core.conventions import ConventionCard
from trickwise.core.game import game_named
from trickwise.core.rules import Rules
from trickwise.robots.entrant import Entrant, Part
from trickwise.robots.loading import Findings, examine, load_function, take_seat
from trickwise.tournament.lineup import Director, seat_pairing
from trickwise.tournament.relay import Sitter
from trickwise.tournament.shard import Conditions, Job
from trickwise.tournament.sheet import SHEET_BYTES, Sheet


def open_sheet(descriptor: int = -1) -> Sheet:
    return Sheet(mmap.mmap(descriptor, SHEET_BYTES))


class Host:
    referee: Director
    decide: Callable[[bool, bytes, int], tuple[int, int, tuple[str, str] | None]]

    def __init__(self, sheet: Sheet | None = None) -> None:
        self.sheet = sheet

    def examine(self, part: Part, game: str | None, check: bool) -> Findings:
        return examine(part, game_named(game) if game else None, check=check)

    def examine_function(self, part: Part) -> None:
        load_function(part)

    def seat_pairing(self, conditions: Conditions, job: Job) -> None:
        assert self.sheet
        self.referee = seat_pairing(conditions, job, self.sheet)

    def play(self, last_board: int, seconds: float) -> None:
        self.referee.play(last_board, seconds)

    def forfeit(self, kind: str, detail: str) -> None:
        self.referee.forfeit(kind, detail)

    def seat_alone(
        self,
        game_name: str,
        rules: Rules,
        entrant: Entrant,
        cards: tuple[ConventionCard | None, ...],
    ) -> None:
        """Take one seat of an isolated table, and answer `decide` from now on."""
        game = game_named(game_name)
        rulebook = game.rulebook(rules)
        self.decide = Sitter(rulebook, *take_seat(entrant, game, rulebook, cards))._decide
