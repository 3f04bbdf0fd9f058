"""Sampled worlds fit the view, and nothing but the view."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import pytest
from scipy.stats import chisquare

from support.tables import FRENCH_PACK, SEATS, act, boards, new_table, play_spades_hand, table_with
from trickwise.core.errors import IllegalActionError
from trickwise.robots import BridgeRobot, ConventionCard, Deal, Hand, Suit, sample_worlds
from trickwise.robots.bridge.sayc.robot import SAYC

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
            [world] = sample_worlds(view, 1, rng, weighted=weighted)
            twin = replayed(table, world.deal, world.actions)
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


def test_an_ace_that_ran_away_took_its_suit_along():
    table = table_with(
        "schafkopf",
        "Pass Sauspiel_G Pass Pass G7 GT S7 S8",
        N="GA GK G9 G7 H7 H8 E7 E8",
        E="GT G8 EO GO HO SO EU GU",
        S="S7 S9 SK ST SA E9 EK ET",
    )
    for weighted in False, True:
        worlds = sample_worlds(table.view("S"), 200, weighted=weighted)
        assert all("GA" in world.hands[0] for world in worlds)
        suits = {len(world.hands[0] & "GK G9 G8") for world in worlds}
        assert suits == {2, 3}


def test_a_low_lead_of_the_called_suit_is_from_four_or_without_the_ace():
    table = table_with("schafkopf", "Pass Sauspiel_G Pass Pass G7", N="G7", E="GT", S="GA")
    hands = [world.hands[0] for world in sample_worlds(table.view(), 3000, weighted=False)]
    with_ace = [hand for hand in hands if "GA" in hand]
    assert 0 < len(with_ace) < 600
    assert all(len(hand & "GK G9 G8") >= 2 for hand in with_ace)


def test_an_early_spade_lead_shows_a_hand_of_spades():
    table = table_with("spades", "3 3 3 3 S2", N="AKQJT98765432...")
    assert {world.hands[0] for world in sample_worlds(table.view(), 20)} == {
        Hand("AKQJT9876543...")
    }


def test_an_unannounced_sie_is_known():
    table = table_with("schafkopf", "Sie", N="EO GO HO SO EU GU HU SU")
    assert {world.hands[0] for world in sample_worlds(table.view(), 20)} == {table.deal["N"]}


def share(view, seat, is_so, **options):
    worlds = sample_worlds(view, 500, random.Random(4), **options)
    return sum(is_so(world.deal[seat]) for world in worlds) / 500


@pytest.mark.parametrize(
    ("game", "calls", "is_so"),
    [
        ("spades", "Nil", lambda hand: not hand & "SA SK" and len(hand.spades) <= 3),
        ("spades", "7", lambda hand: len(hand.spades) >= 5),
        ("spades", "1", lambda hand: len(hand & "SA SK HA DA CA") <= 1 and hand.hcp < 10),
        ("schafkopf", "Solo_E", lambda hand: sum(card[1] in "OU" for card in hand) >= 3),
        ("bridge", "Pass 1NT", lambda hand: 15 <= hand.hcp <= 17 and min(hand.shape) >= 2),
        ("bridge", "Pass 2H", lambda hand: hand.hcp <= 11 and len(hand.hearts) >= 6),
    ],
)
def test_bids_shape_the_sample(game, calls, is_so):
    table = new_table(game)
    table.start(Deal(table.deal.hands, "W"))
    view = act(table, calls).view()
    assert share(view, "N", is_so, bidders="sayc" if game == "bridge" else None) > 0.8
    assert share(view, "N", is_so, weighted=False) < 0.7


def test_weighted_frequencies_match_enumeration():
    """Only North has called, so each deal's weight is that of North's points and lengths."""
    table = new_table("bridge")
    table.start(Deal(table.deal.hands, "N"))
    view = act(table, "1NT").view()
    shown = SAYC()._shown(["1NT"])["N"]

    def doubt(value, low, high, first, more):
        miss = max(low - value, value - high)
        return first * more ** (miss - 1) if miss > 0 else 1

    # Count North's possible hands by points, a suit at a time.
    by_size = {0: Counter({0: 1.0})}
    for suit in Suit:
        cards = (FRENCH_PACK - view.hand).suit(suit)
        holdings = Counter(
            (size, Hand(held).hcp) for size in range(14) for held in combinations(cards, size)
        )
        grown = defaultdict(Counter)
        for (size, points), ways in holdings.items():
            ways *= doubt(size, *shown.lengths.get(suit, (0, 13)), 0.02, 0.15)
            for before, weights in by_size.items():
                for held, weight in weights.items():
                    grown[before + size][held + points] += weight * ways
        by_size = grown
    exact = Counter()
    for points, weight in by_size[13].items():
        exact[min(18, max(14, points))] += weight * doubt(points, *shown.hcp, 0.05, 0.3)

    class Stranger(BridgeRobot):
        convention_card = ConventionCard("SAYC")

    worlds = sample_worlds(view, 4000, bidders=Stranger())
    seen = Counter(min(18, max(14, world.hands[0].hcp)) for world in worlds)
    expected = [4000 * exact[points] / exact.total() for points in range(14, 19)]
    assert chisquare([seen[points] for points in range(14, 19)], expected).pvalue > 1e-4


def test_weighted_endings_are_consistent_and_varied():
    table, rng = new_table("spades"), random.Random(5)
    for _ in boards(table, 20):
        while len(table.view().played) < 45:
            table.apply(wild_action(table, rng))
        exact = enumerated(table)
        counts = Counter(world.hands for world in sample_worlds(table.view(), 300, rng))
        assert counts.keys() <= exact
        assert len(counts) > 1 or len(exact) <= 3


def test_bidding_that_no_deal_fits_still_gives_varied_worlds():
    table = table_with("bridge", "2C 2NT 3NT", dealer="N", W="AKQJ.AKQ.AKQ.AKQ")
    assert len({world.hands for world in sample_worlds(table.view(), 100)}) == 100
    table = table_with("spades", "Nil Nil Nil", W="5432.432.432.432")
    assert len({world.hands for world in sample_worlds(table.view(), 100)}) == 100
