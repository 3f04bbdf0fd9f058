"""The Beginner Bidding System, rule by rule, and the passive robot."""

from collections import Counter

import pytest

from support.tables import FRENCH_PACK, act, boards, new_table, play_hand, table_with
from trickwise.robots import BridgeRobot, Hand
from trickwise.robots.bridge.bbs import BBS

GAMES = {"3NT", "4H", "4S", "5C", "5D"}


def call_with(hand, auction=""):
    assert len(Hand(hand)) == 13
    seat = "NESW"[len(auction.split()) % 4]
    return BBS().bid(table_with("bridge", auction, dealer="N", **{seat: hand}).view())


@pytest.mark.parametrize(
    ("hand", "call"),
    [
        ("AK.AQ2.KJ32.AQ32", "3NT"),  # 23 HCP, with AK, AQx and two honours in four.
        ("AK.AQ2.QJ432.AK2", "3NT"),
        ("AQ2.AQ2.J5432.AK", "2NT"),  # Well stopped, but 21.
        ("AK.AQ2.QJ32.AQ32", "2NT"),  # 22.
        ("AQ.AK2.KJ32.AQ32", "2NT"),  # AQ alone is not well stopped.
        ("AK.AJ2.KQ32.AQ32", "2NT"),  # Nor is AJx.
        ("AK.AKQ.A432.AQ32", "2NT"),  # Nor one honour in four.
        ("AK.AKQ.J5432.AKQ", "3NT"),  # One in five is.
        ("AK.AKQ.T5432.AKQ", "2NT"),
        ("AKQJ432.AK.A2.J2", "4S"),  # 25 total.
        ("AK.AKQJ432.A2.J2", "4H"),
        ("AKQJ432.AK.A2.32", "3S"),  # 24.
        ("AKQJ32.AKQ.A2.A2", "3S"),  # Only six.
        ("A2.A.AKQJ5432.AJ", "5D"),  # 27 total.
        ("A2.A.AJ.AKQJ5432", "5C"),
        ("A2.A.AKQJ5432.A2", "3D"),  # 26.
        ("AK.AK.AKQJ432.A2", "3D"),  # Only seven.
        ("AK32.AK2.A32.J32", "2NT"),  # 19 HCP.
        ("AK32.AK2.A32.432", "1NT"),  # 18.
        ("AK432.AK2.32.432", "1NT"),  # 14, though with five spades.
        ("AK432.AQ2.32.432", "1S"),  # 13.
        ("AK432.AK32.K32.2", "3S"),  # 19 total.
        ("AK432.AK32.Q32.2", "2S"),  # 18.
        ("AK32.AK432.432.2", "2H"),  # 16.
        ("AK32.AQ432.432.2", "1H"),  # 15.
        ("AK32.A432.2.5432", "1C"),  # 13.
        ("AK32.K432.2.5432", "Pass"),  # 12.
        ("2.K5432.AK5432.2", "1H"),  # A major before a longer minor.
        ("K5432.AK432.32.2", "1S"),
        ("K5432.AK5432.2.2", "1H"),
        ("2.32.AK432.K5432", "1C"),
        ("2.AK2.AK432.5432", "2D"),
        ("AK32.AK32.AK32.2", "1D"),  # No five-card suit, whatever the strength.
        ("AK32.AQ2.432.432", "1C"),
    ],
)
def test_openings(hand, call):
    assert call_with(hand) == call


