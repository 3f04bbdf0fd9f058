"""Schafkopf's bidding, its trumps and the called ace."""

from functools import partial

import pytest

from support.tables import GERMAN_PACK, SEATS, act, table_with
from trickwise.robots import GermanHand

schafkopf = partial(table_with, "schafkopf")
SOLOS = ["Solo S", "Solo H", "Solo G", "Solo E"]
SOLO_TOUTS = [f"{solo} Tout" for solo in SOLOS]
HIGH_TRUMPS = "EO GO HO SO EU GU HU SU"


def games_open_to(hand, after=""):
    seat = SEATS[len(after.split())]
    return list(schafkopf(after, **{"N": "G7", seat: hand}).legal)[1:]


def test_a_caller_lacks_the_ace_and_holds_a_plain_card_of_its_suit():
    games = games_open_to("EA E7 G7 SO SU H7 H8 H9")
    assert games == ["Sauspiel G", "Wenz", *SOLOS, "Wenz Tout", *SOLO_TOUTS]


@pytest.mark.parametrize(
    ("call", "higher"),
    [
        ("Wenz", [*SOLOS, "Wenz Tout", *SOLO_TOUTS]),
        ("Solo_S", ["Wenz Tout", *SOLO_TOUTS]),
        ("Wenz_Tout", SOLO_TOUTS),
        ("Solo_S_Tout", []),
    ],
)
def test_only_a_strictly_higher_game_may_be_named(call, higher):
    assert games_open_to("E7 S7", after=call) == higher


def test_one_sauspiel_does_not_outbid_another():
    table = schafkopf("Sauspiel_G", N="G7", E="E7 S7", S="GA EA SA")
    assert table.legal[1] == "Wenz"


def test_only_the_winners_suit_is_told_and_only_at_the_end():
    table = schafkopf("Sauspiel_G Solo_E Solo_H_Tout", N="G7", S="GA")
    assert table.view().auction == ("Sauspiel", "Solo", "Solo Tout")
    assert table.view().contract.suit is None
    view = act(table, "Pass").view()
    assert view.auction == ("Sauspiel", "Solo", "Solo H Tout", "Pass")
    assert (view.contract, view.declarer, view.seat) == ("Solo H Tout", "S", "N")
    assert view.called_ace is None


def test_forehand_bids_and_leads_first_whoever_deals():
    table = schafkopf(dealer="E")
    assert table.to_act == "S"
    view = act(table, "Pass Solo_G Pass Pass").view()
    assert (view.seat, view.declarer, view.contract) == ("S", "W", "Solo G")


@pytest.mark.parametrize(
    ("call", "trumps", "plain"),
    [
        ("Sauspiel_G", f"{HIGH_TRUMPS} HA HT HK H9 H8 H7", "SA ST SK S9 S8 S7"),
        ("Solo_E", f"{HIGH_TRUMPS} EA ET EK E9 E8 E7", "HA HT HK H9 H8 H7"),
        ("Solo_S_Tout", f"{HIGH_TRUMPS} SA ST SK S9 S8 S7", "GA GT GK G9 G8 G7"),
        ("Wenz", "EU GU HU SU", "HA HT HK HO H9 H8 H7"),
    ],
)
def test_each_game_ranks_the_cards_its_own_way(call, trumps, plain):
    ranked = trumps.split() + plain.split()
    callable_suit = {"E": "G8", "W": "GA"} if "Sauspiel" in call else {}
    for place, card in enumerate(ranked):
        view = schafkopf(f"Pass {call} Pass Pass {card}", N=card, **callable_suit).view()
        assert view.trumps == GermanHand(trumps)
        assert view.trick.beaten_by == GermanHand(ranked[:place])
        assert sorted(ranked, key=view.strength, reverse=True) == ranked


def test_an_ober_does_not_follow_its_printed_suit():
    east = "EO E7 G7 G8 G9 S7 S8 S9"
    assert list(schafkopf("Solo_H Pass Pass Pass EA", N="EA", E=east).legal) == ["E7"]
    assert list(schafkopf("Solo_H Pass Pass Pass H7", N="H7", E=east).legal) == ["EO"]


