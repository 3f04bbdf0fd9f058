"""Hands and `view.legal`, against the same ideas in plain Python."""

import copy
import operator
import pickle
import random
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.tables import FRENCH_PACK, GERMAN_PACK, JOKER_PACK, act, table_with
from trickwise.core.errors import NotationError
from trickwise.robots import GermanHand, Hand, Random, Suit

RANKS = "23456789TJQKALB"
OPERATIONS = [operator.and_, operator.or_, operator.xor, operator.sub]
COMPARISONS = [operator.le, operator.lt, operator.ge, operator.gt]
card_sets = st.sets(st.sampled_from([str(card) for card in JOKER_PACK]))


def test_hand_features_match_their_definitions():
    rng = random.Random(3)
    for _ in range(3000):
        cards = rng.sample(tuple(FRENCH_PACK), 13)
        shape = tuple(sum(card[0] == suit for card in cards) for suit in "SHDC")
        hcp = sum({"A": 4, "K": 3, "Q": 2, "J": 1}.get(card[1], 0) for card in cards)
        hand = Hand(cards)
        assert (hand.hcp, hand.shape) == (hcp, shape)
        assert hand.total_points == hcp + sum({0: 3, 1: 2, 2: 1}.get(size, 0) for size in shape)
        assert hand.is_balanced == (sorted(shape) in ([3, 3, 3, 4], [2, 3, 4, 4], [2, 3, 3, 5]))
        assert hand.longest_suit == "SHDC"[shape.index(max(shape))]
        assert tuple(hand.length(suit) for suit in "SHDC") == shape


@pytest.mark.parametrize("suit", "CDHS")
def test_a_suit_is_stopped_by_a_kx_qxx_jxxx_or_any_five(suit):
    guarded = {"A": 1, "K": 2, "Q": 3, "J": 4}
    for size in range(7):
        for ranks in combinations("AKQJT932", size):
            hand = FRENCH_PACK - FRENCH_PACK.suit(suit) | [suit + rank for rank in ranks]
            assert hand.is_stopped(suit) == any(size >= guarded.get(rank, 5) for rank in ranks)


def test_german_hands_count_card_points():
    rng, points = random.Random(4), {"A": 11, "T": 10, "K": 4, "O": 3, "U": 2}
    for size in range(33):
        cards = rng.sample(tuple(GERMAN_PACK), size)
        expected = sum(points.get(card[1], 0) for card in cards)
        assert GermanHand(cards).points == sum(card.points for card in cards) == expected
    assert GERMAN_PACK.suit("G") & GERMAN_PACK.rank("O") == GermanHand("GO")


@given(card_sets, card_sets)
def test_hands_combine_and_compare_as_sets_do(left, right):
    for other in (right, left & right, left):
        for pair in ((Hand(left), Hand(other)), (Hand(left), other), (left, Hand(other))):
            for operation in OPERATIONS:
                assert operation(*pair) == Hand(operation(left, other))
            for comparison in COMPARISONS:
                assert comparison(*pair) == comparison(left, other)


@given(card_sets.filter(bool))
def test_a_hand_is_a_sequence_from_its_lowest_club(cards):
    hand, listed = Hand(cards), sorted(cards, key=lambda card: (card[0], RANKS.index(card[1])))
    assert list(hand) == listed == list(reversed(hand))[::-1]
    assert [hand[at] for at in range(-len(hand), len(hand))] == listed * 2
    assert [hand.index(card) for card in listed] == list(range(len(listed)))
    by_rank = sorted(listed, key=lambda card: RANKS.index(card[1]))
    assert (hand.lowest(), hand.highest()) == (by_rank[0], by_rank[-1])
    assert Hand(str(hand)) == hand
    with pytest.raises(IndexError):
        hand[len(hand)]


def test_an_empty_hand_has_no_lowest_or_highest_card():
    for method in (Hand().lowest, Hand().highest):
        with pytest.raises(ValueError, match="no cards"):
            method()


def test_legal_calls_are_a_set_that_takes_text():
    legal = table_with("bridge", "7H").view().legal
    assert list(legal) == ["Pass", "X", "7S", "7NT"]
    assert all(call in legal for call in ("7N", "p", legal[1]))
    assert not any(call in legal for call in ("XX", "S7", "nonsense", None, 0, []))
    assert list(legal - "Pass") == ["X", "7S", "7NT"]
    assert list(legal & {"1C", "7n"}) == ["7NT"]
    assert pickle.loads(pickle.dumps(legal)) == copy.deepcopy(legal) == legal


@pytest.mark.parametrize("other", ["1NT", ["SA", "ZZ"], GermanHand("HA"), Suit.SPADES])
def test_combining_cards_with_anything_else_is_an_error(other):
    with pytest.raises(NotationError):
        FRENCH_PACK & other


def test_a_robot_can_copy_the_views_and_tricks_it_keeps():
    table = table_with("spades", "3 3 3 3 CA", N="CA")
    kept = copy.deepcopy([table.view(), table.view().trick])
    act(table, table.legal[:1])
    assert list(kept[0].trick) == list(kept[1]) == ["CA"]


def test_a_robots_generator_covers_its_range_and_can_be_copied():
    rng, hand = Random(5), Hand("AK.Q.J.T9")
    assert {rng.choice(hand) for _ in range(200)} == set(hand)
    assert {rng.randint(-1, 2) for _ in range(200)} == {-1, 0, 1, 2}
    assert len({tuple(rng.sample("abc", 3)) for _ in range(200)}) == 6
    assert sum(rng.random() for _ in range(4000)) == pytest.approx(2000, abs=75)
    assert copy.copy(rng).getrandbits(100) == rng.getrandbits(100) != rng.getrandbits(100)
    with pytest.raises(IndexError):
        rng.choice(Hand())
