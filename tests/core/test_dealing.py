"""Deals are fair, and follow from the seed alone."""

import os
import random
import struct
from collections import Counter
from hashlib import sha256
from itertools import combinations, count, product
from math import comb, prod

import numpy as np
import pytest
from scipy import stats

from support.commands import all_rows, command
from support.tables import FRENCH_PACK, GERMAN_PACK, JOKER_PACK, SEATS, boards, new_table, play_out
from trickwise.robots import Hand, Vulnerability

PACKS = {
    "french": ("bridge", {}, FRENCH_PACK),
    "jokers": ("spades", {"jokers": True}, JOKER_PACK),
    "german": ("schafkopf", {}, GERMAN_PACK),
}
DEALS = 15_000
UNLIKELY = 1e-4
REJECTING_BOARD = 176_023  # Found by search: its shuffle's first number falls in the biased range.


@pytest.fixture(scope="module", params=PACKS)
def sample(request):
    """A pack, and for many deals whether each seat holds each of its cards."""
    game, rules, pack = PACKS[request.param]
    table = new_table(game, "fair", **rules)
    masks = np.array([[hand.mask for hand in table.deal] for _ in boards(table, DEALS)], np.uint64)
    codes = np.array([card.code for card in pack], np.uint64)
    return pack, (masks[:, :, None] >> codes & np.uint64(1)).astype(np.int8)


def assert_fits(outcomes, ways):
    """A chi-square test against exact counts, pooling the rare outcomes."""
    seen, total = Counter(outcomes), sum(ways.values())
    expected = {outcome: seen.total() * number / total for outcome, number in ways.items()}
    cells = [(seen[outcome], mean) for outcome, mean in expected.items() if mean >= 10]
    if rare := [(seen[outcome], mean) for outcome, mean in expected.items() if mean < 10]:
        cells.append(np.sum(rare, axis=0))
    assert stats.chisquare(*zip(*cells, strict=True)).pvalue > UNLIKELY


def test_every_card_goes_to_every_seat_equally_often(sample):
    pack, holds = sample
    statistic = ((holds.sum(axis=0) - DEALS / 4) ** 2 / (DEALS / 4)).sum()
    # Hands of a fixed size take one card's freedom away.
    cards = len(pack)
    assert stats.chi2.sf(statistic * (cards - 1) / cards, 3 * (cards - 1)) > UNLIKELY


def test_no_two_cards_travel_together(sample):
    pack, holds = sample
    seats, pairs = holds.argmax(axis=1).T, list(combinations(range(len(pack)), 2))
    size = len(pack) // 4
    expected = DEALS * (size - np.eye(4).ravel()) / (4 * (len(pack) - 1))
    seen = [np.bincount(4 * seats[one] + seats[other], minlength=16) for one, other in pairs]
    assert stats.chisquare(seen, expected, axis=1).pvalue.min() > UNLIKELY / len(pairs)


def test_one_board_says_nothing_about_the_next(sample):
    pack, holds = sample
    size = len(pack) // 4
    ways = {kept: comb(size, kept) * comb(3 * size, size - kept) for kept in range(size + 1)}
    assert_fits((holds[1:, 0] & holds[:-1, 0]).sum(axis=1).tolist(), ways)