def called(holder, plays=""):
    """South calls the Gras ace, which North holds among `holder`."""
    others = {"E": "E9 H9", "S": "GK E8 H8", "W": "EA G9 SA EO"}
    return schafkopf(f"Pass Pass Sauspiel_G Pass {plays}", N=holder, **others)


THREE = "GA G8 G7 E7 H7 HK HT HA"
FOUR = "GA GT G8 G7 E7 H7 HK HT"


def test_the_holder_may_lead_the_called_ace_but_nothing_below_it():
    assert called(THREE).legal == GermanHand(THREE) - "G8 G7"


def test_an_ober_does_not_count_towards_running_away():
    assert "G7" not in called("GA GO G8 G7 E7 H7 HK HT").legal


@pytest.mark.parametrize("holder", [THREE, FOUR])
def test_the_ace_must_be_played_when_it_is_searched_for(holder):
    assert list(called(holder, "E7 E9 E8 EA G9").legal) == ["GA"]


def test_the_called_ace_may_not_be_discarded():
    assert called(THREE, "E7 E9 E8 EA SA").legal == GermanHand(THREE) - "E7 GA"


def test_the_called_ace_falls_in_the_last_trick_if_never_searched_for():
    table = schafkopf(
        "Sauspiel_G Pass Pass Pass", N="EO GO HO SO EU GU HU G7", E="GA G8 S7 S8 S9 E7 E8 E9"
    )
    for _ in range(7 * 4 + 1):
        assert "GA" not in table.legal
        table.apply(table.legal.highest())
    assert list(table.legal) == ["GA"]


RUNNING = {
    "N": FOUR,
    "E": "E8 E9 S7 S8 S9 H8 H9 SU",
    "S": "G9 EK ET SK HU GU EU SO",
    "W": "GK EA SA ST HA HO GO EO",
}


def running(plays):
    return schafkopf(f"Pass Pass Sauspiel_G Pass {plays}", **RUNNING)


def test_running_away_from_four_cards_frees_the_ace():
    assert running("").legal == GermanHand(FOUR)
    assert "GA" in running("G7 S7 G9 GK SA").legal
    assert running("G7 S7 G9 GK SA").view().suspects == ("N",)


def test_after_running_away_a_search_need_not_be_answered_with_the_ace():
    held = RUNNING | {"S": "G9 GK ET SK HU GU EU SO", "W": "EK EA SA ST HA HO GO EO"}
    table = schafkopf("Pass Pass Sauspiel_G Pass G7 S7 GK EK G9 ST", **held)
    assert table.legal == GermanHand("GA GT G8")


def test_a_holder_who_has_discarded_down_to_three_cannot_run_away():
    table = running("E7 E8 EK EA SA G7 S7 SK ST HT S8 ET")
    assert (table.to_act, table.legal.suit("G")) == ("N", GermanHand("GA"))


def test_only_the_holder_knows_the_partnerships_at_first():
    table = running("")
    assert [table.view(seat).partner for seat in SEATS] == ["S", None, None, None]
    assert [table.view(seat).is_declaring for seat in SEATS] == [True, False, True, False]
    assert (table.view("S").suspects, table.view("E").suspects) == (("N", "E", "W"), ("N", "W"))


@pytest.mark.parametrize("plays", ["GA", "G7 S7 G9 GK"])
def test_playing_the_ace_or_running_away_shows_everyone_the_partnerships(plays):
    table = running(plays)
    assert [table.view(seat).partner for seat in SEATS] == ["S", "W", "N", "E"]


def test_the_defenders_of_a_solo_are_allies_and_a_ramsch_has_none():
    solo = schafkopf("Pass Wenz Pass Pass")
    assert (solo.view("N").allies, solo.view("E").allies) == (("S", "W"), ())
    ramsch = schafkopf("Pass Pass Pass Pass", rules={"all_pass": "ramsch"}).view()
    assert (ramsch.contract, ramsch.declarer, ramsch.allies) == ("Ramsch", None, ())
    assert ramsch.trumps == GERMAN_PACK.suit("H") | HIGH_TRUMPS
