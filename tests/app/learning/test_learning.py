"""Exported decisions, the adapters for other libraries, and the example that learns."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from pettingzoo.test import api_test, seed_test

import trickwise
from support.commands import command, refusal, write_robot
from support.outside import CHECKOUT, shared_file
from trickwise.pettingzoo import env as pettingzoo_env

WATCHER = """
import numpy as np

class Watcher({base}):
    def bid_batch(self, batch):
        noise = np.outer(batch.random, range(batch.legal.shape[1])) % 1
        columns = (batch.legal * (1 + noise)).argmax(1)
        with open("seen.log", "ab") as file:
            for row, column in zip(batch.observations, columns + batch.columns.start):
                file.write(np.append(row, np.float32(column)).tobytes())
        return columns

    play_batch = blind_nil_batch = pass_card_batch = bid_batch
"""


def matrix(table, name):
    return np.asarray(table[name].combine_chunks().flatten()).reshape(len(table), -1)


@pytest.mark.parametrize(
    ("game", "opponent", "options"),
    [
        ("bridge", "sayc+heuristic", {}),
        ("bridge", "heuristic", {"assigner": "standard"}),
        ("spades", "heuristic", {"rules": {"hand_limit": 3, "pass_after_nil": True}}),
        ("schafkopf", "heuristic", {}),
    ],
)
def test_decisions_are_what_a_batch_robot_saw_and_chose(game, opponent, options):
    write_robot("watcher.py", WATCHER.format(base=f"{game.title()}Robot"))
    options = options | {"game": game, "boards": 12, "seed": "rows", "workers": 0, "audit": False}
    with trickwise.run(["w=watcher.py", opponent], **options) as results:
        results.export("decisions", "w.parquet", robots=["w"])
        margins = {r["board"]: r["margin"] for r in results.sql("FROM swings WHERE robot = 'w'")}
        rows = results.sql("FROM results")
    scores = {(r["board"], r["table_no"], r.get("hand", 1)): r["scores"] for r in rows}
    table = pq.read_table("w.parquet")
    rows = np.column_stack([matrix(table, "observation"), table["action"]]).astype(np.float32)
    seen = np.fromfile("seen.log", np.float32).reshape(-1, rows.shape[1])
    assert sorted(map(bytes, rows)) == sorted(map(bytes, seen))
    assert matrix(table, "legal")[np.arange(len(table)), table["action"]].all()
    for row in table.drop(["observation", "legal"]).to_pylist():
        assert (row["opponent"], row["margin"]) == (opponent, margins[row["board"]])
        assert row["score"] == scores[row["board"], row["table_no"], row["hand"]][row["seat"]]


def test_peoples_decisions_are_exported_by_name_and_phase():
    command("import", shared_file("bridge/bridgebots_usbf_vugraph.lin"), "--out=out")
    with trickwise.Results("out") as results:
        calls = results.sql("FROM calls WHERE robot = (SELECT min(robot) FROM calls) ORDER BY ALL")
    words = "export", "out", "--to=decisions", "--robot", calls[0]["robot"]
    command(*words, "--phase=bid", "--out=calls.parquet")
    table = pq.read_table("calls.parquet").sort_by([(n, "ascending") for n in ("board", "move")])
    actions = json.loads(table.schema.metadata[b"actions"])
    assert [actions[at] for at in table["action"].to_pylist()] == [row["call"] for row in calls]
    assert "unknown bridge phase" in refusal(*words, "--phase=bids", "--out=x")
    assert "no decision like that" in refusal(*words[:-1], "nobody", "--out=x")
    assert "name a file" in refusal(*words)
    assert not Path("x").exists()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("game", "rules"),
    [("bridge", {}), ("bridge", {"play": "estimated"}), ("spades", {}), ("schafkopf", {})],
)
def test_pettingzoos_own_tests_pass(game, rules):
    api_test(pettingzoo_env(game, rules, "ansi"), num_cycles=300)
    seed_test(lambda: pettingzoo_env(game, rules))


def test_a_pettingzoo_episode_is_the_tables():
    env, table = pettingzoo_env("spades"), trickwise.Table("spades", seed=7)
    table.seat("NESW", "heuristic")
    env.reset(seed=7)
    totals = dict.fromkeys(env.agents, 0)
    with pytest.raises(trickwise.IllegalActionError):
        env.step(60)
    for agent in env.agent_iter():
        _, reward, is_over, _, _ = env.last()
        totals[agent] += reward
        env.step(None if is_over else env.actions.index(table.step()))
    assert tuple(totals.values()) == table.totals


SPY = """
import pyspiel
from open_spiel.python import policy
from trickwise.openspiel import *

