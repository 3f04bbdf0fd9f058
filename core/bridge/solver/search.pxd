# The search. It only ever asks whether the leader's side can take so many tricks.

from libc.stdint cimport uint64_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.solver.memory cimport memory_t
from trickwise.core.bridge.solver.ordering cimport row_t, shape_t
from trickwise.core.bridge.solver.position cimport answer_t, position_t, trick_t


ctypedef struct solver_t:
    memory_t memory
    const row_t* weights
    const shape_t* shapes
    uint64_t turns  # A measure of its work.
    bint heeds_signals, is_stopped  # After Ctrl-C its answers mean nothing.
    cardset_t hands[4]  # What it solved last, since its memory is of use only for the same deal.
    int strain
    int tricks, left  # What the leader's side took there, and of how many.


# Nobody else uses a solver until it is given back. It is NULL if there is no memory for one.
cdef solver_t* borrow_solver() noexcept nogil
cdef void give_back(solver_t* solver) noexcept nogil
# The answer once `trick` has so many cards, of which there may be none or four.
cdef answer_t answer_after(
    solver_t* solver, const position_t* position, const trick_t* trick, int cards
) noexcept nogil