@pytest.mark.parametrize("seat", SEATS)
def test_shapes_come_with_their_exact_probabilities(sample, seat):
    pack, holds = sample
    suits = np.array([[card.code // 16 == suit for suit in range(4)] for card in pack], int)
    size, ways = len(pack) // 4, Counter()
    for shape in product(range(size + 1), repeat=4):
        if sum(shape) == size:
            ways[tuple(sorted(shape))] += prod(map(comb, suits.sum(axis=0).tolist(), shape))
    assert_fits(map(tuple, np.sort(holds[:, seat] @ suits).tolist()), ways)


@pytest.mark.parametrize("seat", SEATS)
def test_points_come_with_their_exact_probabilities(sample, seat):
    pack, holds = sample
    values = [card.points if pack is GERMAN_PACK else Hand(card).hcp for card in pack]
    ways = Counter({(0, 0): 1})
    for value in values:
        ways += {(size + 1, points + value): number for (size, points), number in ways.items()}
    whole = {points: number for (size, points), number in ways.items() if size == len(pack) // 4}
    assert_fits((holds[:, seat] @ np.array(values)).tolist(), whole)


def test_dealer_and_vulnerability_are_independent_of_each_other_and_the_cards():
    table = new_table("bridge", "conditions")
    views = [table.view("N") for _ in boards(table, 8000)]
    ways = {
        (dealer, vulnerability, has_ace): 1 if has_ace else 3
        for dealer, vulnerability, has_ace in product(SEATS, Vulnerability, (False, True))
    }
    assert_fits([(view.dealer, view.vulnerability, "SA" in view.hand) for view in views], ways)


def test_any_seat_may_deal_first_in_spades():
    table = new_table("spades")
    assert_fits([table.view().dealer for _ in boards(table, 2000)], dict.fromkeys(SEATS, 1))


def chacha8(key, nonce):
    """The keystream as 64-bit numbers, written from Bernstein's description."""
    columns = [(i, 4 + i, 8 + i, 12 + i) for i in range(4)]
    diagonals = [(i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4) for i in range(4)]
    for block in count():
        start = struct.unpack("<16I", b"expand 32-byte k" + key + struct.pack("<Q", block) + nonce)
        x = list(start)
        for a, b, c, d in (columns + diagonals) * 4:
            for to, by, mixed, turn in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
                x[to] = (x[to] + x[by]) % 2**32
                word = x[mixed] ^ x[to]
                x[mixed] = (word << turn | word >> 32 - turn) % 2**32
        words = [(one + other) % 2**32 for one, other in zip(x, start, strict=True)]
        yield from struct.unpack("<8Q", struct.pack("<16I", *words))


def reference_deal(pack, seed, board, hand_no=1):
    """Spare bits for the dealer, then a shuffle that takes eight swaps from each number."""
    key = sha256(b"trickwise deals\0" + seed.encode()).digest()
    words = chacha8(key, struct.pack("<II", board, hand_no))
    lot, cards, size = next(words), list(pack), len(pack) // 4
    for top in range(len(cards), size, -8):
        bounds = range(top, max(size, top - 8), -1)
        outcomes = prod(bounds)
        fair = next(word for word in words if word * outcomes % 2**64 >= 2**64 % outcomes)
        choice = fair * outcomes >> 64
        for bound in bounds:
            outcomes //= bound
            place, choice = divmod(choice, outcomes)
            cards[place], cards[bound - 1] = cards[bound - 1], cards[place]
    return lot, tuple(type(pack)(cards[at : at + size]) for at in range(0, len(cards), size))


def test_the_reference_cipher_gives_the_published_keystream():
    assert struct.pack("<Q", next(chacha8(bytes(32), bytes(8)))).hex() == "3e00ef2f895f40d6"


@pytest.mark.parametrize("name", PACKS)
@pytest.mark.parametrize("seed", ["", "tests", "Grüß Gott ♠"])
def test_deals_are_those_of_an_independent_chacha8_shuffle(name, seed):
    game, rules, pack = PACKS[name]
    table = new_table(game, seed, **rules)
    for board in (*range(1, 49), 2**31, 2**32 - 1):
        table.start_board(board)
        lot, hands = reference_deal(pack, seed, board)
        assert table.deal.hands == hands
        assert table.deal.dealer == ("W" if game == "schafkopf" else SEATS[lot % 4])


def test_a_draw_that_would_bias_the_shuffle_is_rejected():
    table = new_table("bridge", "tests")
    table.start_board(REJECTING_BOARD)
    assert table.deal.hands == reference_deal(FRENCH_PACK, "tests", REJECTING_BOARD)[1]


def test_later_hands_do_not_depend_on_the_play_or_the_rules():
    for nil_bonus in (50, 100):
        table = new_table("spades", floor=-100_000, target=100_000, nil_bonus=nil_bonus)
        for hand_no in range(1, 6):
            table.start_board(7, hand_no)
            assert table.deal.hands == reference_deal(FRENCH_PACK, "tests", 7, hand_no)[1]
            play_out(table, random.Random(nil_bonus))


def test_each_seat_board_and_phase_has_its_own_random_numbers():
    def draws(seed, board, bidding_draws):
        table = new_table("bridge", seed)
        table.start_board(board)
        bidding = [table.view(seat).rng.random() for seat in SEATS for _ in range(bidding_draws)]
        for call in ("1C", "Pass", "Pass", "Pass"):
            table.apply(call)
        return bidding + [table.view(seat).rng.random() for seat in SEATS]

    assert len({*draws("a", 1, 1), *draws("a", 2, 1), *draws("b", 1, 1)}) == 24
    assert draws("a", 1, 0) == draws("a", 1, 5)[-4:]


@pytest.mark.processes
def test_a_processor_without_the_quick_instructions_plays_alike():
    for out, environment in (("quick", {}), ("plain", {"TRICKWISE_PLAIN_BITS": "1"})):
        options = "--boards=300", "--seed=s", "--workers=0", "--out", out
        command("match", "sayc+basic", "bbs+heuristic", *options, env=os.environ | environment)
    assert all_rows("quick") == all_rows("plain")
