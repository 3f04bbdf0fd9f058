"""For training the ordering: what each card would cost the search, and its facts."""

from trickwise.core.errors import UsageError

from trickwise.core.bits cimport cardset_t, holds
from trickwise.core.bridge.solver.memory cimport forget
from trickwise.core.bridge.solver.ordering cimport (
    describe_card, describe_suit, describe_turn, facts_t, likely_cards, merit, row_count, row_t,
    start_facts, use_of,
)
from trickwise.core.bridge.solver.position cimport (
    WINS, add_card, legal_cards, lowest_of_runs, trick_t
)
from trickwise.core.bridge.solver.question cimport pose, question_t
from trickwise.core.bridge.solver.search cimport answer_after, borrow_solver, give_back, solver_t
from trickwise.core.bridge.solver.sure_tricks cimport quick_tricks

ROWS = row_count()


def try_cards(list hands, int strain, int leader, list trick, int need):
    """For each choice: the card, whether it works, the turns to show that, its merit and its rows.

    A card that the solver does not rank has no rows.
    `need` is the leader's. There are no choices where the leader can simply cash that many.
    """
    cdef cardset_t masks[4]
    cdef int cards[4]
    cdef question_t question
    cdef int card, seat = len(trick)
    masks, cards = hands, (trick + [0] * 4)[:4]
    is_posed = pose(&question, masks, strain, leader, cards, seat)
    if not (is_posed and 0 < need <= question.position.left):
        raise UsageError("there is no such position")
    question.position.need = need
    if not seat and quick_tricks(&question.position):
        return []
    cdef cardset_t choices = lowest_of_runs(legal_cards(&question.position, &question.trick, seat))
    cdef cardset_t likely = likely_cards(&question.trick, seat, choices)
    return [
        (card, *try_card(&question, question.places[card], holds(likely, question.places[card])))
        for card in range(64)
        if holds(masks[leader + seat & 3], card) and holds(choices, question.places[card])
    ]


cdef tuple try_card(const question_t* question, int card, bint is_likely):
    cdef int seat = question.played
    cdef int use = use_of(&question.position, &question.trick, seat, card >> 4)
    cdef const row_t* picked[32]
    cdef facts_t facts
    cdef trick_t after
    cdef solver_t* solver = borrow_solver()
    if not solver:
        raise MemoryError
    cdef const row_t* weights = solver.weights
    start_facts(&facts, weights, solver.shapes, picked)
    describe_turn(&facts, &question.position, &question.trick, seat)
    describe_suit(&facts, &question.position, seat, card >> 4, use)
    describe_card(&facts, &question.position, &question.trick, seat, card, use)
    add_card(&question.position, &question.trick, &after, seat, card)
    forget(&solver.memory)
    solver.turns = 1
    cdef bint wins = answer_after(solver, &question.position, &after, seat + 1) & WINS != 0
    turns = solver.turns
    give_back(solver)
    rows = [picked[at] - weights for at in range(is_likely * (facts.picked - picked))]
    return wins != seat & 1, turns, merit(&facts.sum), rows
