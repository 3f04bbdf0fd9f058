"""The peer. It deals, bids, plays and scores single hands at random, and stores nothing."""

import random
import time
from collections.abc import Callable

import pyspiel

SECONDS = 2
NAMES = {"bridge": "bridge(use_double_dummy_result=false)", "spades": "spades", "hearts": "hearts"}


def _rate(play_hand: Callable[[int], object]) -> float:
    hands, start = 0, time.process_time()
    while time.process_time() - start < SECONDS:
        for number in range(hands, hands + 200):
            play_hand(number)
        hands += 200
    return hands / (time.process_time() - start)


def compiled_bots(name: str) -> float:
    """Hands a core-second, with the whole hand played in C++."""
    game = pyspiel.load_game(NAMES[name])
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]
    return _rate(lambda seed: pyspiel.evaluate_bots(game.new_initial_state(), bots, seed))


def python_loop(name: str) -> float:
    """Hands a core-second, with each choice made in Python."""
    game, choose = pyspiel.load_game(NAMES[name]), random.Random(1).choice

    def play_hand(_: int) -> object:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(choose(state.legal_actions()))
        return state.returns()

    return _rate(play_hand)
