"""A robot that lacks a method gets it from a sound one, wherever it plays."""

import json
from pathlib import Path

import pytest

import trickwise
from support.commands import as_json, command, refusal, write_robot
from trickwise.robots import BridgeRobot

BEGINNER = """
class Beginner(BridgeRobot):
    def bid(self, view):
        return "1NT" if "1NT" in view.legal and 15 <= view.hand.hcp <= 17 else "Pass"
"""
LOWEST = """
class Lowest({base}):
    def play(self, view):
        return list(view.legal)[0]
"""
BATCH = """
class First(BridgeRobot):
    def {method}_batch(self, batch):
        return batch.legal.argmax(axis=1)
"""
NIL = """
class Nil(SpadesRobot):
    def bid(self, view):
        return 0 if 0 in view.legal else view.legal[0]

    def play(self, view):
        return list(view.legal)[0]
"""
PASSING = """
    def pass_card(self, view):
        return Heuristic().pass_card(view)

from trickwise.robots.spades.heuristic import Heuristic
"""
COMPILED = """
from trickwise.core.randomness cimport pick, rng_t
from trickwise.core.view cimport view_t
from trickwise.robots.bridge.robot cimport BridgeRobot

cdef class Anything(BridgeRobot):
    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        return pick(rng, view.legal)
"""


class Beginner(BridgeRobot):
    def bid(self, view):
        return "1NT" if "1NT" in view.legal and 15 <= view.hand.hcp <= 17 else "Pass"


def match(one, other, **options):
    return trickwise.match(one, other, **{"boards": 20, "seed": "whole", "workers": 0} | options)


@pytest.mark.parametrize(
    ("source", "half", "whole", "supplied"),
    [
        ("", "bbs", "bbs+heuristic", {"play": "heuristic"}),
        ("", "basic", "sayc+basic", {"bid": "sayc"}),
        (BEGINNER, "mine.py", "mine.py+heuristic", {"play": "heuristic"}),
        (LOWEST.format(base="BridgeRobot"), "mine.py", "sayc+mine.py", {"bid": "sayc"}),
        (BATCH.format(method="bid"), "mine.py", "mine.py+heuristic", {"play": "heuristic"}),
        (BATCH.format(method="play"), "mine.py", "sayc+mine.py", {"bid": "sayc"}),
    ],
)
@pytest.mark.parametrize("isolate", [False, pytest.param(True, marks=pytest.mark.processes)])
def test_a_half_plays_as_its_join_with_a_sound_robot(source, half, whole, supplied, isolate):
    write_robot("mine.py", source)
    result = match(f"half={half}", f"whole={whole}", isolate=isolate)
    assert (result.differed, result.faults) == (0, (0, 0))
    assert result.supplied == {"half": supplied}
    [(method, supplier)] = supplied.items()
    assert f"{supplier} supplies the missing {method}() of half." in result.verdict


@pytest.mark.compiler
def test_a_compiled_half_is_made_whole():
    Path("anything.pyx").write_text(COMPILED)
    result = match("half=anything.pyx", "sayc+passive")
    assert (result.differed, result.supplied) == (0, {"half": {"bid": "sayc"}})


@pytest.mark.parametrize("game", ["spades", "schafkopf"])
def test_a_card_player_of_another_game_bids_as_heuristic(game):
    write_robot("mine.py", LOWEST.format(base=f"{game.title()}Robot"))
    result = match("mine.py", "heuristic+mine.py", game=game)
    assert (result.differed, result.supplied["mine.py"]["bid"]) == (0, "heuristic")


def test_cards_are_passed_soundly_for_a_robot_that_bids_and_plays():
    write_robot("nil.py", NIL)
    write_robot("passing.py", NIL + PASSING)
    options = {"game": "spades", "rules": {"pass_after_nil": True, "hand_limit": 2}}
    result = match("nil.py", "passing.py", **options)
    assert (result.differed, result.supplied) == (0, {"nil.py": {"pass_card": "heuristic"}})
    assert match("nil.py", "nil.py+random", **options).differed


