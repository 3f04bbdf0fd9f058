"""Steps of the vector environment, with observations, on one core."""

import random
import time
from functools import partial
from importlib.util import find_spec
from itertools import cycle
from statistics import median

import numpy as np
import pyspiel

import trickwise
from benchmarks.measuring import report
from benchmarks.openspiel import NAMES

TABLES, SECONDS, ROUNDS = 1024, 1.5, 3


def ours(game: str, **rules: str) -> float:
    """Steps a core-second. Choosing legal actions counts, but not drawing their random order."""
    env = trickwise.VectorEnv(game, TABLES, "bench", rules)
    orders = cycle(
        np.random.default_rng(0).integers(1, 256, (97, TABLES, len(env.actions)), np.uint8)
    )
    step, steps, start = env.reset(), 0, time.process_time()
    while time.process_time() - start < SECONDS:
        step, steps = env.step((step.legal * next(orders)).argmax(axis=1)), steps + TABLES
    return steps / (time.process_time() - start)


def openspiel(name: str, *, in_place: bool = False) -> float:
    """Each observation is a new array, as ours are, or else is written over the last one."""
    from open_spiel.python.observation import make_observation

    game, choose = pyspiel.load_game(NAMES[name]), random.Random(1).choice
    observation, steps, start = make_observation(game), 0, time.process_time()
    while time.process_time() - start < SECONDS:
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                if in_place:
                    observation.set_from(state, state.current_player())
                else:
                    np.array(state.observation_tensor(), np.float32)
                steps += 1
            state.apply_action(choose(state.legal_actions()))
    return steps / (time.process_time() - start)


def pgx_bidding() -> float:
    """Compiled by JAX, with automatic reset. Its table of solved deals is made up."""
    import jax
    from pgx.bridge_bidding import BridgeBidding
    from pgx.experimental import act_randomly, auto_reset

    rng, hands = np.random.default_rng(0), np.repeat(np.arange(4), 13)
    holders = rng.permuted(np.tile(hands, (1000, 1)), axis=1).reshape(-1, 4, 13)
    keys = (holders * 4 ** np.arange(12, -1, -1)).sum(axis=2).astype(np.int32)
    np.save("tables.npy", [keys, np.full_like(keys, 0x77777)])
    env = BridgeBidding("tables.npy")
    step = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(state: object, key: object) -> tuple[object, object]:
        key, choosing, dealing = jax.random.split(key, 3)
        actions = act_randomly(choosing, state.legal_action_mask)
        return step(state, actions, jax.random.split(dealing, TABLES)), key

    key = jax.random.PRNGKey(0)
    state, key = advance(jax.jit(jax.vmap(env.init))(jax.random.split(key, TABLES)), key)
    jax.block_until_ready(advance(state, key))
    steps, start = 0, time.process_time()
    while time.process_time() - start < SECONDS:
        state, key = jax.block_until_ready(advance(state, key))
        steps += TABLES
    return steps / (time.process_time() - start)


def stepping() -> None:
    peers = [
        (
            f"{game.title()} against OpenSpiel{how}",
            partial(ours, game),
            partial(openspiel, game, in_place=bool(how)),
            "15x",
        )
        for game in ("bridge", "spades")
        for how in ("", ", observing in place")
    ]
    bidding = "Bidding against pgx", partial(ours, "bridge", play="estimated"), pgx_bidding, "8x"
    for what, own, peer, target in peers + [bidding] * bool(find_spec("pgx")):
        rounds = [(own(), peer()) for _ in range(ROUNDS)]
        rates = "{:,.0f} against {:,.0f}".format(*map(median, zip(*rounds, strict=True)))
        report(
            what, [rate / other for rate, other in rounds], target, f"{rates} steps a core-second"
        )
    if not find_spec("pgx"):
        print("  To compare bidding with pgx, install that.")
