"""Gymnasium's environments, users' robots as opponents, and copies of tables."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import trickwise
import trickwise.pettingzoo
from support.commands import write_robot
from support.games import VARIANTS
from trickwise.gymnasium import env, vector_env
from trickwise.robots import BridgeRobot

GAMES = {name: (name, {}) for name in ("bridge", "schafkopf")} | VARIANTS
GAMES["spades"] = "spades", {"hand_limit": 3}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", GAMES)
def test_gymnasiums_own_checks_pass(name):
    game, rules = GAMES[name]
    check_env(env(game, rules=rules), skip_render_check=True)


def test_the_vector_has_the_rewards_of_vector_env_and_works_with_gymnasiums_wrappers():
    options = {"rules": {"play": "estimated"}, "duplicate": "sayc"}
    tables = gymnasium.wrappers.vector.RecordEpisodeStatistics(vector_env("bridge", 16, **options))
    plain = trickwise.VectorEnv("bridge", 16, 5, robots={"EW": "sayc"}, **options)
    (seen, info), step, episodes = tables.reset(seed=5), plain.reset(), 0
    for _ in range(20):
        assert seen in tables.observation_space
        assert (seen == step.observations).all()
        actions = tables.action_space.sample(tuple(info["action_mask"]))
        (seen, rewards, done, _, info), step = tables.step(actions), plain.step(actions)
        assert (rewards == step.rewards[:, 0]).all()
        assert not info["illegal"].any()
        episodes += done.sum()
    assert episodes == tables.episode_count > 16
    assert tables.step(np.full(16, len(plain.actions) - 1))[4]["illegal"].all()
    assert (tables.reset()[0] != tables.reset()[0]).any()
    with pytest.raises(trickwise.UsageError, match="only one side"):
        vector_env(robots={"E": "sayc"})


PLAIN = """
class Mine(BridgeRobot):
    def __init__(self):
        self.calls = 0

    def bid(self, view):
        self.calls += 1
        return view.legal[min(int(view.rng.random() * 3), len(view.legal) - 1) * (self.calls < 3)]
"""


class Policy(BridgeRobot):
    sizes, batch_size = (), 3

    def bid_batch(self, batch):
        Policy.sizes += (len(batch),)
        ranks = np.minimum((batch.random * 2).astype(int), batch.legal.sum(axis=1) - 1)
        return (batch.legal.cumsum(axis=1) > ranks[:, None]).argmax(axis=1)


@pytest.mark.parametrize("opponent", ["mine.py", Policy])
def test_a_users_robot_plays_in_the_environment_as_in_a_tournament(opponent):
    write_robot("mine.py", PLAIN)
    tables = trickwise.VectorEnv("bridge", 8, "s", robots={"EW": opponent}, player="heuristic")
    step, earned = tables.reset(), {}
    while not earned.keys() >= {*range(1, 25)}:
        boards = step.board
        step = tables.step(
            [tables.actions.index(trickwise.ask("bbs", tables.view(row))) for row in range(8)]
        )
        earned |= {boards[row]: step.rewards[row, 0] for row in np.flatnonzero(step.done)}
    if opponent is Policy:
        assert max(Policy.sizes) == 3
    played = trickwise.match("bbs", opponent, boards=24, seed="s", workers=0)
    rows = played.sql("SELECT board, ns_score FROM results WHERE table_no = 1")
    assert {row["board"]: row["ns_score"] for row in rows}.items() <= earned.items()


def test_an_opponents_fault_is_told():
    write_robot("bad.py", "class Bad(BridgeRobot):\n    def bid(self, view): return 1 / 0")
    with pytest.raises(trickwise.TrickwiseError, match=r"(?s)seat [EW] failed.*ZeroDivisionError"):
        trickwise.VectorEnv("bridge", 8, "s", robots={"EW": "bad.py"}).reset()


def test_a_results_folder_gives_its_deals():
    results = trickwise.run(["bbs", "sayc"], boards=3, workers=0)
    tables = trickwise.VectorEnv("bridge", 3, deals=results.folder)
    tables.reset()
    for row in results.sql("FROM results WHERE table_no = 1"):
        view = tables.view(row["board"] - 1)
        assert (view.dealer, {*view.hand}) == (row["dealer"], {*row["hands"][view.seat]})


def unpickled(thing):
    return pickle.loads(pickle.dumps(thing))


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, unpickled])
@pytest.mark.parametrize("name", GAMES)
def test_a_copy_of_a_table_plays_on_alike_and_apart(name, clone):
    game, rules = GAMES[name]
    write_robot("mine.py", PLAIN)
    table = trickwise.Table(game, seed="s", rules=rules)
    table.seat("NESW", "mine.py" if game == "bridge" else "random")
    for steps in (0, 5, 70):
        for _ in range(steps):
            table.step() if not table.is_over else table.start_board()
        before, twin = table.position(), clone(table)
        ending = twin.play_out(), twin.actions, twin.statistics()
        assert table.position() == before
        assert (table.play_out(), table.actions, table.statistics()) == ending
        twin.undo()
        table.start_board()


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, unpickled])
def test_a_pettingzoo_environment_is_copied_in_mid_hand(clone):
    table = trickwise.pettingzoo.env("spades")
    table.reset(seed=1)
    for _ in range(9):
        table.step(table.last()[0]["action_mask"].argmax())
    twin = clone(table)
    assert (twin.last()[0]["observation"] == table.last()[0]["observation"]).all()
    twin.step(twin.last()[0]["action_mask"].argmax())
    assert twin.agent_selection != table.agent_selection
