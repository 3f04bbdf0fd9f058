# What one seat may know. It is plain data with no pointer, so nothing leads back to the deal.

from libc.stdint cimport uint64_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.randomness cimport Random
from trickwise.core.sets cimport ActionSet
from trickwise.core.tricks cimport tricks_t


# A game numbers any further phases from OWN_PHASES.
cdef enum:
    OVER, BID, PLAY, OWN_PHASES
    MAX_PHASES = 6

cdef enum:
    GAME_WORDS = 46

ctypedef struct view_t:
    cardset_t legal  # Calls or cards, as the phase has it; empty when it is not this seat's turn.
    cardset_t hand  # The cards left to `seat`.
    int phase
    int seat  # Whose call or card this is. In bridge it may be dummy's.
    int dealer
    int hand_no  # From 1, within a game of several hands.
    bint is_assigned  # The calls were no player's choice, and say nothing of the hands.
    int totals[4]  # By seat, the score of this table's finished hands.
    tricks_t tricks
    uint64_t game[GAME_WORDS]  # The game's own part: see `bridge_of` and its like.


cdef class View:
    cdef view_t data
    cdef ActionSet no_actions, no_cards
    cdef ActionSet legal  # The same as `data.legal`, for Python.
    cdef Random rng
    cdef readonly object rules
    cdef tuple convention_cards  # By seat, or None.
    cdef dict noted  # What the robot has noted for its move, or None.
    cdef tuple advice  # The action and the notes of a compiled robot that it has asked, or None.


cdef inline bint is_legal(const view_t* view, int choice) noexcept nogil:
    return <unsigned int>choice < 64 and view.legal >> choice & 1
