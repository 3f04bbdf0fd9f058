"""Bridge against two independent programs, OpenSpiel and endplay."""

import random
from itertools import product

import pyspiel
import pytest

from support.tables import SEATS, boards, new_table
from trickwise.robots import Contract, Vulnerability

BIDS = [f"{level}{strain}" for level in range(1, 8) for strain in ("C", "D", "H", "S", "NT")]
# In the order of OpenSpiel's action numbers.
ACTIONS = [suit + rank for rank in "23456789TJQKA" for suit in "CDHS"] + ["Pass", "X", "XX", *BIDS]
NUMBERS = {text: number for number, text in enumerate(ACTIONS)}
GAMES = {
    (ours, theirs): pyspiel.load_game(
        "bridge", {"use_double_dummy_result": False, "dealer_vul": ours, "non_dealer_vul": theirs}
    )
    for ours, theirs in product((False, True), repeat=2)
}


def play_beside_openspiel(table, choose):
    """OpenSpiel's dealer is always its seat 0, so its seats are ours turned by the dealer."""
    view, deal = table.view(), table.deal
    seats = SEATS[deal.dealer :] + SEATS[: deal.dealer]
    state = GAMES[tuple(seat in view.vulnerability for seat in seats[:2])].new_initial_state()
    for cards in zip(*(deal[seat] for seat in seats), strict=True):
        for card in cards:
            state.apply_action(NUMBERS[card])
    while not state.is_terminal():
        legal = table.legal
        assert table.to_act is seats[state.current_player()]
        assert sorted(NUMBERS[action] for action in legal) == state.legal_actions()
        action = choose(legal)
        table.apply(action)
        state.apply_action(NUMBERS[action])
    assert table.is_over
    assert [table.scores[seat] for seat in seats] == state.returns()


@pytest.mark.long_run
def test_wild_games_agree_with_openspiel_at_every_step():
    rng, table, contracts = random.Random(1), new_table("bridge"), set()

    def choose(legal):
        if "Pass" not in legal:
            return rng.choice(legal)
        if rng.random() < meekness:
            return "Pass"
        if legal & {"X", "XX"} and rng.random() < 0.5:
            return legal[1]
        return rng.choice(legal[:reach])

    for _ in boards(table, 8000):
        meekness, reach = rng.choice((0.1, 0.4, 0.6, 0.8)), rng.choice((3, 3, 6, 12, 38))
        play_beside_openspiel(table, choose)
        contracts.add(table.view().contract)
    assert len(contracts) == 35 * 3 + 1


def test_the_longest_auction_agrees_with_openspiel():
    after_each_bid = ["Pass", "Pass", "X", "Pass", "Pass", "XX", "Pass", "Pass"]
    auction = ["Pass"] * 3 + [call for bid in BIDS for call in (bid, *after_each_bid)] + ["Pass"]
    calls, table = iter(auction), new_table("bridge")
    play_beside_openspiel(table, lambda legal: next(calls, legal[0]))
    assert len(auction) == 319
    assert table.view().auction == tuple(auction)
    assert table.view().contract == "7NTXX"


def test_every_result_scores_as_in_endplay():
    types = pytest.importorskip("endplay.types")
    penalties = {"": types.Penalty.passed, "X": types.Penalty.doubled}
    penalties["XX"] = types.Penalty.redoubled
    for bid, mark, vulnerable, tricks in product(BIDS, penalties, (False, True), range(14)):
        theirs = types.Contract(
            level=int(bid[0]),
            denom=types.Denom.find(bid[1:]),
            declarer=types.Player.north,
            penalty=penalties[mark],
            result=tricks - 6 - int(bid[0]),
        )
        expected = theirs.score(types.Vul.both if vulnerable else types.Vul.none)
        assert Contract(bid + mark).score(tricks, vulnerable=vulnerable) == expected


def test_the_cycle_of_dealer_and_vulnerability_is_endplays():
    types = pytest.importorskip("endplay.types")
    table = new_table("bridge", conditions="cycle")
    for board in boards(table, 48):
        assert table.view().dealer == types.Player.from_board(board).abbr
        assert table.view().vulnerability is Vulnerability(types.Vul.from_board(board).name)
