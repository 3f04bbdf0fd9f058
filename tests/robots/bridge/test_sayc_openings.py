"""The Yellow Card's opening bids."""

import random

import pytest

from support.tables import FRENCH_PACK, table_with
from trickwise.robots import Hand
from trickwise.robots.bridge.sayc.robot import SAYC


def opening(hand, passes=0):
    assert len(Hand(hand)) == 13
    table = table_with("bridge", "Pass " * passes, dealer="N", **{"NESW"[passes]: hand})
    return SAYC().bid(table.view())


RULES = {
    "notrump ranges": [
        ("AK32.KJ2.K32.432", "1C"),  # 14 HCP.
        ("AK32.KQ2.K32.432", "1NT"),  # 15.
        ("AK32.KQ2.KQ2.432", "1NT"),  # 17.
        ("AK32.KQ2.KQ2.J32", "1C"),  # 18.
        ("AK32.KQ2.KQ2.Q32", "1C"),  # 19.
        ("AK32.KQ2.KQ2.K32", "2NT"),  # 20.
        ("AK32.KQ2.KQ2.A32", "2NT"),  # 21.
        ("AK32.KQ2.KQ2.AJ2", "2C"),  # 22.
        ("AK32.KQ2.KQ2.AK2", "2C"),  # 24.
        ("AK32.AQ2.KQ2.AK2", "3NT"),  # 25.
        ("AK32.AK2.AQ2.AK2", "3NT"),  # 27.
        ("AK32.AK2.AK2.AK2", "2C"),  # 28.
    ],
    "notrump shapes": [
        ("AK32.KQ32.K32.32", "1NT"),
        ("AK2.KQ2.K5432.32", "1NT"),
        ("AK432.KQ2.K32.32", "1S"),
        ("AK2.KQ432.KQ2.K2", "1H"),
        ("AK2.AK432.AQ2.AK", "2C"),
        ("AK.KQ32.K5432.32", "1D"),
        ("AK32.KQ32.K432.2", "1D"),
    ],
    "strong two clubs": [
        ("AKQ432.AKQ2.K2.2", "1S"),  # 21.
        ("AKQ432.AKQ2.A2.2", "2C"),  # 22.
    ],
    "rule of twenty": [
        ("AK32.K32.Q32.432", "Pass"),  # 12 + 7.
        ("AK32.K32.K32.432", "1C"),  # 13 + 7.
        ("AK32.K432.Q32.32", "1D"),  # 12 + 8.
        ("AK432.K432.32.32", "Pass"),  # 10 + 9.
        ("AK432.K432.J2.32", "1S"),  # 11 + 9.
        ("AK432.K5432.32.2", "1S"),  # 10 + 10.
        ("AK65432.765432..", "1S"),  # 7 + 13.
    ],
    "longest suit, the higher of equals": [
        ("AK432.2.KQ5432.2", "1D"),
        ("2.AK432.32.KQ432", "1H"),
        ("2.32.KQ432.AK432", "1D"),
        ("AKQ2.K32.2.65432", "1C"),
    ],
    "longer minor": [
        ("A32.K2.5432.AK32", "1D"),
        ("A432.K32.AK2.432", "1C"),
        ("A432.K432.432.AK", "1D"),
        ("A432.K2.AK2.5432", "1C"),
    ],
    "pre-empts need points and a good suit": [
        ("KQ5432.432.32.32", "Pass"),
        ("KQ5432.J32.32.32", "2S"),
        ("QJT432.K32.32.32", "2S"),
        ("AJ5432.K32.32.32", "Pass"),
        ("AKQ32.432.432.32", "Pass"),
        ("AKQ432.J32.32.32", "2S"),  # 10 + 9.
        ("AKQ432.J432.32.2", "1S"),  # 10 + 10.
    ],
    "pre-empts rise with length, and clubs start higher": [
        ("32.AQ5432.432.32", "2H"),
        ("32.432.AQ5432.32", "2D"),
        ("32.432.32.AQ5432", "3C"),
        ("32.32.AQ65432.32", "3D"),
        ("32.32.32.AQ65432", "4C"),
        ("AQ765432.32.32.2", "4S"),
        ("2.32.32.AQ765432", "5C"),
        ("2.AQ8765432.32.2", "5H"),
        ("2.2.32.AQ8765432", "6C"),
        ("AQ98765432.2.2.2", "6S"),
        ("2.2.2.AQ98765432", "7C"),
        ("AQT98765432.2.2.", "7S"),
    ],
}


@pytest.mark.parametrize("passes", range(4))
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_holds_in_every_seat(rule, passes):
    assert [(hand, opening(hand, passes)) for hand, _ in RULES[rule]] == RULES[rule]


def opening_by_the_book(text):
    """The same rules, stated without the tables or the core's hand measures."""
    held = dict(zip("SHDC", text.split("."), strict=True))
    size = {suit: len(ranks) for suit, ranks in held.items()}
    hcp = sum(value * text.count(rank) for value, rank in enumerate("JQKA", 1))
    shape = sorted(size.values(), reverse=True)
    by_length = sorted("SHDC", key=size.get, reverse=True)
    if hcp + shape[0] + shape[1] < 20:
        for suit in by_length:
            ranks = set(held[suit])
            good = len(ranks & set("AKQ")) >= 2 or len(ranks & set("AKQJT")) >= 3
            if hcp >= 6 and size[suit] >= 6 and good:
                return f"{min(7, size[suit] - 4 + (suit == 'C'))}{suit}"
        return "Pass"
    if shape in ([4, 3, 3, 3], [4, 4, 3, 2], [5, 3, 3, 2]) and max(size["S"], size["H"]) < 5:
        for low, call in ((15, "1NT"), (25, "3NT")):
            if low <= hcp <= low + 2:
                return call
        if hcp in (20, 21):
            return "2NT"
    if hcp >= 22:
        return "2C"
    if shape[0] >= 5:
        return f"1{by_length[0]}"
    return "1D" if size["D"] > size["C"] or size["D"] == size["C"] == 4 else "1C"


def lopsided_hand(rng):
    """Long suits and big hands come up far more often than in a fair deal."""
    spread, greed = rng.choice((0, 0.4, 1)), rng.choice((0, 0, 0.3))
    liking = {suit: spread * rng.random() for suit in "CDHS"}
    cards = sorted(
        map(str, FRENCH_PACK),
        key=lambda card: rng.random() + liking[card[0]] + greed * (card[1] in "AKQ"),
    )
    return str(Hand(cards[-13:]))


@pytest.mark.long_run
def test_random_hands_open_by_the_book():
    rng, seen = random.Random(1), set()
    for _ in range(5000):
        hand = lopsided_hand(rng)
        call = opening(hand, rng.randrange(4))
        assert call == opening_by_the_book(hand), hand
        seen.add(call)
    assert seen >= {f"{level}{suit}" for level in range(1, 6) for suit in "CDHS"}
    assert seen >= {"Pass", "1NT", "2NT", "3NT"}
