"""The example against the package `schnapsen`, and the rules that the package lacks.

The package has no closing, always leads the king of a marriage, and counts a marriage only at its
player's next trick. So a hand is compared until a marriage is left waiting, or reaches 66 at once.
"""

import random

import pytest
from schnapsen import game as peer

from support.games import EXAMPLES, SCHNAPSEN
from support.tables import act, new_table
from trickwise.core.python_games.shuffle import Shuffle

PACK = [suit + rank for suit in "CDHS" for rank in "JQKTA"]


def name_of(card):
    return card.suit.name[0] + card.rank.name[0]


class RulesPart(Exception):
    pass


class Mirror(peer.Bot):
    """Chooses at random, and makes each move at our table too."""

    def __init__(self, table, seat, rng):
        super().__init__()
        self.table, self.seat, self.rng = table, seat, rng

    def get_move(self, perspective, leader_move):
        table, moves = self.table, perspective.valid_moves()
        if (
            perspective.get_my_score().pending_points
            or perspective.get_opponent_score().pending_points
        ):
            raise RulesPart
        assert table.to_act == self.seat
        assert {*table.view().hand} == {*map(name_of, perspective.get_hand().get_cards())}
        move = self.rng.choice(moves)
        if leader_move is None:
            calls = {call_for(each) for each in moves}
            assert {*table.legal} == calls
            table.apply(call_for(move))
        if move.is_marriage():
            if table.is_over:
                raise RulesPart
            assert {*table.legal} == {*map(name_of, move.cards)}
            table.apply(name_of(move.underlying_regular_move().card))
        elif move.is_regular_move():
            assert {*table.legal} == {name_of(e.card) for e in moves if e.is_regular_move()}
            table.apply(name_of(move.card))
        return move


def call_for(move):
    if move.is_marriage():
        return f"Marriage {move.suit.name[0]}"
    return "Exchange" if move.is_trump_exchange() else "Play"


def test_legal_moves_and_scores_are_the_packages():
    engine, table = peer.SchnapsenGamePlayEngine(), new_table(SCHNAPSEN, closing=False)
    rng, finished, calls = random.Random(4), [], set()
    for _ in range(2000):
        deck = engine.deck_generator.shuffle_deck(engine.deck_generator.get_initial_deck(), rng)
        *hands, talon = engine.hand_generator.generateHands(deck)
        *stock, turned = talon.get_cards()
        cards = [*hands[0].get_cards(), *hands[1].get_cards(), turned, *stock]
        table.start(Shuffle(map(name_of, cards), "E"))
        north, east = (
            peer.BotState(Mirror(table, seat, rng), hand)
            for seat, hand in zip("NE", hands, strict=True)
        )
        try:
            winner, points, _ = engine.play_game_from_state(
                peer.GameState(north, east, talon, None), None
            )
        except RulesPart:
            continue
        if table.moves[-3][2] != "Play" and table.moves[-3][0] != winner.seat:
            continue  # The loser led from a marriage to the last trick.
        finished.append(points)
        calls |= {*table.view().auction}
        assert table.scores == tuple(points * (seat == winner.seat) for seat in "NE")
    assert len(finished) > 1500
    assert {*finished} == {1, 2, 3}
    assert len(calls) == 5


def table_with(north, east, turned):
    table, dealt = new_table(SCHNAPSEN), f"{north} {east} {turned}".split()
    table.start(Shuffle([*dealt, *(card for card in PACK if card not in dealt)], "E"))
    return table


def test_closing_makes_the_rules_strict_and_must_reach_66():
    table = table_with("SA ST HA HT DA", "SJ HJ DJ CJ CQ", "SQ")
    act(table, "Close Play SA")
    assert [*table.legal] == ["SJ"]
    act(table, "SJ Play ST CJ Play HA HJ Play HT CQ Play DA DJ")
    assert table.scores == (0, 3)  # It has 64, and East had no trick when it closed.


def test_a_marriage_that_makes_66_ends_the_hand_at_once():
    table = table_with("SA ST SK SQ DA", "HA HT DJ CJ CQ", "SJ")
    act(table, "Play SA HA Play ST HT Marriage_S")
    assert table.scores == (3, 0)


@pytest.mark.parametrize("name", ["oh_hell.py", "schnapsen.py"])
def test_the_examples_are_short(name):
    lines = (EXAMPLES / name).read_text().splitlines()
    assert len(lines) <= 150
    assert [line for line in lines if "import " in line and "trickwise.games" not in line] == []