@pytest.mark.parametrize(
    ("opening", "hand", "call"),
    [
        *((game, "AKQ2.AK2.AK2.432", "Pass") for game in sorted(GAMES)),
        ("1NT", "AK32.K32.432.432", "3NT"),  # 14 + 10.
        ("1NT", "AK432.Q32.5432.2", "Pass"),
        ("1NT", "AK5432.K32.32.32", "3NT"),
        ("1NT", "765432.432.32.32", "3S"),
        ("1NT", "2.765432.765432.", "3H"),
        ("1NT", "765432.765432.2.", "3H"),
        ("1NT", "32.32.Q65432.432", "3D"),
        ("2NT", "A432.J32.432.432", "3NT"),  # 19 + 5.
        ("2NT", "A432.432.432.432", "Pass"),
        ("2NT", "32.32.432.A65432", "3C"),
        ("1S", "A32.AJ432.5432.2", "4S"),  # 13 + 11 total.
        ("1S", "A32.A5432.5432.2", "Pass"),
        ("1S", "A2.AK32.5432.432", "3NT"),  # 13 + 11 HCP.
        ("1S", "A2.AQ32.5432.432", "Pass"),
        ("2H", "A432.A32.432.432", "4H"),  # 16 + 8.
        ("2H", "A432.K32.432.432", "Pass"),
        ("3H", "A432.J32.432.432", "4H"),  # 19 + 5.
        ("3H", "A432.432.432.432", "Pass"),
        ("1C", "AJ432.A32.5432.2", "3S"),
        ("1C", "A5432.A32.5432.2", "Pass"),
        ("1D", "A5432.A5432.32.2", "3H"),
        ("1D", "AK32.A32.432.432", "3NT"),
        ("1D", "AQ32.A32.65432.2", "Pass"),
        ("2C", "A432.A32.432.432", "3NT"),
        ("3D", "A5432.432.432.32", "3S"),
    ],
)
def test_responses(opening, hand, call):
    assert call_with(hand, f"{opening} Pass") == call


@pytest.mark.parametrize(
    ("opening", "response", "hand", "call"),
    [
        ("1NT", "3S", "A2.AK32.KQ32.432", "4S"),
        ("2NT", "3H", "AK32.A2.KQ32.A32", "4H"),
        ("1NT", "3S", "A.AK32.KQ32.5432", "Pass"),
        ("1NT", "3C", "A2.AK32.KQ32.432", "3NT"),
        ("1NT", "3C", "A32.AK32.KQ32.32", "Pass"),
        ("1D", "3S", "A32.A32.KQ432.32", "4S"),
        ("1D", "3S", "A2.A32.KQ432.432", "3NT"),
        ("1D", "3NT", "A32.A32.KQ432.32", "Pass"),
        ("1H", "3S", "A32.KQ432.A32.32", "Pass"),
        ("1H", "4H", "AK2.AKQ32.AK2.A2", "Pass"),
    ],
)
def test_rebids(opening, response, hand, call):
    assert call_with(hand, f"{opening} Pass {response} Pass") == call


@pytest.mark.parametrize(
    ("auction", "call"),
    [
        ("Pass Pass Pass", "1S"),
        ("1H", "1S"),
        ("1NT", "Pass"),
        ("Pass 1C Pass 1D", "1S"),
        ("1C 1H 2C", "4H"),
        ("1H X", "4H"),
        ("1H 4S", "Pass"),
        ("1H Pass Pass 2C", "Pass"),
        ("1C Pass 3H Pass 3NT Pass", "Pass"),
    ],
)
def test_it_ignores_the_opponents_and_passes_when_its_bid_is_insufficient(auction, call):
    assert call_with("AK432.AQ2.32.432", auction) == call


def test_it_never_doubles_or_bids_beyond_game():
    table, robot, calls = new_table("bridge"), BBS(), set()
    for _ in boards(table, 5000):
        while "Pass" in table.legal:
            table.apply(robot.bid(table.view()))
        calls.update(table.view().auction)
    partscores = {f"{level}{strain}" for level in (1, 2, 3) for strain in (*"CDHS", "NT")}
    assert partscores | {"Pass", "4H", "4S"} <= calls <= partscores | GAMES | {"Pass"}


def test_the_passive_robot_always_passes():
    table = new_table("bridge")
    for _ in boards(table, 50):
        assert play_hand(table, [BridgeRobot()] * 4).view().auction == ("Pass",) * 4


def test_the_passive_robot_plays_any_legal_card_equally_often():
    table = table_with("bridge", "1C Pass Pass Pass", dealer="W", N="SA", E="SK SQ SJ")
    view = act(table, "SA").view()
    chosen = Counter(BridgeRobot().play(view) for _ in range(1000 * len(view.legal)))
    assert set(chosen) == set(view.hand & FRENCH_PACK.spades)
    assert all(880 < times < 1120 for times in chosen.values())