def test_a_beginner_loses_to_sayc_and_fails_the_gate():
    write_robot("mine.py", BEGINNER)
    words = "match", "mine.py", "sayc", "--boards=300", "--seed=first", "--workers=0", "--gate"
    verdict = command(*words, status=1).stdout.splitlines()[-1]
    assert verdict.startswith("sayc beats mine.py by")
    assert verdict.endswith("heuristic supplies the missing play() of mine.py and sayc.")


def test_two_card_players_get_the_same_auctions():
    result = match("heuristic", "basic", boards=200)
    query = "SELECT count(DISTINCT auction) AS auctions FROM results GROUP BY board"
    assert {row["auctions"] for row in trickwise.Results(result.folder).sql(query)} == {1}
    assert result.winner == "heuristic"


@pytest.mark.parametrize(
    ("robots", "options"),
    [
        (("bbs+passive", "passive"), {}),
        (("bbs", "sayc"), {"rules": {"play": "estimated"}}),
        (("basic", "heuristic"), {"assigner": "standard"}),
        (("nil.py", "random"), {"game": "spades"}),
    ],
)
def test_nothing_is_supplied_to_the_placeholder_or_where_it_is_never_asked(robots, options):
    write_robot("nil.py", NIL)
    result = match(*robots, **options)
    assert result.supplied == {}
    assert "supplies" not in result.verdict


def test_the_leaderboard_and_json_say_what_was_supplied():
    words = "bbs", "basic", "--boards=5", "--workers=0"
    printed = command("run", *words).stdout
    assert "heuristic supplies the missing play() of bbs." in printed
    assert "sayc supplies the missing bid() of basic." in printed
    supplied = {"bbs": {"play": "heuristic"}, "basic": {"bid": "sayc"}}
    assert as_json("match", *words)["supplied"] == supplied


class Plain:
    bid = Beginner.bid


@pytest.mark.parametrize("robot", [Beginner, Beginner(), Plain(), "mine.py"])
def test_a_half_is_whole_at_a_library_table(robot):
    write_robot("mine.py", BEGINNER)

    def played(robot):
        table, positions = trickwise.Table(seed="whole"), []
        table.seat("NESW", robot)
        for _ in range(4):
            table.start_board()
            table.play_out()
            positions.append(table.actions)
        return positions

    assert played(robot) == played("mine.py+heuristic") != played("mine.py+passive")


@pytest.mark.parametrize(
    ("robots", "game"),
    [
        (("mine.py", "heuristic"), "schafkopf"),
        (("mine.py", "ismcts,level=1"), "schafkopf"),
        (("mine.py", "mine.py"), "schafkopf"),
        (("named", "heuristic"), "schafkopf"),
        (("heuristic", "heuristic"), "bridge"),
    ],
)
def test_the_game_is_the_one_that_the_robots_allow(robots, game):
    write_robot("mine.py", LOWEST.format(base="SchafkopfRobot"))
    command("robots", "add", "named", "mine.py")
    manifest = match(*robots, boards=2).folder / "manifest.json"
    assert json.loads(manifest.read_text())["game"] == game


def test_a_spec_with_rules_and_no_game_takes_the_robots_game():
    write_robot("mine.py", LOWEST.format(base="SpadesRobot"))
    Path("spec.toml").write_text('robots = ["mine.py", "heuristic"]\nrules.hand_limit = 1')
    assert trickwise.run("spec.toml", boards=2, workers=0).game == "spades"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ("ismcts", "heuristic"),
            "spades, schafkopf and the games in Python, not bridge: see --game",
        ),
        (("mine.py", "heuristic", "--game=bridge"), "Lowest plays spades, not bridge"),
        (("mine.py", "sayc"), "Lowest plays spades, not bridge"),
        (("beginner.py", "mine.py"), "Lowest plays spades, not bridge"),
    ],
)
def test_robots_that_allow_no_game_or_several_are_refused(words, message):
    write_robot("mine.py", LOWEST.format(base="SpadesRobot"))
    write_robot("beginner.py", BEGINNER)
    assert message in refusal("match", *words, "--workers=0")
