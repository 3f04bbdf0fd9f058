"""How a hand of Spades scores and when the game ends, under each option."""

import pytest

from support.tables import new_table, play_spades_hand
from trickwise.core.errors import UsageError

# Each is the bids, then the tricks, from North.
EVEN = (3, 3, 3, 3), (3, 3, 4, 3)  # 61 to 60.
SET = (3, 5, 3, 5), (4, 3, 3, 3)  # 61 to -100.
SIX_BAGS = (2, 2, 2, 1), (5, 2, 5, 1)  # 46 to 30.


def spades(**rules):
    return new_table("spades", break_spades=False, **rules)


def play_hands(table, *hands):
    return [play_spades_hand(table, *hand, hand_no) for hand_no, hand in enumerate(hands, 1)]


@pytest.mark.parametrize(
    ("rules", "bids", "tricks", "scores"),
    [
        ({}, (4, 3, 3, 3), (1, 3, 6, 3), (70, 60)),
        ({}, (4, 2, 4, 2), (4, 3, 3, 3), (-80, 42)),
        ({}, (0, 3, 4, 4), (0, 4, 5, 4), (141, 71)),
        ({}, (0, 3, 4, 4), (1, 3, 5, 4), (-58, 70)),
        ({}, (0, 5, 0, 5), (0, 6, 0, 7), (200, 103)),
        ({}, (0, 5, 0, 5), (0, 5, 2, 6), (2, 101)),
        ({}, (0, 4, 4, 4), (0, 5, 3, 5), (60, 82)),
        ({}, (0, 4, 4, 4), (2, 4, 3, 4), (-138, 80)),
        ({"nil_tricks_help": True}, (0, 4, 4, 4), (2, 4, 3, 4), (-59, 80)),
        ({"nil_bonus": 50}, (0, 0, 4, 4), (0, 1, 8, 4), (94, -9)),
        ({"overtrick_points": 0}, (2, 2, 2, 2), (4, 3, 3, 3), (40, 40)),
        ({"overtrick_points": -1}, (2, 2, 2, 2), (4, 3, 3, 3), (37, 38)),
        ({}, (5, 1, 5, 1), (6, 1, 5, 1), (101, 20)),
        ({"ten_for_200": True}, (5, 1, 5, 1), (6, 1, 5, 1), (201, 20)),
        ({"ten_for_200": True}, (6, 1, 5, 1), (6, 1, 5, 1), (200, 20)),
        ({"ten_for_200": True}, (5, 1, 4, 1), (6, 1, 5, 1), (92, 20)),
        ({"ten_for_200": True}, (5, 2, 5, 2), (5, 2, 4, 2), (-200, 40)),
        ({"ten_for_200": True, "ten_for_200_penalty": 70}, (5, 2, 5, 2), (5, 2, 4, 2), (-70, 40)),
        ({}, (1, 1, 1, 1), (7, 0, 6, 0), (-69, -20)),
    ],
)
def test_a_hand_scores_its_contract_nils_and_bags(rules, bids, tricks, scores):
    assert play_spades_hand(spades(**rules), bids, tricks) == scores


@pytest.mark.parametrize(("tricks", "score"), [((0, 4, 5, 4), 170), ((1, 3, 5, 4), -69)])
def test_a_blind_nil_is_worth_twice_the_nil_bonus(tricks, score):
    table = spades(nil_bonus=60, blind_nil_gap=0, pass_after_blind_nil=False)
    assert play_spades_hand(table, ("Blind Nil", 3, 5, 3), tricks)[0] == score


@pytest.mark.parametrize(("penalty", "second"), [(100, -54), (30, 16), (0, 46)])
def test_every_tenth_bag_is_penalised_and_the_rest_carry_on(penalty, second):
    table = spades(bag_penalty=penalty)
    assert play_hands(table, SIX_BAGS, SIX_BAGS) == [(46, 30), (second, 30)]
    table.start_board(1, 3)
    assert (table.view("N").bags, table.view("E").bags) == ((2, 0), (0, 2))
    assert (table.view("E").scores, table.view("E").hand_no) == ((60, 46 + second), 3)


def test_twenty_bags_cost_the_penalty_twice():
    nine, eleven = ((2, 1, 2, 1), (7, 0, 6, 0)), ((1, 1, 1, 1), (7, 0, 6, 0))
    assert play_hands(spades(), nine, eleven)[1][0] == 20 + 11 - 200


@pytest.mark.parametrize(
    ("rules", "hands", "goes_on"),
    [
        ({"target": 62}, [EVEN], True),
        ({"target": 61}, [EVEN], False),
        ({"target": 50}, [EVEN], False),
        ({"target": 50, "overtrick_points": 0}, [EVEN], True),
        ({"target": 50, "overtrick_points": 0}, [EVEN, SET], False),
        ({}, [EVEN] * 8, True),
        ({}, [EVEN] * 9, False),
        ({"floor": -101}, [SET], True),
        ({"floor": -100}, [SET], False),
        ({}, [SET, SET], False),
        ({"hand_limit": 2}, [EVEN], True),
        ({"hand_limit": 2}, [EVEN, EVEN], False),
        ({"hand_limit": 1, "target": 50, "overtrick_points": 0}, [EVEN], False),
    ],
)
def test_a_game_ends_at_the_target_unless_tied_or_at_the_floor_or_limit(rules, hands, goes_on):
    table = spades(**rules)
    play_hands(table, *hands)
    assert table.plays_on == goes_on


def test_no_hand_is_dealt_after_the_game_and_a_new_board_starts_from_nothing():
    table = spades(hand_limit=1)
    play_hands(table, SIX_BAGS)
    with pytest.raises(UsageError, match="not due"):
        table.start_board(1, 2)
    table.start_board(2)
    assert (table.totals, table.view().bags) == ((0, 0, 0, 0), (0, 0))


@pytest.mark.parametrize(
    ("rules", "offered"),
    [
        ({}, "EW"),
        ({"blind_nil_gap": 161}, "EW"),
        ({"blind_nil_gap": 162}, ""),
        ({"blind_nil": False}, ""),
    ],
)
def test_blind_nil_is_offered_to_a_side_that_trails_by_the_gap(rules, offered):
    table, seats = spades(**rules), ""
    play_hands(table, SET)
    table.start_board(1, 2)
    for _ in range(4):
        if "Blind Nil" in table.legal:
            seats += table.to_act
            table.apply("Look")
        table.apply(3)
    assert seats == offered


def test_the_deal_moves_clockwise():
    table = spades()
    for hand_no, dealer in enumerate("WNESW", 1):
        play_spades_hand(table, *EVEN, hand_no)
        assert table.view().dealer == dealer
