"""Worlds that fit an auction, and the bidder that simulates in them."""

import pytest

import trickwise
from trickwise.robots import BridgeRobot, ConventionCard, Random, Seat, sample_worlds
from trickwise.robots.bridge.sayc.robot import SAYC


def tables_after(calls, ns, ew, count):
    table = trickwise.Table(seed="reading")
    table.seat("NS", ns)
    table.seat("EW", ew)
    for _ in range(count):
        table.start_board()
        while len(table.actions) < calls and "Pass" in table.legal:
            table.step()
        if "Pass" in table.legal:
            yield table


def is_reproduced(world, view, ns, ew):
    again = trickwise.Table()
    again.seat("NS", ns)
    again.seat("EW", ew)
    again.start_board(deal=world.deal, vulnerable=view.vulnerability)
    return all(again.step() == call for call in view.auction)


@pytest.mark.parametrize(("ns", "ew"), [("sayc", "sayc"), ("sayc", "bbs"), ("neural", "sayc")])
def test_known_bidders_would_make_the_very_calls_heard(ns, ew):
    fits = [
        is_reproduced(world, table.view(), ns, ew)
        for table in tables_after(7, ns, ew, 60)
        for world in sample_worlds(table.view(), 5)
    ]
    assert sum(fits) > 0.97 * len(fits) > 100


class Heard(BridgeRobot):
    def bid(self, view):
        return "Pass"


@pytest.mark.parametrize(
    ("card", "least", "most"),
    [
        (SAYC.convention_card, 1, 1),
        (ConventionCard("SAYC"), 0.5, 0.99),
        (ConventionCard("Acol"), 0.05, 0.5),
        (ConventionCard("Broken", tables="not a table"), 0.05, 0.5),
        (None, 0.05, 0.5),
    ],
)
def test_an_opponents_notrump_is_read_by_its_card(card, least, most):
    table, opponent = trickwise.Table(seed="reading"), Heard()
    opponent.convention_card = card
    table.seat("NS", opponent)
    table.start_board(dealer="N")
    table.step("1NT")
    hands = [world.hands[Seat.NORTH] for world in sample_worlds(table.view(), 400, Random(1))]
    assert least <= sum(15 <= hand.hcp <= 17 for hand in hands) / len(hands) <= most


def test_bidders_may_be_named_in_place_of_the_cards():
    table = trickwise.Table(seed="reading")
    table.start_board(dealer="N")
    table.step("2S")
    for bidders, is_weak in (("sayc", True), ("bbs", False)):
        worlds = sample_worlds(table.view(), 50, bidders=bidders)
        assert all((world.hands[0].hcp <= 10) == is_weak for world in worlds)


@pytest.mark.long_run
def test_simulating_gains_and_repeats():
    def match(opponent):
        options = {"rules": {"play": "estimated"}, "boards": 1500, "seed": "levels", "workers": 0}
        return trickwise.match("sayc,level=1", opponent, **options)

    assert match("sayc").low > 0
    assert match("twin=sayc,level=1").tied == 1500


def test_simulation_copes_with_any_auction_and_keeps_the_openings():
    wild, plain = "trickwise.robots.bridge.wild:Wild", SAYC()
    assert trickwise.match("sayc,level=1", wild, boards=200, seed="x", workers=0).faults == (0, 0)
    for table in tables_after(0, "sayc,level=3", "sayc,level=3", 100):
        assert plain.bid(table.view()) == table.step()


@pytest.mark.parametrize("level", [-1, 7, True, 1.0, "3"])
def test_levels_are_checked(level):
    with pytest.raises(ValueError, match="level must be from 0 to 6"):
        SAYC(level)


def test_a_strangers_notrump_that_is_passed_suggests_no_suit():
    table = trickwise.Table(seed="reading")
    table.start_board(dealer="N")
    for call in ("1NT", "Pass", "Pass"):
        table.step(call)
    hands = [world.hands[Seat.NORTH] for world in sample_worlds(table.view(), 400, Random(1))]
    lengths = [[len(suit) for suit in str(hand).split(".")] for hand in hands]
    assert all(sum(suit) / 400 < 3.8 for suit in zip(*lengths, strict=True))


def test_a_world_is_played_out_by_its_own_convention_cards():
    robot, (table, *_) = "sayc,level=1+heuristic", tables_after(0, "sayc", "sayc", 1)
    worlds = sample_worlds(table.view(), 30, Random(1))
    scores = []
    for other in ("bbs", "sayc"):
        trickwise.ask(robot, next(tables_after(0, other, other, 1)).view())
        scores.append([world.copy().play_out(robot) for world in worlds])
    assert scores[0] == scores[1]
