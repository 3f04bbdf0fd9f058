"""The beginner's card player."""

from collections import Counter

import pytest

from support.tables import act, boards, new_table, play_hand, table_with
from trickwise.robots import BridgeRobot
from trickwise.robots.bridge.basic import Basic

# West declares in hearts, so North leads.
HANDS = {
    "N": "K72.A5.Q9632.K85",
    "E": "A983.K96.AJ5.Q97",
    "S": "QT64.QJ8732..AT4",
    "W": "J5.T4.KT874.J632",
}


def view_after(plays, contract="1H"):
    return table_with("bridge", f"{contract} Pass Pass Pass {plays}", **HANDS).view()


def test_it_leads_the_lowest_card_of_a_suit_chosen_at_random():
    view = view_after("")
    leads = Counter(Basic().play(view) for _ in range(4000))
    assert set(leads) == {"S2", "H5", "D2", "C5"}
    assert all(880 < times < 1120 for times in leads.values())


def test_it_leads_only_from_suits_that_it_holds():
    view = view_after("C5 C7 CA C2")
    assert {Basic().play(view) for _ in range(100)} == {"S4", "H2", "C4"}


@pytest.mark.parametrize(
    ("plays", "card"),
    [
        pytest.param("SK", "S3", id="second hand plays low"),
        pytest.param("S2 S8", "ST", id="third hand wins cheaply"),
        pytest.param("S7 S3", "S4", id="third hand leaves partner the trick"),
        pytest.param("S2 SA", "S4", id="third hand cannot win"),
        pytest.param("D2 DA", "H2", id="third hand ruffs low"),
        pytest.param("DQ D5", "C4", id="it does not ruff partner's winner"),
        pytest.param("D6 D5 C4", "D7", id="fourth hand wins cheaply"),
        pytest.param("D2 D5 C4", "D4", id="fourth hand leaves partner the trick"),
        pytest.param("D2 D5 H2", "D4", id="fourth hand must follow to a ruffed trick"),
    ],
)
def test_following(plays, card):
    assert Basic().play(view_after(plays)) == card


def test_a_void_cannot_ruff_in_notrump():
    assert Basic().play(view_after("D2 DA", "1NT")) == "H2"
    assert Basic().play(view_after("D2 DA", "1S")) == "S4"


def test_it_overruffs_as_cheaply_as_it_can_and_never_underruffs():
    hands = {"N": "SA", "E": "S2", "S": ".A87.AKQJT98765.", "W": ".K92.432.AKQJT98"}
    for ruff, card in (("H7", "H9"), ("HA", "D2")):
        table = table_with("bridge", f"1H Pass Pass Pass SA S2 {ruff}", **hands)
        assert Basic().play(table.view()) == card


def test_it_takes_more_tricks_than_random_play():
    table, gain = new_table("bridge"), 0
    for board in boards(table, 200):
        for side, robots in ((0, [Basic(), BridgeRobot()]), (1, [BridgeRobot(), Basic()])):
            table.start_board(board)
            play_hand(act(table, "1S Pass Pass Pass"), robots * 2)
            gain += sum(table.view().tricks_won[side::2]) - 6.5
    assert gain / 400 > 0.3
