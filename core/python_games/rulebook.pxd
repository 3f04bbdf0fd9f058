from trickwise.core.dealing cimport deal_t
from trickwise.core.python_games.places cimport Kit
from trickwise.core.python_games.table cimport CardTable
from trickwise.core.rulebook cimport MAX_TABLES, Rulebook, state_t


cdef class PythonRulebook(Rulebook):
    cdef Kit kit
    cdef object instance  # The game's own object, which is made only when a hand is first played.
    cdef list tables  # By slot.
    cdef unsigned int next_slot
    cdef double weights[4 * MAX_TABLES]  # Of each seat's total in a margin.

    cdef CardTable begin(self, const deal_t* deal, int hand_no, const int* totals)
    cdef int advance(self, CardTable table, int action) except -1
    cdef int close_hand(self, CardTable table) except -1
    # Make `state` a copy of a table, which is kept for that state's next action.
    cdef int keep(self, CardTable table, state_t* state) except -1
    cdef CardTable table_of(self, const state_t* state)
    cdef object mistake(self, CardTable table, error, int action)
