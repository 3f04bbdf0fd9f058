"""Plays many tables side by side while async robots wait. See script.pxd.

A move may be costly, so a fault is written into the script, and nothing is asked twice.
"""

from trickwise.robots.runtime.pauses import running_time
from trickwise.robots.runtime.python_seat import leave_unanswered, take_unanswered
from trickwise.robots.runtime.waiting_moves import WaitingMoves

cimport cython
from libc.stdint cimport uint32_t

from trickwise.core.boards cimport Boards
from trickwise.core.notes cimport Notepad
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport is_legal
from trickwise.robots.base cimport Robot
from trickwise.robots.parallel_tables cimport Lanes
from trickwise.tournament.engine.script cimport Script, ScriptedRobot, choose_noting
from trickwise.tournament.engine.sheet cimport Sheet, cursor_t


cdef double shard_seconds(double table_seconds) noexcept:
    """Lanes stand idle while a shard's last tables end, so it must last as long as many tables."""
    return max(6 * table_seconds, min(20 * table_seconds, 45))


@cython.final
cdef class Waiter(Lanes):
    """Plays `size` tables at once. `seat(table, seat)` makes a seat's robots."""

    cdef Sheet sheet
    cdef cursor_t* cursor
    cdef ScriptedRobot scripted
    cdef Notepad notepad
    cdef object referee, repeater, seatings, seat, waiting
    cdef list scripts, tables, began, free  # By lane, and then the lanes that have no table.
    cdef dict finished  # The script of each board and table that is not yet on the sheet.
    cdef uint32_t suspect  # The board that was moving when the last process died.
    cdef double move_time, table_seconds
    cdef int tables_ended

    def __cinit__(
        self, referee, Boards boards not None, Sheet sheet not None, seatings, seat, int size,
        double move_time, adjudicator, chargeable,
    ):
        self.make_lanes(boards, max(size, 1))
        self.referee, self.move_time = referee, move_time
        self.sheet, self.cursor, self.seatings, self.seat = sheet, sheet.cursor, seatings, seat
        self.scripts = [Script() for _ in range(self.size)]
        self.tables, self.began = [0] * self.size, [0.0] * self.size
        self.scripted, self.notepad, self.finished = ScriptedRobot(), Notepad(), {}
        self.repeater = self.scripted.referee(boards, sheet, seatings, adjudicator, chargeable)
        self.suspect = self.cursor.singly_until

    def forfeit(self, kind, detail):
        self.referee.forfeit(kind, detail)

    def play(self, uint32_t last_board, double seconds):
        cdef cursor_t* cursor = self.cursor
        cdef uint32_t board
        cdef bint has_rehearsed = False
        started = running_time()
        while cursor.board <= last_board:
            board = cursor.board
            if (board, 0) in self.finished:
                tables = range(len(self.seatings))
                self.scripted.learn([self.finished.pop((board, table)) for table in tables])
                self.repeater.play(board, float("inf"))
            elif has_rehearsed and board > self.suspect and running_time() > started + seconds:
                break
            elif board == self.suspect or cursor.table:  # Alone, a death can be blamed.
                self.referee.play(board, float("inf"))
            else:
                has_rehearsed = True
                is_cut = board < self.suspect <= last_board
                self.rehearse(self.suspect - 1 if is_cut else last_board, started, seconds)
                continue
            if cursor.board == board:  # The sheet is full.
                break

    cdef rehearse(self, uint32_t last, double started, double seconds):
        """Finish whole boards from the cursor's on: at least one, and more while there is time."""
        cdef uint32_t board = self.cursor.board
        cdef int table = 0
        self.free = list(range(self.size))
        self.waiting = WaitingMoves(self.move_time, self.mark)
        self.cursor.is_rehearsing = True
        try:
            while True:
                while self.free and board <= last:
                    usual = self.table_seconds / max(self.tables_ended, 1)
                    allowed = max(seconds, shard_seconds(usual))
                    if not table and self.finished and running_time() > started + allowed:
                        last = board - 1
                        break
                    self.begin(self.free.pop(), board, table)
                    table = (table + 1) % len(self.seatings)
                    board += not table
                if not self.waiting:
                    break
                for lane, unanswered, outcome, took in self.waiting.wait():
                    self.resume(lane, unanswered, outcome, took)
        finally:
            self.waiting.close()
            self.cursor.deciding, self.cursor.is_rehearsing, self.waiting = -1, False, None
        self.cursor.singly_until = 0

    def mark(self, lane):
        """Tell the supervisor which board is moving or, with None, just that the loop is alive."""
        self.cursor.rehearsed_moves += 1
        self.cursor.deciding = 0
        if lane is not None and 0 <= lane < self.size:
            self.cursor.singly_until = self.lanes[<int>lane].board

    cdef begin(self, int lane, uint32_t board, int table):
        (<Script>self.scripts[lane]).greeted = 0
        self.tables[lane], self.began[lane] = table, running_time()
        self.cursor.deciding = -1  # Dealing may run a slow filter, which is no robot's move.
        self.start_board(lane, board)
        self.start_table(lane)
        if not self.advance(lane):
            self.end_table(lane)

    cdef int move(self, int lane) except -1 with gil:
        cdef const state_t* state = &self.lanes[lane].state
        self.mark(lane)
        started = running_time()
        cdef Robot robot = self.robot_at(lane)
        leave_unanswered()
        cdef int choice = choose_noting(robot, &state.view, self.rng_at(lane), self.notepad)
        unanswered, notes = take_unanswered(), self.notepad.tear_off()
        if unanswered is None:
            return self.take(lane, choice, notes, running_time() - started)
        self.waiting.add(lane, unanswered, running_time() - started)
        return False

    cdef resume(self, int lane, unanswered, outcome, double seconds):
        choice, notes = -1, None
        if outcome is not None:
            choice, self.rng_at(lane).state, notes = unanswered.conclude(*outcome)
        if self.take(lane, choice, notes, seconds) and not self.advance(lane):
            self.end_table(lane)

    cdef bint take(self, int lane, int choice, dict notes, double seconds) except -1:
        """Make a move, or else end the table with a fault. Returns whether it plays on."""
        cdef state_t* state = &self.lanes[lane].state
        cdef Script script = self.scripts[lane]
        fault = None
        self.cursor.timed_seconds[<int>self.side_at(lane) & 1] += seconds
        if not is_legal(&state.view, choice):  # Even a late robot may be holding a Ctrl-C.
            fault = self.robot_at(lane).failure(choice, self.view_at(lane, None))
        if seconds > self.move_time:
            fault = "timeout", f"took more than {self.move_time:g} s over a move"
        if fault:
            script.add_fault(fault)
            self.end_table(lane)
            return False
        script.add(choice, notes)
        self.rulebook.apply(state, choice)
        return True

    cdef int side_at(self, int lane) except -1:
        return self.seatings[self.tables[lane]][self.lanes[lane].state.actor]

    cdef Robot robot_at(self, int lane):
        cdef Script script = self.scripts[lane]
        state = &self.lanes[lane].state
        return script.robot_for(state, self.side_at(lane), self.tables[lane], self.seat)

    cdef end_table(self, int lane):
        cdef Script script = self.scripts[lane], fresh = Script()
        self.finished[self.lanes[lane].board, self.tables[lane]] = script
        if not script.faults:  # A move that was cancelled may yet touch its robot's seat.
            fresh.robots = script.robots
        self.scripts[lane], script.robots = fresh, None
        self.free.append(lane)
        self.table_seconds += running_time() - self.began[lane]
        self.tables_ended += 1
