"""What bridge's seats see, and its IMP scale."""

import random

import pytest

from support.tables import FRENCH_PACK, SEATS, act, boards, new_table, table_with
from trickwise.core.errors import UsageError
from trickwise.robots import Contract, Vulnerability, imps

LAW_78 = """0-10 20-40 50-80 90-120 130-160 170-210 220-260 270-310 320-360 370-420 430-490 500-590
    600-740 750-890 900-1090 1100-1290 1300-1490 1500-1740 1750-1990 2000-2240 2250-2490 2500-2990
    3000-3490 3500-3990 4000-15200"""


def south_declares():
    return table_with("bridge", "1H Pass 4H Pass Pass Pass", dealer="S", W="SK", N="SA S2")


def test_imps_follow_law_78_at_both_ends_of_every_band():
    for expected, band in enumerate(LAW_78.split()):
        for difference in map(int, band.split("-")):
            assert (imps(difference), imps(-difference)) == (expected, -expected)
    assert (imps(10**30), imps(-(10**30))) == (24, -24)


@pytest.mark.parametrize("tricks", [-1, 14, "9", None])
def test_an_impossible_number_of_tricks_has_no_score(tricks):
    with pytest.raises(UsageError, match="0 to 13"):
        Contract("3NT").score(tricks, vulnerable=False)


def test_a_view_follows_the_auction():
    table = table_with("bridge", dealer="E")
    view = table.view()
    assert (view.auction, view.contract, view.declarer, view.last_bid) == ((), None, None, None)
    view = act(table, "1H 1S 2H X XX").view()
    assert (view.seat, view.partner, view.dealer) == ("S", "N", "E")
    assert (view.contract, view.declarer, view.last_bid) == ("2HXX", "E", "2H")
    assert (view.calls_by("E"), view.calls_by("N")) == (("1H", "XX"), ("X",))


@pytest.mark.parametrize(
    ("text", "seats"), [("None", ""), ("NS", "NS"), ("EW", "EW"), ("All", "NESW")]
)
def test_each_seat_knows_whether_it_is_vulnerable(text, seats):
    table = new_table("bridge")
    table.start(table.deal, Vulnerability(text).code)
    assert "".join(seat for seat in SEATS if table.view(seat).is_vulnerable) == seats
    assert "".join(seat for seat in SEATS if seat in table.view().vulnerability) == seats


def test_dummy_is_hidden_until_the_opening_lead():
    table = south_declares()
    for seat in SEATS:
        view = table.view(seat)
        assert (view.dummy, view.partner_hand) == (None, None)
        assert view.unseen == FRENCH_PACK - table.deal[seat]
    table.apply("SK")
    assert all(table.view(seat).dummy == table.deal["N"] for seat in SEATS)


def test_declarer_plays_for_dummy_seeing_both_hands():
    table = act(south_declares(), "SK")
    view = table.view()
    assert (table.to_act, view.seat, view.is_dummy, view.is_declaring) == ("S", "N", True, True)
    assert (view.hand, view.partner_hand) == (table.deal["N"], table.deal["S"])
    assert (view.legal, view.trump_suit) == (table.deal["N"].spades, "H")


def test_only_declarer_ever_sees_a_partners_hand():
    rng, table = random.Random(2), new_table("bridge")
    for _ in boards(table, 12):
        declarer = act(table, "1NT Pass Pass Pass").view().declarer
        for _ in range(51):
            table.apply(rng.choice(table.legal))
            left = {seat: table.deal[seat] - table.view().played for seat in SEATS}
            for seat in SEATS:
                view = table.view(seat)
                assert view.dummy == left[declarer.opposite]
                assert (view.partner_hand is not None) == (seat is declarer)
                assert view.unseen == FRENCH_PACK - view.played - left[seat] - view.dummy


def test_a_trick_tells_who_is_winning_and_what_would_beat_it():
    table = south_declares()
    assert table.view().trick.is_empty
    assert table.view().trick.winner is None
    trick = act(table, "SK S2").view().trick
    assert (trick.leader, trick.lead, trick.winner, trick.winning_card) == ("W", "SK", "W", "SK")
    assert trick.plays == (("W", "SK"), ("N", "S2"))
    assert trick.beaten_by == FRENCH_PACK.hearts | "SA"
