"""Sampling and search, which come from a game's rules alone."""

import random
from collections import Counter

import pytest

import trickwise
from support.games import VARIANTS, write_game
from support.tables import act, new_table
from trickwise.core.python_games.shuffle import Shuffle
from trickwise.robots import sample_worlds

# Suit must be followed while cards are still drawn, and by a function's rule.
DRAWING = """
    table.deal(6)
    leader, follow = table.dealer, lambda cards, trick: (
        trick.lead and cards.suit(trick.lead.suit) or cards)
    while table.cards(leader):
        leader = (yield table.play_trick(leader, follow=False, legal=follow)).winner
        if table.cards("stock"):
            table.deal(1)
    return table.tricks_won
"""


@pytest.mark.parametrize("name", [*VARIANTS, "drawing"])
def test_a_world_shows_the_seat_the_same_and_can_be_dealt_and_played_again(name):
    drawing = write_game(DRAWING, "seats = 2\npack = Pack('CDHS', '9TJQKA')"), {}
    game, rules = VARIANTS.get(name, drawing)
    table, twin, rng, others = (
        new_table(game, **rules),
        new_table(game, **rules),
        random.Random(1),
        0,
    )
    for board in range(1, 13):
        table.start_board(board)
        while not table.is_over:
            view = table.view(rng.choice([table.to_act, *table.view().seats]))
            for world in sample_worlds(view, 2):
                twin.start(world.deal)
                assert act(twin, world.actions).view(view.seat) == view == world.view(view.seat)
                others += world.hands != table.hands
                assert len(world.play_out()) == len(view.seats)
            table.apply(rng.choice(table.legal))
    assert others > 150


def test_worlds_are_as_likely_as_the_deals_that_fit():
    hand = "table.deal(2)\nyield table.play_tricks('N')\nreturn table.tricks_won"
    table = new_table(write_game(hand, "seats = 3\npack = Pack('HS', 'JQKA')"))
    table.start(Shuffle("HA SA SJ SQ HJ HQ HK SK", "S"))
    view = act(table, "HA SJ HJ").view("N")  # East has no heart, so it holds SQ or SK.
    counts = Counter(tuple(str(each) for each in w.hands) for w in sample_worlds(view, 6000))
    assert len(counts) == 2 * 3
    assert all(900 < count < 1100 for count in counts.values())


def test_a_card_drawn_after_a_void_is_any_card():
    hand = "table.deal(3)\nyield table.play_trick('N')\ntable.deal(1)\nyield table.play_tricks('N')"
    table = new_table(write_game(hand, "seats = 2\npack = Pack('HS', '789TJQKA')"))
    table.start(Shuffle("HA HK SA S7 S8 S9 HQ HJ HT H9 H8 H7 ST SJ SQ SK", "E"))
    worlds = sample_worlds(act(table, "HA S7").view("N"), 4000)
    # East kept two of six unseen spades, and drew one of five hearts and four spades.
    assert sum(bool(world.hands[1].hearts) for world in worlds) / 4000 == pytest.approx(
        5 / 9, abs=0.03
    )


@pytest.mark.parametrize("name", VARIANTS)
def test_ismcts_clearly_beats_random(name):
    game, rules = VARIANTS[name]
    options = {"rules": rules | {"hand_limit": 1}, "seed": "s", "workers": 0}
    result = trickwise.match(
        "ismcts", "random", game=game, boards=12 if name == "hearts" else 40, **options
    )
    assert result.winner == "ismcts"
    assert result.low > result.mean / 3
