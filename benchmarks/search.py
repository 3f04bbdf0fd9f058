"""What sampling and searching cost, from the middle of a hand of Spades."""

import time
from collections.abc import Callable
from statistics import median

import pyspiel

from benchmarks.measuring import report
from trickwise.core.game import game_named
from trickwise.core.table import TableState
from trickwise.robots import SpadesPlayView, sample_worlds
from trickwise.robots.search.worlds import equivalent_actions
from trickwise.robots.spades.heuristic import Heuristic
from trickwise.robots.spades.ismcts import ISMCTS

ROUNDS = 3
CARDS_LEFT = 27
LEVEL, PLAYOUTS = 4, 8000
ROLLOUTS = 200


def positions(count: int) -> list[SpadesPlayView]:
    """Views with 27 cards left and a real choice, as `heuristic` reaches them."""
    game, robot = game_named("spades"), Heuristic()
    table = TableState(game.rulebook(game.rules()), "bench")
    views: list[SpadesPlayView] = []
    board = 0
    while len(views) < count:
        table.start_board(board := board + 1)
        while len(table.view().played) < 52 - CARDS_LEFT:
            table.apply(getattr(robot, game.phases[table.phase])(table.view()))
        if isinstance(view := table.view(), SpadesPlayView) and len(equivalent_actions(view)) > 1:
            views.append(view)
    return views


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def openspiel_playouts(count: int = 30_000) -> float:
    """Random playouts a core-second, in C++, of one open deal: it samples nothing."""
    state = pyspiel.load_game("spades").new_initial_state()
    for _ in range(52 + 4 + 52 - CARDS_LEFT):
        state.apply_action(state.legal_actions()[0])
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]
    return count / seconds(
        lambda: [pyspiel.evaluate_bots(state.clone(), bots, seed) for seed in range(count)]
    )


def playouts() -> None:
    views, robot = positions(100), ISMCTS(LEVEL)

    def ours() -> float:
        return len(views) * PLAYOUTS / seconds(lambda: [robot.play(view) for view in views])

    rounds = [(ours(), openspiel_playouts()) for _ in range(ROUNDS)]
    rate, peer = map(median, zip(*rounds, strict=True))
    report(
        "Spades playouts in ismcts, sampling included, against OpenSpiel's random ones",
        [rate / peer for rate, peer in rounds],
        "200,000 a core-second",
        f"{rate:,.0f} against {peer:,.0f} playouts a core-second",
    )


def deep_rollouts() -> None:
    view = next(view for view in positions(100) if len(view.legal) == 5)

    def study() -> None:
        for world in sample_worlds(view, ROLLOUTS):
            for card in view.legal:
                trial = world.copy()
                trial.apply(card)
                trial.play_out("ismcts")

    print(
        f"  {ROLLOUTS} rollouts for each of 5 cards, with ismcts in all seats: "
        f"{seconds(study):.0f} core-seconds, target 240 (two minutes on two cores)"
    )


def spades_search() -> None:
    playouts()
    deep_rollouts()
