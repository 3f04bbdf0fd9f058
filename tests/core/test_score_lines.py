"""The lines that explain a score add up to the score that the rulebook gave."""

import random
from itertools import product

import pytest

from trickwise.core.bridge.calls import Contract, Vulnerability
from trickwise.core.game import game_named
from trickwise.core.seats import SEATS
from trickwise.core.table import TableState
from trickwise.core.visibility import score_lines

ORDINARY_BIDS = ("Nil", "Blind Nil", "Look", "1", "2", "3", "5", "6")


def totals(lines):
    """Each total, once it has been checked against the lines above it."""
    found, subtotal = [], 0
    for _, points, is_total in lines:
        if is_total:
            assert points == subtotal, lines
            found.append(points)
        subtotal = 0 if is_total else subtotal + (points or 0)
    return found


def played_hands(name, rules, hands, preferred):
    game, rng = game_named(name), random.Random(16)
    table = TableState(game.rulebook(game.rules(**rules)), "accounts")
    for board in range(1, hands + 1):
        table.start_board(*((table.board, table.hand_no + 1) if table.plays_on else (board,)))
        while not table.is_over:
            legal = list(table.legal)
            table.apply(rng.choice(preferred(legal, rng) or legal))
        yield table, score_lines(game, table)


def test_bridge():
    account = game_named("bridge").score_lines
    for contract, tricks, vulnerable, seat in product(
        Contract._members.values(), range(14), Vulnerability, SEATS[:2]
    ):
        details = {"contract": contract, "declarer": seat, "tricks": tricks}
        is_vulnerable = vulnerable in ("All", "NS" if seat == "N" else "EW")
        lines = [*account(None, details | {"vulnerable": vulnerable})]
        assert totals(lines) == [contract.score(tricks, vulnerable=is_vulnerable)]


@pytest.mark.parametrize(
    "rules",
    [{}, {"nil_tricks_help": True, "ten_for_200": True, "overtrick_points": -3, "nil_bonus": 70}],
)
def test_spades(rules):
    def preferred(legal, _):
        return [each for each in legal if each in ORDINARY_BIDS]

    texts = ""
    for table, lines in played_hands("spades", rules | {"floor": -9000}, 400, preferred):
        assert totals(lines) == list(table.scores[:2])
        texts += str(lines)
    assert "Bag penalty" in texts
    assert "bid blind nil" in texts


@pytest.mark.parametrize("scoring", ["tariff", "points"])
def test_schafkopf(scoring):
    def preferred(legal, rng):
        return ["Pass"] if "Pass" in legal and rng.random() < 0.7 else []

    rules, texts = {"scoring": scoring, "all_pass": "ramsch", "ramsch_sweep": True, "bonus": 7}, ""
    for table, lines in played_hands("schafkopf", rules, 3000, preferred):
        [each] = totals(lines)
        assert each == sorted(map(abs, table.scores))[0]
        texts += str(lines)
    for word in ("Schneider", "Schwarz", "Tout", "no trick, which", "won with", "lost with"):
        assert word in texts
    assert ("Laufende" in texts) == (scoring == "tariff")
