"""Playing sampled worlds on from Python, and grouping equivalent cards."""

import copy
import pickle
import random
import re

import pytest

import trickwise
from support.outside import CHECKOUT
from support.tables import act, boards, new_table, play_out, table_with
from trickwise.core.errors import IllegalActionError, UsageError
from trickwise.core.table import TableState
from trickwise.robots import BridgeRobot, Random, SpadesRobot, World, sample_worlds
from trickwise.robots.search.worlds import equivalent_actions
from trickwise.robots.spades.heuristic import Heuristic

GAMES = ["bridge", "spades", "schafkopf"]


@pytest.fixture
def view():
    return table_with("spades", "3 3 3 3").view()


@pytest.mark.parametrize("game", GAMES)
def test_a_world_scores_as_a_table_does(game):
    table = new_table(game)
    for _ in boards(table, 20):
        [world] = sample_worlds(table.view(), 1)
        assert world.scores is None
        scores = world.play_out()
        twin = TableState(table.rulebook)
        twin.start(world.deal, table.conditions)
        assert act(twin, world.actions).scores == scores == world.scores
        assert world.is_over and world.to_act is None and not world.legal


def test_a_world_plays_the_cards_where_the_table_would_stop():
    table = table_with("bridge", "1NT Pass Pass", rules={"play": "double_dummy"})
    [world] = sample_worlds(table.view(), 1)
    world.apply("Pass")
    assert any(world.play_out("sayc+basic")) and len(world.actions) == 56


def test_a_copy_goes_its_own_way_with_the_same_luck(view):
    [world] = sample_worlds(view, 1)
    one, other = world.copy(), copy.deepcopy(world)
    one.play_out()
    assert world.view() == view
    other.play_out()
    assert one.actions == other.actions


def test_robots_play_out_by_name_by_instance_and_in_python(view):
    seats = []

    class Watcher(Heuristic):
        def play(self, view):
            seats.append(view.seat)
            return super().play(view)

    [world] = sample_worlds(view, 1)
    endings = [world.copy() for _ in range(3)]
    endings[0].play_out("heuristic")
    endings[1].play_out(Heuristic())
    endings[2].play_out(["heuristic", Watcher(), "heuristic", Heuristic()])
    assert len({ending.actions for ending in endings}) == 1
    assert seats == ["E"] * 13


def test_a_world_shows_the_tables_convention_cards():
    table = trickwise.Table(seed="tests")
    table.seat("E", "sayc")
    [world] = sample_worlds(table.view(), 1)
    assert world.copy().view().convention_card("E").system == "SAYC"


def test_samples_follow_from_the_random_numbers(view):
    def drawn(rng):
        return [world.hands for world in sample_worlds(view, 5, rng)]

    assert drawn(Random(1)) == drawn(Random(1)) != drawn(Random(2))
    assert drawn(None) != drawn(None)


def test_misuse_is_named(view):
    class Cheat(SpadesRobot):
        def play(self, view):
            return view.unseen[0]

    finished = new_table("spades")
    play_out(finished, random.Random(1))
    [world] = sample_worlds(view, 1)
    for call, error, text in [
        (lambda: sample_worlds(None, 1), UsageError, "not a view"),
        (lambda: sample_worlds(type(view).__new__(type(view)), 1), UsageError, "not a view"),
        (lambda: sample_worlds(finished.view(), 1), UsageError, "is over"),
        (lambda: sample_worlds(view, -1), UsageError, "0 to 100,000"),
        (lambda: sample_worlds(view, 10**30), UsageError, "0 to 100,000"),
        (lambda: sample_worlds(view, 1.5), UsageError, "0 to 100,000"),
        (lambda: sample_worlds(view, 1, 7), UsageError, "rng is a Random"),
        (lambda: world.apply(view.unseen[0]), IllegalActionError, "N may not choose"),
        (lambda: world.play_out(Cheat()), IllegalActionError, "N may not choose"),
        (lambda: world.play_out("heuristc"), UsageError, "heuristic"),
        (lambda: world.play_out(Heuristic), UsageError, "an instance"),
        (
            lambda: world.play_out(["random"] * 3),
            UsageError,
            "one robot, or one for each of 4 seats",
        ),
        (lambda: world.play_out(BridgeRobot()), UsageError, "does not play spades"),
        (World, TypeError, "come from sample_worlds"),
        (lambda: World.__new__(World), TypeError, "come from sample_worlds"),
        (lambda: pickle.dumps(world), TypeError, "cannot be pickled"),
    ]:
        with pytest.raises(error, match=text):
            call()
    assert world.view() == view


def groups(table):
    return {" ".join(group) for group in equivalent_actions(table.view())}


def test_cards_are_equivalent_until_the_winning_card_parts_them():
    held = {"N": "H9 H2 C2", "E": "AK.QJT87.432.543", "S": "H3", "W": "H4"}
    assert groups(table_with("spades", "3 3 3 3 H9", **held)) == {"H7 H8", "HT HJ HQ"}
    table = table_with("spades", "3 3 3 3 H9 HQ H3 H4", **held)
    assert groups(table) == {"H7 H8 HT HJ", "D2 D3 D4", "C3 C4 C5"}


def test_schafkopf_cards_must_also_count_the_same():
    table = table_with("schafkopf", "Solo_E Pass Pass Pass", N="HO SO EU GU G7 G8 GT GA")
    assert groups(table) == {"SO HO", "GU EU", "G7 G8", "GT", "GA"}


def test_each_call_is_its_own_group():
    table = new_table("bridge")
    assert groups(table) == set(table.legal)


@pytest.mark.parametrize("game", GAMES)
def test_swapping_equivalent_cards_changes_no_score(game):
    table, rng, tried = new_table(game), random.Random(2), 0
    for _ in boards(table, 60):
        while not table.is_over:
            view = table.view()
            alike = [group for group in equivalent_actions(view) if len(group) > 1]
            if alike:
                one, other = rng.sample(list(rng.choice(alike)), 2)
                [world] = sample_worlds(view, 1, rng, weighted=False)
                twin, start = world.copy(), len(world.actions)
                world.apply(one)
                world.play_out()
                act(twin, [{one: other, other: one}.get(c, c) for c in world.actions[start:]])
                assert twin.scores == world.scores
                tried += 1
            table.apply(rng.choice(table.legal))
    assert tried > 100


@pytest.mark.compiler
@pytest.mark.parametrize(("language", "suffix"), [("python", "py"), ("cython", "pyx")])
def test_the_manuals_robots_beat_random_play(language, suffix, tmp_path):
    page = (CHECKOUT / "docs/search.md").read_text()
    path = tmp_path / f"searcher.{suffix}"
    path.write_text(re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1])
    options = {"game": "spades", "rules": {"hand_limit": 1}, "boards": 20, "seed": "tests"}
    result = trickwise.match(
        f"heuristic+{path}", "heuristic+random", workers=0, out=tmp_path / "out", **options
    )
    assert result.low > 0 and result.faults == (0, 0)
