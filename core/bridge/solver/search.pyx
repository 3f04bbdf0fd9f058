"""Null-window search, which remembers each answer for all the positions that share its reasons.

That is Matthew Ginsberg's partition search. position.pxd says what an answer is.
"""

from pathlib import Path

from trickwise.core.errors import TrickwiseError

from libc.stdlib cimport calloc, free

from trickwise.core.bits cimport bit, first, holds, last
from trickwise.core.bridge.solver.memory cimport (
    expect, forget, key_of, recall, remember, shelf_for, shelf_t
)
from trickwise.core.bridge.solver.ordering cimport (
    SHAPES, describe_card, describe_suit, describe_turn, facts_t, fill_shapes, likely_cards, merit,
    row_count, start_facts, use_of,
)
from trickwise.core.bridge.solver.position cimport (
    WINS, add_card, gather, higher_than, legal_cards, lowest_of_runs, ranks_before, suit_around,
    suit_bits,
)
from trickwise.core.bridge.solver.sure_tricks cimport quick_tricks, trump_tricks


cdef extern from * nogil:
    """
    #define tw_swap(place, value) __atomic_exchange_n(place, value, __ATOMIC_ACQ_REL)
    """
    solver_t* swap "tw_swap"(solver_t** place, solver_t* value)
    int check_signals "PyErr_CheckSignals"()  # This leaves any exception set, for the caller.

cdef enum:
    SPARE_SOLVERS = 16
    SIGNAL_TURNS = 1 << 18
    KNOWN_LEAD = 90  # The merit added to a lead that has worked with the same suit lengths.

cdef solver_t* spares[SPARE_SOLVERS]
cdef shape_t ALL_SHAPES[SHAPES]
fill_shapes(ALL_SHAPES)

cdef bytes WEIGHTS = Path(__file__).with_name("ordering.weights").read_bytes()
cdef const row_t* ROWS = <row_t*><char*>WEIGHTS
cdef Py_ssize_t WEIGHTS_SIZE = sizeof(row_t) * row_count()
if len(WEIGHTS) != WEIGHTS_SIZE:
    raise TrickwiseError(f"the solver's weights must have {WEIGHTS_SIZE} bytes: install it again")


cdef solver_t* borrow_solver() noexcept nogil:
    cdef solver_t* solver
    cdef int at
    for at in range(SPARE_SOLVERS):
        solver = swap(&spares[at], NULL)
        if solver:
            return solver
    solver = <solver_t*>calloc(1, sizeof(solver_t))  # Pages cost nothing until they are used.
    if solver:
        solver.weights, solver.shapes = ROWS, ALL_SHAPES
        forget(&solver.memory)
    return solver


cdef void give_back(solver_t* solver) noexcept nogil:
    cdef int at = 0
    solver.heeds_signals = solver.is_stopped = False
    while solver and at < SPARE_SOLVERS:
        solver = swap(&spares[at], solver)
        at += 1
    free(solver)


cdef inline int list_cards(
    const solver_t* solver, const position_t* position, const trick_t* trick, int seat,
    cardset_t cards, int* listed,
) noexcept nogil:
    """List some cards, each with its merit in the bits above it, and return how many there are."""
    cdef facts_t of_turn, of_suit, of_card
    cdef int number = 0, suit, use, card
    start_facts(&of_turn, solver.weights, solver.shapes, NULL)
    describe_turn(&of_turn, position, trick, seat)
    while cards:
        suit = first(cards) >> 4
        use, of_suit = use_of(position, trick, seat, suit), of_turn
        describe_suit(&of_suit, position, seat, suit, use)
        while cards & suit_bits(suit):
            card, of_card = first(cards), of_suit
            cards &= cards - 1
            describe_card(&of_card, position, trick, seat, card, use)
            listed[number] = merit(&of_card.sum) << 6 | card
            number += 1
    return number


cdef inline cardset_t rest_of_run(cardset_t ranks, cardset_t hand, int card) noexcept nogil:
    """If the last of a suit's `ranks` is in a hand, the cards there that follow it in sequence."""
    cdef cardset_t top = ranks & suit_around(card)
    cdef cardset_t lowest = top & ~(top >> 1) & hand
    return (hand + (lowest << 1) ^ hand) & hand


