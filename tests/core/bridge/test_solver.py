"""The double-dummy solver, against DDS and plain minimax. `--thorough` tries far more deals."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trickwise
from support import dds
from support.deals import after, dealt, freak, legal
from trickwise.core.bridge.par import par
from trickwise.core.bridge.solver.solving import most_tricks, table_of, tricks_by_card
from trickwise.core.seats import SEATS
from trickwise.robots import Card, Deal, Hand, Strain, Vulnerability, solve_table, solve_tricks

STRAINS = list(Strain)
DEAL = "N:QJ6.K652.J85.T98 873.J97.AT764.Q4 K5.T83.KQ9.A7652 AT942.AQ4.32.KJ3"


@pytest.fixture
def many(request):
    """Picks the usual number of deals, or the thorough one. It needs DDS."""
    pytest.importorskip("endplay")
    return lambda usual, most: range(most if request.config.getoption("thorough") else usual)


def asked(hands, strain, leader, trick):
    return hands, STRAINS[strain], SEATS[leader], [Card._members[card] for card in trick]


@cache
def minimax(hands, strain, leader, trick):
    """North-South's tricks after each legal card."""
    worth = {}
    for card in legal(hands[(leader + len(trick)) % 4], trick):
        rest, next_leader, next_trick = after(hands, strain, leader, trick, card)
        later = minimax(tuple(rest), strain, next_leader, tuple(next_trick)).values()
        choose = min if (next_leader + len(next_trick)) % 2 else max
        worth[card] = choose(later, default=0) + (not next_trick and next_leader % 2 == 0)
    return worth


@settings(max_examples=80)
@given(st.integers(), st.integers(1, 4), st.integers(0, 4), st.sampled_from([dealt, freak]))
def test_every_card_of_a_small_ending_is_worth_what_minimax_finds(seed, size, strain, deal):
    rng = random.Random(seed)
    hands, leader, trick = deal(rng, size), rng.randrange(4), []
    while worth := minimax(tuple(hands), strain, leader, tuple(trick)):
        seat = (leader + len(trick)) % 4
        left = hands[seat].bit_count()
        own = {Card._members[card]: left - n if seat % 2 else n for card, n in worth.items()}
        assert tricks_by_card(*asked(hands, strain, leader, trick)) == own
        assert most_tricks(*asked(hands, strain, leader, trick)) == max(own.values())
        hands, leader, trick = after(hands, strain, leader, trick, rng.choice(list(worth)))
    minimax.cache_clear()


@pytest.mark.parametrize("deal", [dealt, freak])
def test_endings_of_every_size_agree_with_dds(many, deal):
    for seed in many(1500, 30_000):
        rng = random.Random(seed)
        question = asked(deal(rng, 4 + seed % 6), rng.randrange(5), rng.randrange(4), [])
        assert tricks_by_card(*question) == dds.tricks_by_card(*question), seed


@pytest.mark.long_run
@pytest.mark.parametrize(("deal", "most"), [(dealt, 1000), (freak, 100)])
def test_whole_tables_and_their_par_agree_with_dds(many, deal, most):
    rng = random.Random(1)
    for _ in many(5, most):
        table = table_of(hands := deal(rng))
        assert table == dds.table_of(hands), hands
        for dealer, vulnerable in ((seat, each) for seat in SEATS for each in Vulnerability):
            ours, theirs = (find(table, dealer, vulnerable) for find in (par, dds.par))
            assert (ours.ns_score, {*ours.contracts}) == (theirs.ns_score, {*theirs.contracts})


@pytest.mark.long_run
def test_every_card_of_played_hands_agrees_with_dds(many):
    for seed in many(10, 300):
        rng = random.Random(seed)
        hands, strain, leader, trick = dealt(rng), seed % 5, seed % 4, []
        while any(hands):
            worth = tricks_by_card(*asked(hands, strain, leader, trick))
            assert worth == dds.tricks_by_card(*asked(hands, strain, leader, trick)), seed
            good = [card for card in worth if worth[card] == max(worth.values())]
            card = rng.choice(good if rng.random() < 0.8 else list(worth))
            hands, leader, trick = after(hands, strain, leader, trick, card.code)


def test_authors_solve_a_deal_or_an_ending():
    assert solve_tricks(Deal(DEAL), "S", "E") == 8
    assert solve_table(Deal(DEAL))["NT"] == [6, 6, 6, 6]
    assert (
        solve_tricks([Hand(each) for each in ("AQ...", "K3...", "54...", "76...")], "NT", "N") == 2
    )


@pytest.mark.parametrize(
    ("hands", "cause"),
    [
        (DEAL, "needs a bridge Deal"),
        (None, "needs a bridge Deal"),
        ([Hand("A...")] * 4, "SA is in two hands"),
        ([Hand(each) for each in ("AK...", ".A..", "..A.", "...A")], "2, 1, 1, 1 cards"),
    ],
)
def test_what_is_no_deal_is_refused(hands, cause):
    for solve in (solve_table, lambda deal: solve_tricks(deal, "S", "N")):
        with pytest.raises(trickwise.UsageError, match=cause):
            solve(hands)


@given(
    st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 63).map(lambda at: 1 << at), max_size=5),
    st.lists(st.sampled_from(list(Card._members.values())), max_size=5),
)
def test_any_position_is_solved_or_refused(hands, trick):
    try:
        tricks = most_tricks(hands, Strain.SPADES, SEATS[0], trick)
    except trickwise.UsageError:
        return
    assert 0 <= tricks <= hands[3].bit_count()


def test_a_revoke_is_refused():
    hands = [Hand(each).mask for each in ("A...", "K...", "QJ...", "T9...")]
    with pytest.raises(trickwise.UsageError, match="no play leads to this position"):
        most_tricks(hands, Strain.NOTRUMP, SEATS[0], [Card("S2"), Card("H2")])


def test_threads_solve_side_by_side():
    deals = [dealt(random.Random(seed), 9) for seed in range(60)]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(table_of, deals)) == [*map(table_of, deals)]


def test_ctrl_c_stops_a_long_search_and_spoils_no_later_one():
    # Each hand has a void, and the ranks are interleaved, which is as hard as deals get.
    hard = Deal("N:.Q853.AJ962.KT74 Q853.AJ962.KT74. AJ962.KT74..Q853 KT74..Q853.AJ962")
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    started = time.thread_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            solve_table(hard)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert time.thread_time() - started < 2
    assert solve_tricks(Deal(DEAL), "S", "E") == 8


@pytest.mark.compiler
def test_a_compiled_robot_solves_without_the_gil():
    source = """
        from trickwise.robots.bridge.compiled cimport *
        cdef class Seer(BridgeRobot):
            cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
                cdef cardset_t hands[4]
                cdef int tricks[20]
                cdef int worth[64]
                for seat in range(4):
                    hands[seat] = FRENCH_PACK & suit_cards(seat)
                solve_table(hands, tricks)
                cdef int level = solve_tricks(hands, CLUBS, 0) - tricks[4 * CLUBS + 1] - 6
                level += solve_cards(hands, CLUBS, 1, NULL, 0, worth)
                level += worth[card_of(DIAMONDS, ACE)]
                hands[0] = hands[1]
                return bid_of(level, CLUBS) if solve_tricks(hands, CLUBS, 0) < 0 else PASS
    """
    Path("seer.pyx").write_text(dedent(source))
    assert trickwise.ask("seer.pyx", hand="KQ3.AJ3.Q432.J32") == "7C"
