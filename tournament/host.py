"""The work that runs robots' code: normally in a child process, or here with no workers."""

import mmap
from collections.abc import Callable, Sequence

from trickwise.core.game import game_named
from trickwise.core.rules import Rules
from trickwise.robots.adapter import PythonSeat
from trickwise.robots.base import Robot
from trickwise.robots.entrant import Entrant, Part
from trickwise.robots.loading import Findings, examine, take_seat
from trickwise.tournament.referee import Referee
from trickwise.tournament.relay import Sitter
from trickwise.tournament.shard import Conditions
from trickwise.tournament.sheet import SHEET_BYTES, Sheet


def open_sheet(descriptor: int = -1) -> Sheet:
    return Sheet(mmap.mmap(descriptor, SHEET_BYTES))


class Host:
    referee: Referee
    decide: Callable[[bool, bytes, int], tuple[int, int, tuple[str, str] | None]]

    def __init__(self, sheet: Sheet | None = None) -> None:
        self.sheet = sheet

    def examine(self, part: Part, game: str) -> Findings:
        return examine(part, game_named(game))

    def seat_pairing(self, conditions: Conditions, entrants: Sequence[Entrant]) -> None:
        """Seat two robots at all the tables of a board."""
        assert self.sheet
        game = game_named(conditions.game)
        rulebook = game.rulebook(conditions.rules)
        seats = [[take_seat(entrant, game, rulebook) for _ in range(4)] for entrant in entrants]
        self.referee = Referee(
            rulebook,
            conditions.seed,
            self.sheet,
            game.seatings,
            [[seats[side][seat] for seat, side in enumerate(table)] for table in game.seatings],
            [_in_python(side[0]) for side in seats],
            conditions.move_time,
        )

    def play(self, last_board: int, seconds: float) -> None:
        self.referee.play(last_board, seconds)

    def forfeit(self, kind: str, detail: str) -> None:
        self.referee.forfeit(kind, detail)

    def seat_alone(self, game_name: str, rules: Rules, entrant: Entrant) -> None:
        """Take one seat of an isolated table, and answer `decide` from now on."""
        game = game_named(game_name)
        rulebook = game.rulebook(rules)
        self.decide = Sitter(rulebook, *take_seat(entrant, game, rulebook))._decide


def _in_python(robots: Sequence[Robot]) -> bool:
    return any(isinstance(robot, PythonSeat) for robot in robots)
