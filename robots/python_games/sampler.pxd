from libc.stdint cimport uint8_t

from trickwise.core.bits cimport cardset_t
from trickwise.core.python_games.events cimport MAX_EVENTS, PLACES
from trickwise.core.python_games.rulebook cimport PythonRulebook
from trickwise.core.randomness cimport rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport view_t
from trickwise.robots.search.evidence cimport Drawer


# Cards that went from one place to another, or the one card that was played or shown.
ctypedef struct movement_t:
    cardset_t seen  # Empty if they were hidden.
    int size, source, to, event
    cardset_t could_leave, could_stay  # What the two places may have held beforehand.


cdef class WorldMaker(Drawer):
    cdef PythonRulebook rulebook
    cdef view_t view
    cdef movement_t movements[MAX_EVENTS]
    cdef int movement_count
    cdef cardset_t excluded[MAX_EVENTS]  # By event, what the seat that played cannot have held.
    cdef bint learns
    cdef cardset_t sure[PLACES]
    cdef cardset_t possible[PLACES]
    cdef cardset_t open_cards  # Those that could be in several places.
    cdef int needs[PLACES]
    cdef int strides[PLACES]
    cdef double* ways
    cdef int whole  # The index in `ways` of all the needs together.
    cdef double most_histories  # Of any layout so far, or 0 if none has been tried.
    cdef uint8_t order[64]
    cdef uint8_t actions[MAX_EVENTS]

    cdef void list_movements(self) noexcept
    cdef bint count_layouts(self) except -1
    cdef void lay_cards(self, rng_t* rng, cardset_t* held) noexcept
    cdef double unplay(self, rng_t* rng, cardset_t* held) noexcept
    cdef bint replay(self, state_t* world) except -1
