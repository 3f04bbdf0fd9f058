"""The learned bidder: its strength, its explanations, and how others read its calls."""

import pytest

import trickwise
from support.commands import command
from trickwise.robots import Suit
from trickwise.robots.bridge.neural.network import Network, network_in
from trickwise.robots.bridge.neural.robot import Neural

ESTIMATED = {"rules": {"play": "estimated"}, "seed": "never trained on", "workers": 0}


@pytest.mark.parametrize(("rival", "lead"), [("sayc", 0.5), ("bbs", 2)])
def test_it_beats_our_other_bidders(rival, lead):
    assert trickwise.match("neural", rival, boards=4000, **ESTIMATED).low > lead


def test_it_copes_with_any_auction():
    wild = "trickwise.robots.bridge.wild:Wild"
    assert trickwise.match("neural", wild, boards=1000, **ESTIMATED).faults == (0, 0)
    table = trickwise.Table(seed="longest")
    table.start_board()
    bids = [call for call in table.legal if call.is_bid]
    rounds = [[bid, "Pass", "Pass", "X", "Pass", "Pass", "XX", "Pass", "Pass"] for bid in bids]
    for call in ["Pass"] * 3 + [call for calls in rounds for call in calls]:
        assert Neural().bid(table.view()) in table.legal
        table.step(call)


def test_an_explanation_fits_most_of_the_hands_that_make_the_call():
    table, robot, hands = trickwise.Table(seed="explained"), Neural(), {}
    for _ in range(3000):
        table.start_board()
        hands.setdefault(robot.bid(table.view()), []).append(table.view().hand)
    for call in sorted(hands, key=lambda call: len(hands[call]))[-4:]:
        meaning = robot.explain([call])
        low, high = meaning.hcp
        assert sum(low <= hand.hcp <= high for hand in hands[call]) > 0.8 * len(hands[call])
        assert high - low < 15
        for suit, (fewest, most) in meaning.lengths.items():
            fitting = sum(fewest <= hand.length(suit) <= most for hand in hands[call])
            assert fitting > 0.8 * len(hands[call])
    assert any(Suit.SPADES in robot.explain([call]).lengths for call in ("1H", "1S", "2S"))
    assert robot.explain(["7NT", "X", "XX"]) == robot.explain(["7NT", "X", "XX"])
    assert robot.explain([]) is robot.explain(["7NT"]) is None


def test_ask_explains_its_call():
    said = command("ask", "neural", "--hand=AKJ85.K4.Q98.762").stdout
    assert "Usually: " in said and " HCP" in said


def test_it_cannot_partner_another_system():
    table = trickwise.Table()
    table.seat("N", "neural")
    with pytest.raises(trickwise.UsageError, match="cannot partner"):
        table.seat("S", "sayc")
        table.start_board()


def test_a_subclass_that_bids_otherwise_has_another_card():
    class Timid(Neural):
        def bid(self, view):
            return "Pass"

    class Same(Neural):
        pass

    assert Timid.convention_card != Neural.convention_card == Same.convention_card


def test_the_network_refuses_what_does_not_fit(tmp_path):
    (tmp_path / "short").write_bytes(bytes(128))
    with pytest.raises(trickwise.TrickwiseError, match="does not hold the weights"):
        network_in(tmp_path / "short")
    with pytest.raises((TypeError, ValueError)):
        Network().load(bytes(128))
    with pytest.raises(TypeError, match="bridge's bidding"):
        Network().judge([trickwise.Table("spades").view()])
