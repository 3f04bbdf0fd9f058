"""A built-in robot's revision stands for its play, so stored boards can be added to."""

from hashlib import sha256

import pytest

import trickwise
from trickwise.core.game import COMPILED_GAMES, game_named

BBS, SAYC, WILD = "bbs+passive", "sayc+passive", game_named("bridge").robots.wild

# If one of these fails, the robot's play has changed. Raise its number in `revisions`, and add the
# new hash after the old.
PLAY = {
    ("bridge", "BridgeRobot"): (["bbs+passive", "passive"], 300, ["55c9f72f3ba3"]),
    ("bridge", "BBS"): ([BBS, BBS], 5000, ["9863f8c645f6"]),
    ("bridge", "SAYC"): (
        [SAYC, SAYC, WILD],
        5000,
        ["1faa3c00d3fb", "f2639fd8f41d", "9ce958ecaa03"],
    ),
    ("bridge", "Neural"): (["neural+passive", "neural+passive", WILD], 1000, ["cb55b0de62f8"]),
    ("bridge", "Heuristic"): (["bbs+heuristic", BBS], 1000, ["96c38093dae3"]),
    ("bridge", "Basic"): (["bbs+basic", BBS], 2000, ["578a42c539c2"]),
    ("bridge", "PIMC"): (
        ["bbs+pimc,level=1", BBS],
        10,
        ["fc7363ab9c34", "d341010a6f95", "5d3aa8e749bc"],
    ),
    ("bridge", "Wild"): ([WILD, WILD], 300, ["0ce7d735f4fb"]),
    ("spades", "SpadesRobot"): (["random", "random"], 100, ["30e106cd1103"]),
    ("spades", "Heuristic"): (
        ["heuristic", "heuristic,aggression=0.5", "random"],
        300,
        ["e90237114e31"],
    ),
    ("spades", "ISMCTS"): (["ismcts,level=1", "heuristic"], 8, ["83a57670b1fc"]),
    ("schafkopf", "SchafkopfRobot"): (["random", "random"], 300, ["d081938052f1"]),
    ("schafkopf", "Heuristic"): (["heuristic", "heuristic", "random"], 2000, ["bb3e43220ec8"]),
    ("schafkopf", "ISMCTS"): (["ismcts,level=1", "heuristic"], 20, ["7d406b15231c"]),
}


def revisions_in(game):
    return game_named(game).robots.revisions


def hash_of_play(game, robots, boards):
    with trickwise.run(robots, game=game, boards=boards, seed="revision", workers=0) as results:
        rows = results.sql("SELECT auction, play FROM results ORDER BY ALL")
        assert not results.sql("FROM faults")
    return sha256(repr(rows).encode()).hexdigest()[:12]


@pytest.mark.parametrize(("game", "robot"), PLAY)
def test_a_revision_keeps_its_play(game, robot):
    robots, boards, hashes = PLAY[game, robot]
    assert len(hashes) == revisions_in(game)[robot]
    assert hash_of_play(game, robots, boards) == hashes[-1]


def test_saycs_revision_keeps_its_simulated_calls_too():
    assert revisions_in("bridge")["SAYC"] == 3
    assert hash_of_play("bridge", ["sayc,level=1+passive", SAYC, BBS], 100) == "bb9261c8f536"


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_every_robot_that_makes_its_own_moves_has_a_revision(game):
    listed = game_named(game).robots.built_in.values()
    classes = {text.partition(":")[2] for text in listed} - {"BlueChip", "Program"}
    assert classes <= set(revisions_in(game)) == {robot for each, robot in PLAY if each == game}
