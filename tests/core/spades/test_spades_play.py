"""Bidding, passing and play in Spades, under each option."""

from functools import partial

import pytest

from support.tables import FRENCH_PACK, JOKER_PACK, SEATS, act, new_table, table_with
from trickwise.core.errors import UsageError
from trickwise.robots import Hand, SpadesPassView

spades = partial(table_with, "spades")
BLIND = {"blind_nil_gap": 0}
PASSING = {"pass_after_nil": True}


def passers(table):
    """Pass cards until the play begins, and tell who passed each."""
    seats = ""
    while isinstance(table.view(), SpadesPassView):
        seats += table.to_act
        table.apply(table.legal[0])
    return seats


def test_bidding_and_play_start_left_of_the_dealer():
    table = spades("4 Nil", dealer="N")
    view = table.view()
    assert (view.seat, view.auction, view.bids) == ("W", ("4", "Nil"), (None, "4", "Nil", None))
    assert act(table, "2 3").to_act == "E"
    assert table.view().contracts == table.view().tricks_needed == (6, 3)


def test_a_side_may_not_bid_more_than_thirteen():
    assert len(spades("9").legal) == 14
    assert list(spades("9 13").legal) == ["Nil", "1", "2", "3", "4"]
    assert list(spades("9 13 4").legal) == ["Nil"]


def test_spades_may_be_led_only_once_broken():
    held = {"N": "A2.AK.AKQJT9876.", "E": "3.QJT9876..AKQJT", "S": "H2 D2", "W": "H3 D3"}
    table = spades("3 3 3 3", **held)
    assert table.legal == table.view().hand - "SA S2"
    act(table, "DA CA D2 D3")
    assert not table.view().spades_broken
    assert not table.legal.spades
    assert table.view().shown_out("E") == FRENCH_PACK.diamonds
    table = spades("3 3 3 3 DA S3 D2 D3 H6 H2 H3 HA", **held)
    assert table.view().spades_broken
    assert table.legal.spades == Hand("SA S2")


def test_a_hand_of_only_spades_may_lead_one():
    assert spades("3 3 3 3", N=FRENCH_PACK.spades).legal == FRENCH_PACK.spades


def test_without_the_breaking_rule_any_card_may_be_led():
    table = spades("3 3 3 3", N="SA", rules={"break_spades": False})
    assert table.legal == table.deal["N"]


def test_jokers_are_spades_ranking_big_little_ace():
    rules = {"jokers": True, "break_spades": False}
    table = spades("3 3 3 3 SA", N="SA", E="SL", S="SB", W="S2", rules=rules)
    assert table.view().unseen | table.view().hand | "SA" == JOKER_PACK
    assert table.view().trick.beaten_by == Hand("SL SB")
    assert act(table, "SL").view().trick.winner == "E"
    assert act(table, "SB S2").to_act == "S"


def test_jokers_wait_for_spades_to_be_broken():
    assert "SB" not in spades("3 3 3 3", N="SB", rules={"jokers": True}).legal


def test_a_deal_must_agree_with_the_rules_about_jokers():
    with pytest.raises(UsageError, match="jokers"):
        new_table("spades").start(new_table("spades", jokers=True).deal)


@pytest.mark.parametrize(("jokers", "club"), [(False, "C2"), (True, "C3")])
def test_the_lowest_club_must_be_led_by_its_holder(jokers, club):
    table = spades("3 3 3 3", S=club, rules={"lowest_club": True, "jokers": jokers})
    assert (table.to_act, list(table.legal)) == ("S", [club])
    assert act(table, club).legal == table.deal["W"].clubs


def test_the_lowest_club_is_found_after_passing():
    rules = PASSING | {"lowest_club": True, "cards_passed": 1}
    table = spades("3 Nil 3 3 C2 HA", E="C2", W="HA", rules=rules)
    assert (table.to_act, list(table.legal)) == ("W", ["C2"])


def test_a_hand_stays_hidden_while_blind_nil_is_on_offer():
    table = spades(rules=BLIND)
    assert list(table.legal) == ["Blind Nil", "Look"]
    assert not any(table.view(seat).hand for seat in SEATS)
    view = act(table, "Look").view()
    assert (view.seat, view.hand, view.auction) == ("N", table.deal["N"], ())
    assert "Blind Nil" not in view.legal
    act(table, "3 Blind_Nil")
    assert [len(table.view(seat).hand) for seat in SEATS] == [13, 13, 0, 0]


@pytest.mark.parametrize(
    ("rules", "bids", "order"),
    [
        ({}, "Nil 3 3 3", ""),
        (PASSING, "3 3 3 3", ""),
        (PASSING, "Nil 3 3 3", "NNSS"),
        (PASSING | {"cards_passed": 1}, "3 3 3 Nil", "WE"),
        (PASSING, "3 Nil Nil 3", "EEWWSSNN"),
        (PASSING, "Nil 3 3 Nil", "NNSSWWEE"),
        (PASSING, "Nil Nil Nil 3", "EEWW"),
        (BLIND, "Blind_Nil Look Nil Look 3 Look 3", "NNSS"),
        (BLIND, "Blind_Nil Look 3 Look Nil Look 3", ""),
        (BLIND | PASSING | {"pass_after_blind_nil": False}, "Blind Look Nil Look 3 Look 3", "EEWW"),
    ],
)
def test_cards_are_passed_in_the_order_that_nils_were_bid(rules, bids, order):
    table = spades(bids, rules=rules)
    assert passers(table) == order
    assert table.to_act == "N"
    assert [len(table.view(seat).hand) for seat in SEATS] == [13] * 4


def test_partner_sees_the_passed_cards_and_may_return_them():
    table = spades("Nil 3 3 3 SA", N="SA SK", S="C2", rules=PASSING)
    assert table.view().cards_to_pass == 1
    view = act(table, "SK").view()
    assert (view.received, view.legal) == (Hand("SA SK"), table.deal["S"] | "SA SK")
    view = act(table, "SK C2").view()
    assert (view.passed, view.received) == (Hand("SA SK"), Hand("SK C2"))
    assert view.hand == table.deal["N"] - "SA" | "C2"
    assert not table.view("E").passed | table.view("E").received