class Bot({base}):
    def agent(self, game, player, seed):
        return pyspiel.make_uniform_random_bot(player, seed)

class Policy({base}):
    def agent(self, game, player, seed):
        return policy.UniformRandomPolicy(game)
"""


@pytest.mark.parametrize(("game", "opponent"), [("bridge", "sayc+heuristic"), ("spades", "random")])
def test_openspiels_bots_and_policies_play_without_a_fault(game, opponent):
    write_robot("guests.py", SPY.format(base=f"OpenSpiel{game.title()}"))
    rules = {"hand_limit": 3, "pass_after_nil": True} if game == "spades" else {}
    options = {"game": game, "rules": rules, "boards": 10, "seed": "spiel", "workers": 0}
    with trickwise.run(["guests.py:Bot", "guests.py:Policy", opponent], **options) as results:
        assert not results.sql("FROM faults")
    assert trickwise.match("a=guests.py:Bot", "b=guests.py:Bot", **options).differed == 0


@pytest.mark.parametrize("game", ["bridge", "spades"])
def test_an_openspiel_state_fits_the_view_and_holds_no_hidden_card(game):
    from trickwise.learning import openspiel

    histories = []

    class Spy(getattr(openspiel, f"OpenSpiel{game.title()}")):
        def agent(self, game, player, seed):
            return self

        def step(self, state):
            names = [state.action_to_string(action) for action in state.legal_actions()]
            histories.append((state.history(), names))
            return state.legal_actions()[0]

    table = trickwise.Table(game, seed="spy", rules={"hand_limit": 1} if game == "spades" else {})
    table.seat("NESW", "sayc+heuristic" if game == "bridge" else "heuristic")
    while not table.is_over:
        view = table.view()
        [world] = trickwise.robots.sample_worlds(table.view(), 1, trickwise.robots.Random(1))
        twin = trickwise.Table(game, seed="spy", rules=view.rules.as_dict())
        twin.start_board(deal=world.deal)
        for action in world.actions:
            twin.step(action)
        for each in (table, twin):
            getattr(Spy(), "play" if "Play" in type(view).__name__ else "bid")(each.view())
        assert histories[-1] == histories[-2]
        assert len(histories[-1][1]) == len(view.legal)
        table.step()


@pytest.mark.processes
def test_the_example_learns_something_in_seconds():
    example = CHECKOUT / "examples/learner.py"
    words = [sys.executable, example, "--minutes=0.25", "--boards=2000", "--width=32"]
    assert "IMPs against sayc" in subprocess.check_output(words, text=True)
    options = {"rules": {"play": "estimated"}, "boards": 500, "seed": "learned", "workers": 0}
    result = trickwise.match(f"{example},weights=learner.npz", "passive", **options)
    assert result.passed and result.faults == (0, 0)


def test_it_works_inside_a_ray_actor(shared_ray):
    shared_ray.start()
    import ray

    class Stepper:
        def first_steps(self):
            env = trickwise.VectorEnv("spades", 8, "actor")
            return env.step(env.reset().legal.argmax(axis=1))

    remote = ray.get(ray.remote(Stepper).remote().first_steps.remote())
    assert (remote.observations == Stepper().first_steps().observations).all()


def test_an_openspiel_policy_has_every_legal_card_and_the_score_in_spades():
    source = """
        from open_spiel.python import policy
        from trickwise.openspiel import OpenSpielSpades

        class Watching(policy.UniformRandomPolicy):
            def action_probabilities(self, state, player_id=None):
                self.seen = len(state.legal_actions()), state.get_current_scores()
                self.side = state.current_player() % 2
                return super().action_probabilities(state)

        class Guest(OpenSpielSpades):
            def agent(self, game, player, seed):
                self.policy = Watching(game)
                return self.policy

            def play(self, view):
                card = super().play(view)
                (count, scores), side = self.policy.seen, self.policy.side
                assert (count, scores[side], scores[1 - side]) == (len(view.legal), *view.scores)
                has_choice = view.trick.is_empty and bool(view.hand - view.trumps)
                view.note(leads=has_choice and card.suit == "S")
                return card
    """
    write_robot("guest.py", source)
    rules = {"hand_limit": 2}
    played = trickwise.match("guest.py", "heuristic", rules=rules, boards=6, seed="s", workers=0)
    assert played.faults == (0, 0)
    assert played.sql("FROM notes WHERE leads")
