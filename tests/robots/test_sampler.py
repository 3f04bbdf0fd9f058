"""Sampled worlds fit the view, and nothing but the view."""

import random
from collections import Counter
from itertools import combinations

import pytest
from scipy.stats import chisquare

from support.tables import SEATS, act, new_table, play_spades_hand, table_with
from trickwise.core.errors import IllegalActionError
from trickwise.robots import Deal, sample_worlds

SETTINGS = [
    ("bridge", {}),
    ("spades", {}),
    ("spades", {"pass_after_nil": True, "blind_nil_gap": 0, "lowest_club": True}),
    ("spades", {"jokers": True, "blind_nil_gap": 0, "cards_passed": 1, "break_spades": False}),
    ("schafkopf", {}),
    ("schafkopf", {"all_pass": "ramsch", "scoring": "points"}),
]


def wild_action(table, rng):
    """Any legal action, but with enough passes, nils and Sauspiele to reach their rules."""
    for wanted, chance in ("Pass", 0.6), ("Nil", 0.3), ("Sauspiel", 0.8):
        calls = [call for call in table.legal if call.startswith(wanted)]
        if calls and rng.random() < chance:
            return rng.choice(calls)
    return rng.choice(table.legal)


def replayed(table, deal, actions):
    twin = type(table)(table.rulebook)
    twin.start(deal, table.conditions)
    return act(twin, actions)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("game", "rules"), SETTINGS)
def test_every_world_replays_to_the_view_it_came_from(game, rules, weighted):
    table, rng = new_table(game, **rules), random.Random(1)
    for board in range(1, 41):
        table.start_board(board)
        while not table.is_over:
            seat = rng.choice([table.to_act, *SEATS])
            view = table.view(seat)
            [world] = sample_worlds(view, 1, rng, weighted)
            twin = replayed(table, world.deal, world.history)
            assert twin.view(seat) == world.view(seat) == view
            assert (world.to_act, world.view()) == (table.to_act, twin.view())
            table.apply(wild_action(table, rng))


def test_a_later_hand_of_spades_keeps_its_score_bags_and_dealer():
    table = new_table("spades", break_spades=False)
    play_spades_hand(table, dict(zip("NESW", (2, 6, 2, 6), strict=True)), (4, 3, 3, 3))
    table.start_board(1, 2)
    view = table.view()
    assert "Blind Nil" in view.legal
    worlds = sample_worlds(view, 400)
    assert all(world.view() == view for world in worlds)
    aces = Counter(seat for world in worlds for seat in SEATS if "SA" in world.hands[seat.code])
    assert min(aces[seat] for seat in SEATS) > 70  # Its own hand is hidden too.


def layouts(cards, sizes):
    if not sizes:
        yield ()
        return
    for hand in combinations(cards, sizes[0]):
        for rest in layouts([card for card in cards if card not in hand], sizes[1:]):
            yield hand, *rest


def enumerated(table):
    """Every set of hands that the rules let come to this view, found by replaying them all."""
    view, dealt = table.view(), table.deal.hands
    now = [hand - view.played for hand in dealt]
    others = [seat.code for seat in SEATS if seat != view.seat]
    hidden = [card for seat in others for card in now[seat]]
    actions = [action for _, _, action in table.moves]
    histories = [actions]
    for at, action in enumerate(actions[:4]):
        if action.startswith("Sauspiel"):  # Its suit may never have been told.
            histories += [[*actions[:at], f"Sauspiel {suit}", *actions[at + 1 :]] for suit in "EGS"]
    found = set()
    for layout in layouts(hidden, [len(now[seat]) for seat in others]):
        hands = list(now)
        for seat, cards in zip(others, layout, strict=True):
            hands[seat] = type(view.hand)(cards)
        deal = Deal([hands[at] | dealt[at] & view.played for at in range(4)], view.dealer)
        for history in histories:
            try:
                if replayed(table, deal, history).view() == view:
                    found.add(tuple(hands))
            except IllegalActionError:
                continue
    return found


def assert_uniform(table):
    exact = enumerated(table)
    worlds = sample_worlds(table.view(), 40 * len(exact), random.Random(2), weighted=False)
    counts = Counter(world.hands for world in worlds)
    assert counts.keys() == exact
    assert len(exact) == 1 or chisquare(list(counts.values())).pvalue > 1e-4
    return exact


@pytest.mark.parametrize(("game", "size"), [("bridge", 52), ("spades", 52), ("schafkopf", 32)])
def test_frequencies_in_endings_match_enumeration(game, size):
    table, rng, sizes = new_table(game), random.Random(3), set()
    for board in range(1, 31):
        table.start_board(board)
        left = rng.randint(7, 11)
        while not table.is_over and len(table.view().played) < size - left:
            table.apply(wild_action(table, rng))
        if not table.is_over:
            sizes.add(len(assert_uniform(table)))
    assert len(sizes) > 4
