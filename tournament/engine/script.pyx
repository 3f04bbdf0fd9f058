"""The actions of a rehearsal, and the robot that repeats them. See script.pxd."""

from trickwise.tournament.engine.referee import Referee

cimport cython
from cpython.object cimport PyObject

from trickwise.core.notes cimport note_values, open_notebook
from trickwise.core.view cimport PLAY, View
from trickwise.robots.base cimport choose


cdef enum:
    FAULT = 255  # In place of an action.


@cython.final
cdef class Script:
    def __cinit__(self):
        self.robots = {}
        self.clear()

    cdef clear(self):
        self.actions, self.notes, self.faults = bytearray(), {}, {}

    cdef add(self, int choice, dict notes):
        if notes:
            self.notes[len(self.actions)] = notes
        self.actions.append(choice)

    cdef add_fault(self, tuple fault):
        self.faults[len(self.actions)] = fault
        self.actions.append(FAULT)

    cdef Robot robot_for(self, const state_t* state, int side, int table, object seat):
        place = 4 * side + state.actor
        if place not in self.robots:
            self.robots[place] = seat(table, state.actor)
        bidder, player = self.robots[place]
        if not self.greeted >> state.actor & 1:
            self.greeted |= 1 << state.actor
            (<Robot?>bidder).new_table()
            if player is not bidder:
                (<Robot?>player).new_table()
        return <Robot?>(player if state.view.phase == PLAY else bidder)


@cython.final
cdef class ScriptedRobot(Proxy):
    cdef learn(self, list scripts):
        cdef Script script
        cdef Py_ssize_t start = 0
        self.actions = b"".join([script.actions for script in scripts])
        self.notes, self.faults, self.made = {}, {}, 0
        for script in scripts:
            for at, values in script.notes.items():
                self.notes[start + at] = values
            for at, fault in script.faults.items():
                self.faults[start + at] = fault
            start += len(script.actions)

    cdef object referee(self, boards, sheet, seatings, adjudicator, chargeable):
        lineup = [[(self, self)] * 4] * len(seatings)
        untimed = (True, True), float("inf")
        return Referee(boards, sheet, seatings, lineup, *untimed, adjudicator, chargeable)

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept with gil:
        if self.actions is None or self.made == len(self.actions):
            return -1
        if self.notes and self.made in self.notes:
            note_values(view, self.notes[self.made])
        self.made += 1
        return self.actions[self.made - 1]

    cdef tuple failure(self, int choice, View view):
        return (self.faults or {}).get(self.made - 1) or Proxy.failure(self, choice, view)


cdef int choose_noting(Robot robot, const view_t* view, rng_t* rng, Notepad notepad) noexcept:
    notepad.view = view
    cdef PyObject* notebook = open_notebook(<PyObject*>notepad)
    cdef int choice = choose(robot, view, rng)
    open_notebook(notebook)
    return choice
