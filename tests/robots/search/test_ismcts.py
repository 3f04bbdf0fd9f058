"""The search robots of Spades and Schafkopf."""

import random
from collections import Counter
from statistics import mean

import pytest

import trickwise
from support.tables import SEATS, act, ask, boards, new_table, play_hand, table_with
from trickwise.core.table import TableState
from trickwise.robots import Hand, sample_worlds
from trickwise.robots.schafkopf.ismcts import ISMCTS as SchafkopfISMCTS
from trickwise.robots.spades.ismcts import ISMCTS as SpadesISMCTS

ROBOTS = {"spades": SpadesISMCTS, "schafkopf": SchafkopfISMCTS}
SETTINGS = [
    ("spades", {}),
    ("spades", {"jokers": True, "blind_nil_gap": 0, "pass_after_nil": True, "lowest_club": True}),
    ("schafkopf", {}),
    ("schafkopf", {"all_pass": "ramsch", "scoring": "points"}),
    ("schafkopf", {"sauspiel": 0, "solo": 0, "bonus": 0}),
]


@pytest.mark.parametrize(("game", "rules"), SETTINGS)
def test_the_true_hidden_cards_change_no_choice(game, rules):
    table, rng, robot = new_table(game, **rules), random.Random(1), ROBOTS[game](level=1)
    for _ in boards(table, 6):
        while not table.is_over:
            choices = set()
            for world in sample_worlds(table.view(), 3, rng, weighted=False):
                twin = TableState(table.rulebook, "the same random numbers")
                twin.start(world.deal)
                choices.add(ask(robot, act(twin, world.actions)))
            assert len(choices) == 1
            table.apply(rng.choice(table.legal))


def best_results(world, seat):
    """For each legal card, what `seat`'s side gains by it if all four then play perfectly."""
    results = {}
    for card in world.legal:
        after = world.copy()
        after.apply(card)
        if after.is_over:
            results[card] = after.scores[seat.code] - after.scores[seat.left.code]
        else:
            better = max if after.to_act in (seat, seat.left.left) else min
            results[card] = better(best_results(after, seat).values())
    return results


def clearly_best(view, worlds):
    """The card that never does worse than another, and gains 20 on average. Often None."""
    results = [best_results(world, view.seat) for world in worlds]
    for card in view.legal:
        gains = [[each[card] - each[other] for each in results] for other in view.legal - card]
        if gains and all(min(gain) >= 0 and mean(gain) > 20 for gain in gains):
            return card
    return None


def test_it_finds_the_card_that_is_best_in_every_ending():
    table, rng, asked = new_table("spades", hand_limit=1), random.Random(2), 0
    for _ in boards(table, 300):
        act(table, "3 3 3 3")
        for _ in range(42):
            table.apply(rng.choice(table.legal))
        view = table.view()
        worlds = sample_worlds(view, 60, rng)
        if clearly_best(view, worlds[:3]) and (card := clearly_best(view, worlds)):
            assert ask(SpadesISMCTS(), table) == card
            asked += 1
    assert asked >= 5


def test_it_bids_what_is_plain():
    assert ask(SpadesISMCTS(), table_with("spades", "4 4", S="2.5432.5432.5432")) == "Nil"
    assert ask(SpadesISMCTS(), table_with("spades", N="AKQJT9.A32.A3.32")).tricks in (7, 8)
    assert ask(SchafkopfISMCTS(), table_with("schafkopf", N="E7 E8 G7 G8 S7 S8 S9 H7")) == "Pass"
    table = table_with("schafkopf", N="EO GO HO SO EU GU GA GT")
    assert ask(SchafkopfISMCTS(), table).endswith("Tout")


def test_it_passes_its_dangerous_cards_for_a_nil():
    table = table_with("spades", "Nil 3 4 3", rules={"pass_after_nil": True}, N="AK2.432.432.5432")
    play_hand(table, dict.fromkeys(SEATS, SpadesISMCTS(level=2)))
    assert table.view("N").passed == Hand("SA SK")


@pytest.mark.long_run
@pytest.mark.parametrize(("game", "count"), [("spades", 20), ("schafkopf", 150)])
def test_even_the_lowest_level_beats_the_heuristic(game, count, tmp_path):
    robots = "ismcts,level=1", "heuristic"
    result = trickwise.match(
        *robots, game=game, boards=count, seed="tests", workers=0, out=tmp_path / "out"
    )
    assert result.low > 0 and result.faults == (0, 0)


@pytest.mark.long_run
@pytest.mark.parametrize(("game", "actions"), [("spades", 30), ("schafkopf", 9)])
def test_a_higher_level_agrees_more_with_a_deep_search(game, actions):
    table, agreed = new_table(game), Counter()
    for _ in boards(table, 120):
        while len(table.moves) < actions and not table.is_over:
            table.apply(ask(ROBOTS[game](level=1), table))
        if not table.is_over:
            best = ask(ROBOTS[game](level=4), table)
            agreed.update(level for level in (1, 3) if ask(ROBOTS[game](level), table) == best)
    assert agreed[3] > agreed[1] + 5


@pytest.mark.parametrize("level", [0, 7, 2.0, "3", True, None])
@pytest.mark.parametrize("game", ROBOTS)
def test_a_level_is_a_small_whole_number(game, level):
    with pytest.raises(ValueError, match="from 1 to 6"):
        ROBOTS[game](level)
