# Tables that are played side by side are only rehearsed. A referee then plays their scripts onto
# the sheet, so that rows, faults and notes are made in one place.

from trickwise.core.notes cimport Notepad
from trickwise.core.randomness cimport rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport view_t
from trickwise.robots.base cimport Proxy, Robot


# What a rehearsal keeps for one lane.
cdef class Script:
    cdef bytearray actions
    cdef dict notes, faults  # By the action's place.
    cdef dict robots  # By side and seat, a bidder and a player, made when first needed.
    cdef int greeted  # A bit for each seat whose robots know that the table is new.
    cdef int waits_for  # In a batch, the key of its method, or -1 when the table is finished.

    cdef clear(self)
    cdef add(self, int choice, dict notes)
    cdef add_fault(self, tuple fault)
    # The robot that is due to move. `seat(table, seat)` makes a bidder and a player.
    cdef Robot robot_for(self, const state_t* state, int side, int table, object seat)


# A robot that repeats the rehearsed actions, in every seat.
cdef class ScriptedRobot(Proxy):
    cdef bytes actions
    cdef dict notes, faults
    cdef Py_ssize_t made

    cdef learn(self, list scripts)
    cdef object referee(self, boards, sheet, seatings, adjudicator, chargeable)


cdef int choose_noting(Robot robot, const view_t* view, rng_t* rng, Notepad notepad) noexcept
