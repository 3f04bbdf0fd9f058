"""The Spades heuristic: its bids, its play around nils and bags, and its parameters."""

from statistics import mean

import pytest

from support.tables import act, ask, boards, new_table, play_hand, table_with
from trickwise.robots import SpadesRobot
from trickwise.robots.spades.heuristic import Heuristic

HANDS = {
    "N": "K72.A5.Q9632.K85",
    "E": "A983.K96.AJ5.Q97",
    "S": "QT64.QJ8732..AT4",
    "W": "J5.T4.KT874.J632",
}
WEAK = "32.5432.5432.432"


def choice(actions, rules=None, robot=None, **held):
    return ask(robot or Heuristic(), table_with("spades", actions, rules=rules, **held or HANDS))


def first_bids(**parameters):
    table, robot = new_table("spades"), Heuristic(**parameters)
    return [robot.bid(table.view()) for _ in boards(table, 1000)]


@pytest.mark.parametrize(
    ("hand", "bid"),
    [
        (WEAK, "Nil"),
        ("A2.5432.5432.432", "1"),
        ("AK2.A32.A432.432", "4"),
        ("AKQJT98765432...", "13"),
    ],
)
def test_it_bids_the_tricks_it_can_count(hand, bid):
    assert choice("", N=hand) == bid


def test_it_does_not_bid_nil_opposite_a_nil_or_for_no_bonus():
    assert choice("Nil 3", S=WEAK) == choice("", {"nil_bonus": 0}, N=WEAK) == "1"


def test_it_keeps_the_contract_within_thirteen():
    assert choice("12 1", S="AKQJT9.A2.A32.A2") == "1"
    assert choice("13 1", S="AKQJT9.A2.A32.A2") == "Nil"


def test_it_bids_blind_nil_only_with_a_strong_partner_to_pass_to():
    rules = {"blind_nil_gap": 0}
    assert choice("Look 6 Look 3", rules) is True
    assert choice("Look 2 Look 3", rules) is False
    assert choice("Look 6 Look 3", rules | {"pass_after_blind_nil": False}) is False


def test_on_a_nil_it_passes_its_dangers_and_gets_low_cards_back():
    rules = {"pass_after_nil": True}
    assert choice("Nil 3 3 3", rules) == "SK"
    assert choice("Nil 3 3 3 SK", rules) == "HA"
    assert choice("Nil 3 3 3 SK HA", rules) == "H2"


@pytest.mark.parametrize(
    ("actions", "card"),
    [
        pytest.param("3 Nil 3 3 CK", "CQ", id="on a nil it sheds its highest loser"),
        pytest.param("3 3 Nil 3 D2 DA", "CA", id="on a nil it does not ruff"),
        pytest.param("3 3 Nil 3", "HA", id="it leads high for partner's nil"),
        pytest.param("3 3 3 Nil H5", "HK", id="it plays high before partner's nil"),
        pytest.param("Nil 3 3 3 C8 C7", "CT", id="it overtakes partner's nil"),
        pytest.param("Nil 3 3 3 DQ D5", "S4", id="it ruffs to save partner's nil"),
        pytest.param("3 Nil 3 3", "D2", id="it leads low at an opponent's nil"),
        pytest.param("3 Nil 3 3 C5 C9", "C4", id="it leaves an opponent's nil the trick"),
        pytest.param("3 Nil 3 3 D2 D5", "CA", id="it does not ruff an opponent's nil"),
        pytest.param("3 3 3 3", "HA", id="it cashes a winner"),
        pytest.param("3 3 3 3 C5 C9", "CA", id="it takes a trick it needs"),
        pytest.param("3 3 3 3 D2 DA", "S4", id="it ruffs low"),
        pytest.param("3 3 3 3 D6 D5 H2", "D7", id="last hand wins cheaply"),
        pytest.param("3 3 3 3 D2 DA H2", "D4", id="it leaves partner the trick"),
    ],
)
def test_card_play(actions, card):
    assert choice(actions) == card


def test_with_its_contract_made_it_ducks_unless_bags_are_free_or_it_can_set():
    tricks = "HA H6 H2 H4 CK C7 C4 C2 D2 DA"
    assert choice(f"1 1 1 1 {tricks}") == "CA"
    assert choice(f"1 1 1 1 {tricks}", {"bag_penalty": 0}) == "S4"
    assert choice(f"1 5 1 5 {tricks}") == "S4"


def test_aggression_adds_tricks_to_every_bid():
    plain, bold, timid = (first_bids(aggression=tricks) for tricks in (0, 1, -1))
    for usual, more, fewer in zip(plain, bold, timid, strict=True):
        assert usual.is_nil == more.is_nil == fewer.is_nil
        if usual.tricks > 1:
            assert (more.tricks, fewer.tricks) == (usual.tricks + 1, usual.tricks - 1)


def test_nil_keenness_changes_only_how_often_it_bids_nil():
    bids = [first_bids(nil_keenness=keenness) for keenness in (-1, -0.2, 0, 0.2, 1)]
    nils = [each.count("Nil") for each in bids]
    assert 0 == nils[0] < nils[1] < nils[2] < nils[3] < nils[4]
    assert all(keen in (never, "Nil") for never, keen in zip(bids[0], bids[-1], strict=True))


@pytest.mark.parametrize("value", [14, -14, float("nan"), "1", None])
@pytest.mark.parametrize("name", ["aggression", "nil_keenness"])
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be a number from"):
        Heuristic(**{name: value})


def test_it_makes_most_of_its_contracts_and_nils():
    table, contracts, nils = new_table("spades"), [], []
    for _ in boards(table, 1000):
        view = play_hand(table, [Heuristic()] * 4).view()
        contracts += [needed == 0 for needed in view.tricks_needed]
        nils += [
            won == 0 for bid, won in zip(view.bids, view.tricks_won, strict=True) if bid.is_nil
        ]
    assert mean(contracts) > 0.68
    assert mean(nils) > 0.65


def test_it_outplays_random_cards_on_the_same_bids():
    table, lead = new_table("spades", jokers=True), 0
    for board in boards(table, 200):
        for side, robots in ((0, [Heuristic(), SpadesRobot()]), (1, [SpadesRobot(), Heuristic()])):
            table.start_board(board)
            for _ in range(4):
                act(table, [Heuristic().bid(table.view())])
            scores = play_hand(table, robots * 2).scores
            lead += scores[side] - scores[1 - side]
    assert lead / 400 > 30
