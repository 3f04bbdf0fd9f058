"""Finds numbers of tricks, by asking the search whether one more or one fewer can be taken."""

from trickwise.core.bridge.calls import Strain
from trickwise.core.cards import Card
from trickwise.core.errors import UsageError
from trickwise.core.seats import Seat

from libc.string cimport memcpy

from trickwise.core.bits cimport count, first, holds
from trickwise.core.bridge.estimator cimport estimate
from trickwise.core.bridge.solver.memory cimport forget
from trickwise.core.bridge.solver.position cimport (
    WINS, add_card, legal_cards, lowest_of_runs, trick_t
)
from trickwise.core.bridge.solver.question cimport pose, question_t
from trickwise.core.bridge.solver.search cimport answer_after, borrow_solver, give_back, solver_t


cdef enum:
    IMPOSSIBLE = -1
    NO_MEMORY = -2
    STOPPED = -3
    NO_GUESS = -1


cdef void turn_to(solver_t* solver, const question_t* question) noexcept nogil:
    """Clear the memory unless this is the last deal again. A small memory is a quick one."""
    cdef cardset_t new = 0
    cdef int seat
    for seat in range(4):
        new |= question.hands[seat] & ~solver.hands[seat]
    if new or solver.strain != question.strain:
        forget(&solver.memory)
        memcpy(solver.hands, question.hands, sizeof(solver.hands))
        solver.strain = question.strain


cdef int leaders_tricks(
    solver_t* solver, question_t* question, const trick_t* trick, int played, int guess,
    int least, int most,
) noexcept nogil:
    """The tricks of the side that led, which are known to be from `least` to `most`."""
    while least < most:
        question.position.need = min(max(guess, least + 1), most)
        if answer_after(solver, &question.position, trick, played) & WINS:
            least = question.position.need
        else:
            most = question.position.need - 1
    return least


cdef void weigh_cards(
    solver_t* solver, question_t* question, cardset_t hand, int best, int* worth
) noexcept nogil:
    """Fill in each legal card's tricks for its own side, given the leader's after the `best`."""
    cdef int seat = question.played, left = question.position.left, tricks = best, card, place
    cdef int least = best if seat & 1 else 0, most = left if seat & 1 else best
    cdef cardset_t legal = legal_cards(&question.position, &question.trick, seat)
    cdef trick_t after
    while hand:
        card = first(hand)
        hand &= hand - 1
        place = question.places[card]
        if holds(lowest_of_runs(legal), place):  # The rest of its run come next, and are as good.
            add_card(&question.position, &question.trick, &after, seat, place)
            tricks = leaders_tricks(solver, question, &after, seat + 1, tricks, least, most)
        if holds(legal, place):
            worth[card] = left - tricks if seat & 1 else tricks


cdef int solve(
    const cardset_t* hands, int strain, int leader, const int* trick, int played, int* worth,
    int guess, bint heeds_signals,
) noexcept nogil:
    """As `solve_cards`, with a guess at the tricks of the side that led."""
    cdef question_t question
    if not pose(&question, hands, strain, leader, trick, played):
        return IMPOSSIBLE
    cdef int left = question.position.left
    if guess == NO_GUESS and left == 13:
        guess = <int>(13.5 - estimate(question.hands, strain, leader + 3 & 3).tricks)
    cdef solver_t* solver = borrow_solver()
    if not solver:
        return NO_MEMORY
    if guess == NO_GUESS:  # A robot solves one likely deal after another.
        guess = solver.tricks if solver.left == left else (left + 1) // 2
    solver.heeds_signals = heeds_signals
    turn_to(solver, &question)
    cdef int tricks = leaders_tricks(solver, &question, &question.trick, played, guess, 0, left)
    solver.tricks, solver.left = tricks, left
    if worth:
        weigh_cards(solver, &question, hands[leader + played & 3], tricks, worth)
    tricks = STOPPED if solver.is_stopped else left - tricks if played & 1 else tricks
    give_back(solver)
    return tricks


cdef int fill_table(const cardset_t* hands, int* tricks, bint heeds_signals) noexcept nogil:
    cdef int left = count(hands[0]), strain, turn, leader, taken = 0, guess
    for strain in range(5):
        for turn in range(4):  # Partners seldom differ, so they follow each other.
            leader = turn >> 1 | turn << 1 & 2
            guess = NO_GUESS if not turn else taken if turn & 1 else left - taken
            taken = solve(hands, strain, leader, NULL, 0, NULL, guess, heeds_signals)
            if taken < 0:
                return taken
            tricks[4 * strain + (leader + 3 & 3)] = left - taken
    return 0


cdef int solve_tricks(const cardset_t* hands, int strain, int declarer) noexcept nogil:
    if not 0 <= declarer < 4:
        return IMPOSSIBLE
    cdef int taken = solve(hands, strain, declarer + 1 & 3, NULL, 0, NULL, NO_GUESS, False)
    return taken if taken < 0 else count(hands[0]) - taken


cdef int solve_table(const cardset_t* hands, int* tricks) noexcept nogil:
    return fill_table(hands, tricks, False)


cdef int solve_cards(
    const cardset_t* hands, int strain, int leader, const int* trick, int played, int* worth
) noexcept nogil:
    return solve(hands, strain, leader, trick, played, worth, NO_GUESS, False)


cdef int checked(int outcome) except -1:
    if outcome == NO_MEMORY:
        raise MemoryError
    if outcome == IMPOSSIBLE:
        raise UsageError("no play leads to this position, so it cannot be solved")
    return -1 if outcome == STOPPED else outcome  # The signal's exception is already set.


cdef int solve_for_python(hands, strain, leader, trick, int* worth) except -1:
    cdef cardset_t masks[4]
    cdef int cards[3]
    cdef int outcome, played = len(trick), trumps = Strain(strain).code, seat = Seat(leader).code
    if len(hands) != 4 or played > 3:
        return checked(IMPOSSIBLE)
    masks = list(hands)
    for at in range(played):
        cards[at] = Card(trick[at]).code
    with nogil:
        outcome = solve(masks, trumps, seat, cards, played, worth, NO_GUESS, True)
    return checked(outcome)


def most_tricks(hands, strain, leader, trick=()):
    """The remaining tricks that the side on turn can win. `hands` are masks, from North."""
    return solve_for_python(hands, strain, leader, trick, NULL)


def tricks_by_card(hands, strain, leader, trick=()):
    """As `most_tricks`, after each legal card."""
    cdef int worth[64]
    worth = [-1] * 64
    solve_for_python(hands, strain, leader, trick, worth)
    return {Card._members[card]: worth[card] for card in range(64) if worth[card] >= 0}


def table_of(hands):
    """Declarer's tricks in each strain, from North."""
    cdef cardset_t masks[4]
    cdef int tricks[20]
    cdef int outcome
    if len(hands) != 4:
        return checked(IMPOSSIBLE)
    masks = list(hands)
    with nogil:
        outcome = fill_table(masks, tricks, True)
    checked(outcome)
    return {each: [tricks[4 * <int>each.code + seat] for seat in range(4)] for each in Strain}
