"""Hearts, Euchre and Oh Hell have OpenSpiel's legal moves and scores, on 10,000 hands each."""

import random

import pyspiel
import pytest

from support.games import OH_HELL
from support.tables import SEATS, new_table
from trickwise.core.python_games.shuffle import Shuffle

FRENCH = [suit + rank for rank in "23456789TJQKA" for suit in "CDHS"]


def chance(state, rng):
    state.apply_action(action := rng.choice(state.legal_actions()))
    return action


def shuffle_of(hands, dealer, rest):
    """The shuffle from which our rules deal these hands."""
    in_turn = hands[dealer + 1 :] + hands[: dealer + 1]
    return Shuffle([*(card for hand in in_turn for card in hand), *rest], SEATS[dealer])


def play_together(state, table, names, rng, habit=None):
    while not state.is_terminal():
        legal = {names[action]: action for action in state.legal_actions()}
        assert {*table.legal} == legal.keys()
        assert table.to_act.code == state.current_player()
        choice = habit if habit in legal and rng.random() < 0.8 else rng.choice([*legal])
        table.apply(choice)
        state.apply_action(legal[choice])
    assert table.is_over


@pytest.mark.parametrize(
    ("hands", "ours", "theirs"),
    [
        (8000, {}, {}),
        (
            1000,
            {"queen_breaks_hearts": False, "any_club": True, "jack_of_diamonds": True},
            {"qs_breaks_hearts": False, "can_lead_any_club": True, "jd_bonus": True},
        ),
        (
            1000,
            {"break_hearts": False, "points_on_first_trick": True, "no_tricks_bonus": True},
            {
                "must_break_hearts": False,
                "no_pts_on_first_trick": False,
                "avoid_all_tricks_bonus": True,
            },
        ),
    ],
)
def test_hearts(hands, ours, theirs):
    game, table = pyspiel.load_game("hearts", theirs), new_table("hearts", **ours)
    rng, moons = random.Random(1), 0
    for _ in range(hands):
        state = game.new_initial_state()
        steps = chance(state, rng)
        cards = rng.sample(range(52), 52)
        for card in cards:
            state.apply_action(card)
        deal = shuffle_of([[FRENCH[card] for card in cards[at::4]] for at in range(4)], 3, [])
        table.resume(deal, 0, 1, (1, 3, 2, 0).index(steps) + 1, (0, 0, 0, 0), ())
        play_together(state, table, FRENCH, rng)
        assert [26 + score for score in table.scores] == state.returns()
        moons += table.scores.count(-26) >= 2
    assert moons


@pytest.mark.parametrize(("hands", "stick", "alone"), [(7000, True, False), (3000, False, True)])
def test_euchre(hands, stick, alone):
    game = pyspiel.load_game("euchre", {"stick_the_dealer": stick, "allow_lone_defender": alone})
    table = new_table("euchre", stick_the_dealer=stick, defend_alone=alone)
    names = [*FRENCH[28:], "Pass", "Clubs", "Diamonds", "Hearts", "Spades", "Alone", "Pass"]
    rng, leads = random.Random(2), set()
    for number in range(hands):
        state = game.new_initial_state()
        dealer, cards = chance(state, rng), rng.sample(range(24), 24)
        for card in cards[:21]:
            state.apply_action(card)
        held = [[names[card] for card in cards[(at - dealer) % 4 : 20 : 4]] for at in range(4)]
        table.start(shuffle_of(held, dealer, [names[card] for card in cards[20:]]))
        play_together(state, table, names, rng, habit=("Pass", None)[number % 2])
        north, east = table.scores[:2]
        assert state.returns() == [north - east, east - north] * 2
        leads.add(abs(north - east))
    assert leads == {1, 2, 4} | (set() if stick else {0})


@pytest.mark.parametrize(("seats", "miss_costs"), [(3, False), (4, True)])
def test_oh_hell(seats, miss_costs):
    names = [suit + rank for rank in "23456789TJQKA" for suit in "CDSH"] + [*map(str, range(13))]
    rng = random.Random(3)
    for size in range(1, 13):
        options = {"players": seats, "num_tricks_fixed": size, "off_bid_penalty": miss_costs}
        game = pyspiel.load_game("oh_hell", options)
        table = new_table(OH_HELL, seats=seats, cards=size, miss_costs=miss_costs)
        for _ in range(417):
            state = game.new_initial_state()
            chance(state, rng)
            dealer, cards, dealt = chance(state, rng), rng.sample(range(52), 52), seats * size
            for card in cards[: dealt + 1]:
                state.apply_action(card)
            held = [[names[card] for card in cards[at:dealt:seats]] for at in range(seats)]
            table.start(shuffle_of(held, dealer, [names[card] for card in cards[dealt:]]))
            play_together(state, table, names, rng)
            assert [*table.scores] == state.returns()
