"""Plays many boards side by side, so that a batch robot decides at all their tables in one call.

This is only a rehearsal, which lists each action. A referee then plays them onto the sheet.
If anything at all goes wrong, the ordinary referee plays those boards singly and finds the fault.
"""

from trickwise.robots.runtime.faults import is_interrupt
from trickwise.robots.runtime.pauses import running_time

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from trickwise.core.boards cimport Boards
from trickwise.core.notes cimport Notepad
from trickwise.core.randomness cimport Random
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport MAX_PHASES, is_legal
from trickwise.robots.base cimport Robot
from trickwise.robots.parallel_tables cimport Lanes, lane_t
from trickwise.tournament.engine.script cimport Script, ScriptedRobot, choose_noting
from trickwise.tournament.engine.sheet cimport Sheet, cursor_t


class RehearsalFailed(Exception):
    """A robot failed in the rehearsal."""


@cython.final
cdef class Batcher(Lanes):
    """Plays batches. `methods[side, phase]` makes a batch method; `seat(table, seat)`, robots."""

    cdef Sheet sheet
    cdef cursor_t* cursor
    cdef ScriptedRobot scripted
    cdef Notepad notepad
    cdef object referee, repeater, seatings, seat, cards
    cdef dict methods
    cdef list scripts
    cdef int table
    cdef int sides[4]
    cdef bint is_batched[2 * MAX_PHASES]
    cdef double move_time
    cdef double seconds[2]

    def __cinit__(
        self, referee, Boards boards not None, Sheet sheet not None, seatings, seat, cards,
        dict methods not None, int size, double move_time, adjudicator,
    ):
        self.make_lanes(boards, max(size, 1))
        self.referee = referee
        self.sheet, self.cursor, self.seatings, self.seat = sheet, sheet.cursor, seatings, seat
        self.methods = {side * MAX_PHASES + phase: make for (side, phase), make in methods.items()}
        for key in range(2 * MAX_PHASES):
            self.is_batched[key] = key in self.methods
        self.move_time, self.cards, self.notepad = move_time, cards, Notepad()
        self.scripts = [Script() for _ in range(self.size)]
        self.scripted = ScriptedRobot()
        self.repeater = self.scripted.referee(boards, sheet, seatings, adjudicator, (True, True))

    def forfeit(self, kind, detail):
        self.referee.forfeit(kind, detail)

    def play(self, uint32_t last_board, double seconds):
        cdef cursor_t* cursor = self.cursor
        cdef uint32_t last
        deadline = running_time() + seconds
        while cursor.board <= last_board:
            if cursor.board <= cursor.singly_until:
                last = min(cursor.singly_until, last_board)
                self.referee.play(last, deadline - running_time())
            else:
                last = min(<Py_ssize_t>last_board, cursor.board + self.size - 1)
                if not self.rehearse(last):
                    continue
                self.repeater.play(last, float("inf"))
            if cursor.board <= last or running_time() > deadline:
                break

    cdef bint rehearse(self, uint32_t last) except -1:
        cdef list used = self.scripts[:last - self.cursor.board + 1]
        cdef Script script
        # Set first, so that it stands if this process dies.
        self.cursor.singly_until, self.cursor.is_rehearsing = last, True
        self.seconds = [0, 0]
        try:
            for lane, script in enumerate(used):
                script.clear()
                self.start_board(lane, self.cursor.board + lane)
            for self.table in range(len(self.seatings)):
                self.play_tables(used)
        except RehearsalFailed:
            return False
        finally:
            self.cursor.deciding, self.cursor.is_rehearsing = -1, False
        self.cursor.singly_until = 0
        self.scripted.learn(used)
        for side in range(2):
            self.cursor.timed_seconds[side] += self.seconds[side]
        return True

    cdef play_tables(self, list used):
        """One table of each board, so that no batch holds a deal twice."""
        cdef Script script
        cdef int lane, key, fullest
        cdef int waiting[2 * MAX_PHASES]
        self.sides = [bool(side) for side in (*self.seatings[self.table], 0, 0)[:4]]
        methods = {}
        for lane, script in enumerate(used):
            script.greeted, self.cursor.deciding = 0, -1
            self.start_table(lane)
            self.advance(lane)
        while True:
            memset(waiting, 0, sizeof(waiting))
            for script in used:
                if script.waits_for >= 0:
                    waiting[script.waits_for] += 1
            fullest = 0
            for key in range(2 * MAX_PHASES):
                fullest = key if waiting[key] > waiting[fullest] else fullest
            if not waiting[fullest]:
                return
            asked = [lane for lane, script in enumerate(used) if script.waits_for == fullest]
            self.ask(methods, fullest, asked)

    cdef int move(self, int lane) except -1 with gil:
        cdef const state_t* state = &self.lanes[lane].state
        cdef Script script = self.scripts[lane]
        script.waits_for = self.sides[state.actor] * MAX_PHASES + state.view.phase
        if self.is_batched[script.waits_for]:
            return False
        self.ask_singly(lane, script)
        return True

    cdef int end_hand(self, int lane) except -1 with gil:
        (<Script>self.scripts[lane]).waits_for = self.cursor.deciding = -1
        return 0

    cdef int ask_singly(self, int lane, Script script) except -1:
        cdef lane_t* own = &self.lanes[lane]
        cdef int seat = own.state.actor
        cdef double started = self.start_clock(seat)
        cdef Robot robot = script.robot_for(&own.state, self.sides[seat], self.table, self.seat)
        cdef int choice = choose_noting(robot, &own.state.view, self.rng_at(lane), self.notepad)
        notes = self.notepad.tear_off()
        if not is_legal(&own.state.view, choice):  # It may be holding a Ctrl-C to pass on.
            robot.failure(choice, self.rulebook.view_of(&own.state.view, Random()))
        self.stop_clock(self.sides[seat], started)
        return self.take(lane, choice, notes)

    cdef ask(self, dict methods, int key, list asked):
        cdef int lane, choice
        cdef double started = self.start_clock(self.lanes[<int>asked[0]].state.actor)
        try:
            if key not in methods:
                methods[key] = self.methods[key]()
            answers = self.ask_batch(methods[key], asked, self.cards[self.table])
        except BaseException as error:
            if is_interrupt(error):
                raise
            raise RehearsalFailed from None
        self.stop_clock(key // MAX_PHASES, started)
        for lane, (choice, notes) in zip(asked, answers):
            self.take(lane, choice, notes)
            self.advance(lane)

    cdef double start_clock(self, int seat) except -1:
        self.cursor.deciding = seat
        self.cursor.rehearsed_moves += 1
        return running_time()

    cdef int stop_clock(self, int side, double started) except -1:
        cdef double seconds = running_time() - started
        self.seconds[side] += seconds
        if seconds > self.move_time:
            raise RehearsalFailed
        return 0

    cdef int take(self, int lane, int choice, dict notes) except -1:
        cdef Script script = self.scripts[lane]
        if not is_legal(&self.lanes[lane].state.view, choice):
            raise RehearsalFailed
        script.add(choice, notes)
        self.cursor.deciding = -1
        self.rulebook.apply(&self.lanes[lane].state, choice)
        return 0
