"""Sets up the referee of a job: its boards, and who sits where."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from trickwise.core.boards import Boards
from trickwise.core.conventions import ConventionCard
from trickwise.core.deal import Deal
from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import Game, game_named
from trickwise.core.notation import Term
from trickwise.robots.base import ByPhase, Robot
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.instances import batch_methods, load_function, seater
from trickwise.robots.runtime.faults import describe_exception
from trickwise.robots.runtime.python_seat import PythonSeat
from trickwise.tournament.engine.job import Job, PlaySettings
from trickwise.tournament.engine.referee import Referee
from trickwise.tournament.engine.sheet import Sheet

if TYPE_CHECKING:
    from trickwise.tournament.engine.batcher import Batcher
    from trickwise.tournament.engine.waiter import Waiter


def seat_pairing(
    settings: PlaySettings, job: Job, sheet: Sheet, chargeable: Sequence[bool]
) -> "Referee | Batcher | Waiter":
    """Seat two robots, in this process, at all the tables of a board."""
    game, boards = game_named(settings.game), boards_of(settings, job)
    seatings = job.seatings or settings.seatings
    seaters = [seater(each, game, boards.rulebook, settings.move_time) for each in job.entrants]
    cards = [cards_at(row, job.entrants) for row in seatings]

    def seat(table: int, at: int) -> tuple[Robot, Robot]:
        return seaters[seatings[table][at]](cards[table])

    # A robot keeps its seat from table to table.
    places = {
        (side, at): table for table, row in enumerate(seatings) for at, side in enumerate(row)
    }
    seats = {(side, at): seat(table, at) for (side, at), table in places.items()}
    lineup = [[seats[side, at] for at, side in enumerate(row)] for row in seatings]
    in_python = [
        any(_is_python(robot) for key in seats if key[0] == side for robot in seats[key])
        for side in range(2)
    ]
    if job.concurrency:  # A service need not reply alike twice, so no fault could be confirmed.
        chargeable = True, True
    adjudicator, limit = coded_adjudicator(settings, job), settings.move_time
    referee = Referee(boards, sheet, seatings, lineup, in_python, limit, adjudicator, chargeable)
    referee.skips_from = job.skips_from
    # A program must hear how each hand ends, and a rehearsal tells it none.
    has_program = any(p.program or p.starts_program for each in job.entrants for p in each.parts)
    if has_program if job.concurrency else job.batch_size == 1:
        return referee
    from trickwise.tournament.engine.batcher import Batcher  # Deferred: these import NumPy.
    from trickwise.tournament.engine.waiter import Waiter

    def lane_seat(table: int, at: int) -> tuple[Robot, Robot]:
        # A built-in robot keeps no state, so all the boards of a batch can share it.
        is_built_in = job.entrants[seatings[table][at]].is_built_in
        return lineup[table][at] if is_built_in else seat(table, at)

    if job.concurrency:
        stage = referee, boards, sheet, seatings, lane_seat, job.concurrency, limit, adjudicator
        return Waiter(*stage, chargeable)
    methods = {
        (side, phase): make
        for side, entrant in enumerate(job.entrants)
        for phase, make in batch_methods(entrant, game).items()
    }
    seating = seatings, lane_seat, cards
    return Batcher(referee, boards, sheet, *seating, methods, job.batch_size, limit, adjudicator)


def _is_python(robot: Robot) -> bool:
    robots = robot.robots if isinstance(robot, ByPhase) else [robot]
    return any(isinstance(each, PythonSeat) for each in robots)


def cards_at(
    seating: Sequence[int], entrants: Sequence[Entrant]
) -> tuple[ConventionCard | None, ...]:
    return tuple(entrants[side].convention_card for side in seating)


def boards_of(settings: PlaySettings, job: Job) -> Boards:
    game = game_named(settings.game)
    functions = {role: load_function(each.parts[0]) for role, each in job.deal_functions.items()}
    keep = opening = None
    if "filter" in functions:
        keep = partial(_guarded, "filter", functions["filter"], lambda _, answer: bool(answer))
    if "assigner" in functions:
        opening = partial(
            _guarded, "assigner", functions["assigner"], game.checked_assigning().calls
        )
    rulebook = game.rulebook(settings.rules)
    return Boards(rulebook, settings.seed, job.given, job.shard.first, keep, opening)


def _guarded(
    role: str,
    function: Callable[[Deal[Any]], object],
    read: Callable[[Deal[Any], object], bool | Sequence[Term]],
    deal: Deal[Any],
) -> Any:
    try:
        return read(deal, function(deal))
    except (Exception, SystemExit) as error:
        cause = error if isinstance(error, UsageError) else describe_exception(error)
        raise TrickwiseError(f"the {role} failed on the deal {deal}:\n{cause}") from None


def coded_adjudicator(settings: PlaySettings, job: Job) -> Callable[..., object] | None:
    """The game's adjudicator, taking and giving details as the sheet holds them."""
    game: Game = game_named(settings.game)
    if not (adjudicate := game.adjudicator(settings.rules, job.solved)):
        return None
    names = list(game.details)

    def coded(deal: Deal[Any], tables: Sequence[Sequence[int]]) -> Any:
        rulings, margin = adjudicate(deal, [game.read_details(codes) for codes in tables])
        return margin, [
            ({names.index(key): code for key, code in each[0].items()}, each[1]) if each else None
            for each in rulings
        ]

    return coded