cdef inline answer_t best_card(
    solver_t* solver, const position_t* position, const trick_t* trick, int seat, int* chosen
) noexcept nogil:
    """Try a seat's cards until one works. A leader may come with a favourite in `chosen`."""
    cdef cardset_t legal = legal_cards(position, trick, seat), cards = lowest_of_runs(legal)
    cdef answer_t answer, answers = 0, wanted = 0 if seat & 1 else WINS
    cdef trick_t after
    cdef cardset_t likely = likely_cards(trick, seat, cards)
    cdef int listed[13]
    cdef int number = 0, card, at, best
    solver.turns += 1
    if likely & likely - 1:
        number = list_cards(solver, position, trick, seat, likely, listed)
        for at in range(0 if seat else number):
            listed[at] += (KNOWN_LEAD << 6) * (listed[at] & 63 == chosen[0])
    while cards:
        best = 0
        for at in range(number):
            best = max(best, listed[at] & -<int>holds(cards, listed[at] & 63))
        card = best & 63 if best else last(cards)
        add_card(position, trick, &after, seat, card)
        answer = go_on(solver, position, &after, seat + 1)
        if answer & WINS == wanted:
            if not seat:
                chosen[0] = card
            return answer
        answers |= answer
        cards ^= bit(card)
        if not holds(answer, card):
            cards &= ~suit_around(card) | answer  # Its rank did not matter, so its like fail too.
            # One card stands for each run, so a run must be whole wherever the answer is used.
            answers |= rest_of_run(answer, legal, card)
    return answers


cdef inline answer_t go_on(
    solver_t* solver, const position_t* position, const trick_t* trick, int cards
) noexcept nogil:
    # Each seat has its own copy of `best_card`, from which the compiler drops what it cannot need.
    if cards == 1:
        return second_seat(solver, position, trick)
    if cards == 2:
        return third_seat(solver, position, trick)
    if cards == 3:
        return fourth_seat(solver, position, trick)
    return next_trick(solver, position, trick)


cdef answer_t second_seat(
    solver_t* solver, const position_t* position, const trick_t* trick
) noexcept nogil:
    return best_card(solver, position, trick, 1, NULL)


cdef answer_t third_seat(
    solver_t* solver, const position_t* position, const trick_t* trick
) noexcept nogil:
    return best_card(solver, position, trick, 2, NULL)


cdef answer_t fourth_seat(
    solver_t* solver, const position_t* position, const trick_t* trick
) noexcept nogil:
    return best_card(solver, position, trick, 3, NULL)


cdef inline answer_t next_trick(
    solver_t* solver, const position_t* position, const trick_t* trick
) noexcept nogil:
    cdef position_t after
    cdef int card = first(trick.best), need = position.need - (not trick.winner & 1)
    cdef cardset_t ranks = 0
    if trick.played & suit_around(card) != trick.best:  # It has won by its rank.
        ranks = higher_than(card) | trick.best
    if not 0 < need < position.left:
        return ranks if need else ranks | WINS
    gather(position, trick, &after)
    after.need = position.left - need if trick.winner & 1 else need
    cdef answer_t answer = ranks_before(first_seat(solver, &after), trick.played) | ranks
    return answer ^ WINS if trick.winner & 1 else answer


cdef answer_t first_seat(solver_t* solver, const position_t* position) noexcept nogil:
    cdef uint64_t key = key_of(position), turns = solver.turns
    cdef int refutation = position.left + 1 - position.need
    cdef answer_t answer
    expect(&solver.memory, key)
    if position.trumps:
        answer = trump_tricks(position, 1, refutation) or trump_tricks(position, 3, refutation)
        if answer:
            return answer ^ WINS
    answer = quick_tricks(position)
    if answer:
        return answer
    cdef const shelf_t* shelf = shelf_for(&solver.memory, key)
    if recall(&solver.memory, shelf, position, &answer) or solver.is_stopped:
        return answer
    cdef int lead = shelf.lead - 1
    answer = best_card(solver, position, NULL, 0, &lead)
    if solver.heeds_signals and turns ^ solver.turns >= SIGNAL_TURNS and not solver.is_stopped:
        with gil:
            solver.is_stopped = check_signals() < 0
    if not solver.is_stopped:
        remember(&solver.memory, position, answer, lead)
    return answer


cdef answer_t answer_after(
    solver_t* solver, const position_t* position, const trick_t* trick, int cards
) noexcept nogil:
    return go_on(solver, position, trick, cards) if cards else first_seat(solver, position)
