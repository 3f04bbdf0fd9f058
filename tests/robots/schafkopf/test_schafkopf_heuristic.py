"""The Schafkopf heuristic: its counting bidder and its card play."""

from collections import Counter

import pytest

from support.tables import act, ask, boards, new_table, play_hand, table_with
from trickwise.robots import SchafkopfRobot
from trickwise.robots.schafkopf.heuristic import Heuristic


def choice(actions="", rules=None, **held):
    return ask(Heuristic(), table_with("schafkopf", actions, rules=rules, **held))


def sauspiel_count(hand):
    high, aces = len(hand.rank("O") | hand.rank("U")), len(hand.rank("A"))
    plain = hand - hand.rank("O") - hand.rank("U")
    count = trumps = high + len(plain.suit("H"))
    count += count == 5 and high >= 4
    count += aces >= 2
    count += count == 5 and aces >= 1 and "HA" not in hand
    count -= high < 2
    count += count == 5 and bool(hand.rank("O")) and not all(map(plain.suit, "EGS"))
    return count - (count > 5 and trumps < 5)


def wenz_count(hand):
    runs = sum(
        any(hand >= [suit + rank for rank in run] for suit in "EGHS") for run in ("AT", "ATK")
    )
    return len(hand.rank("U") | hand.rank("A")) + runs - ("EU" not in hand)


def solo_count(hand, suit):
    high = hand.rank("O") | hand.rank("U")
    trumps = len(high | hand.suit(suit))
    flaws = (len(high) < 3, not hand.rank("O"), "EO" not in hand and trumps < 7)
    return trumps + (len(hand.rank("A")) >= 2) - sum(flaws)


def test_it_names_the_highest_game_that_its_counts_allow():
    table, robot = new_table("schafkopf"), Heuristic()
    for _ in boards(table, 20_000):
        view = table.view()
        call, hand = robot.bid(view), view.hand
        if (best := max(solo_count(hand, suit) for suit in "EGHS")) >= 7:
            assert (call.game, solo_count(hand, call.suit)) == ("Solo", best)
        elif wenz_count(hand) >= 6:
            assert call == "Wenz"
        else:
            may_call = view.legal[1].game == "Sauspiel"
            assert call.game == ("Sauspiel" if may_call and sauspiel_count(hand) >= 6 else "Pass")


def test_its_games_come_in_the_published_shares():
    table, robot, games = new_table("schafkopf"), Heuristic(), Counter()
    for _ in boards(table, 10_000):
        for _ in range(4):
            table.apply(robot.bid(table.view()))
        games[getattr(table.view().contract, "game", "Pass")] += 0.01
    assert games == pytest.approx({"Pass": 37, "Sauspiel": 50, "Solo": 12, "Wenz": 1}, abs=2)
    assert games["Wenz"] > 0.4


@pytest.mark.parametrize(
    ("hand", "call"),
    [
        ("GO HO SU H9 H8 E7 S8 G7", "Pass"),
        ("GO HO SU H9 H8 H7 E7 G7", "Sauspiel E"),
        ("GO HO SU H9 H8 H7 G7 S7", "Sauspiel G"),
        ("GO HO SU H9 H8 H7 E7 ST", "Sauspiel S"),
        ("GO HO SU GU H8 E7 ET S7", "Sauspiel S"),
        ("EO GO EU GU SA G9 G8 G7", "Solo G"),
        ("EO GO HO SO EU GU HU SU", "Sie"),
    ],
)
def test_it_names_its_longest_solo_and_calls_a_short_suit_then_one_with_the_ten(hand, call):
    assert choice(N=hand) == call


def test_it_passes_when_its_game_is_outbid():
    assert choice("Wenz", E="GO HO SU H9 H8 H7 E7 G7") == "Pass"


HANDS = {
    "N": "GA G8 E7 ET S7 SK HU H9",
    "E": "G7 GT E8 EK SA S8 H7 SU",
    "S": "G9 EO GO EU HA H8 S9 E9",
    "W": "GK EA ST HO SO GU HT HK",
}
SAUSPIEL = "Pass Pass Sauspiel_G Pass"


def turned(order):
    """The same hands in other seats: `order` names those that North to West now hold."""
    return {seat: HANDS[source] for seat, source in zip("NESW", order, strict=True)}


def test_a_defender_searches_for_the_called_ace():
    assert choice(SAUSPIEL, **turned("ENSW")) == "G7"


def test_the_partner_leads_trumps_and_declarer_its_master():
    assert choice(SAUSPIEL, **HANDS) == "HU"
    assert choice("Sauspiel_G Pass Pass Pass", **turned("SENW")) == "EO"


def test_it_runs_away_when_it_can():
    assert choice(SAUSPIEL, N="GA GT G8 G7 E7 H7 HU SO", S="G9") == "G7"


def test_the_partner_schmiers_on_declarers_master_and_a_defender_does_not():
    held = {"N": HANDS["S"], "E": "HT H7 GA G8 E7 S7 S8 SK"}
    assert choice("Sauspiel_G Pass Pass Pass EO", **held) == "HT"
    held["E"] = held["E"].replace("GA", "GK")
    assert choice("Sauspiel_G Pass Pass Pass EO", **held) == "H7"


def test_a_defender_schmiers_only_once_it_can_tell_its_partner():
    held = {
        "N": "EO GO HO HA H9 G7 E7 S7",
        "E": "GA G8 E8 S8 SO EU H8 H7",
        "S": "G9 EA E9 S9 GU HU SU HK",
        "W": "GK GT ET EK SA ST SK HT",
    }
    assert choice("Sauspiel_G Pass Pass Pass E7 E8 EA", **held) == "EK"
    searched = "G7 GA G9 GK E8 EA"
    assert choice(f"Sauspiel_G Pass Pass Pass {searched}", **held) == "ET"


@pytest.mark.parametrize("game", ["Solo_H", "Wenz"])
def test_defenders_schmier_for_each_other_but_not_for_declarer(game):
    held = {"N": "S9 SA", "E": "SK", "S": "S8", "W": "ST S7 E7 E8 G7 G8 H7 H8"}
    assert choice(f"{game} Pass Pass Pass S9 SK S8", **held) == "ST"
    assert choice(f"{game} Pass Pass Pass SA SK S8", **held) == "S7"


def test_in_a_wenz_the_ober_is_a_plain_card_worth_three():
    rest = "E7 E8 G7 G8 H7 H8"
    tricks = {"N": "S9 SA", "E": "ST", "S": "S8"}
    assert choice("Wenz Pass Pass Pass SA ST S8", W=f"SK SO {rest}", **tricks) == "SO"
    assert choice("Wenz Pass Pass Pass S9 ST S8", W=f"S7 SO {rest}", **tricks) == "SO"


def test_in_a_ramsch_it_sheds_its_highest_loser():
    held = {"N": "EA", "E": "ET E7 G7 G8 S7 S8 H7 H8"}
    assert choice("Pass Pass Pass Pass EA", {"all_pass": "ramsch"}, **held) == "ET"


def test_it_outplays_random_cards_on_the_same_bids():
    table, gain = new_table("schafkopf", all_pass="ramsch"), 0
    for board in boards(table, 1500):
        for player, sign in ((Heuristic(), 1), (SchafkopfRobot(), -1)):
            table.start_board(board)
            for _ in range(4):
                act(table, [Heuristic().bid(table.view())])
            gain += sign * play_hand(table, [player, *[Heuristic()] * 3]).scores[0]
    assert gain / 1500 > 4
