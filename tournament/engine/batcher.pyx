"""Plays many boards side by side, so that a batch robot decides at all their tables in one call.

This is only a rehearsal, which lists each action. A referee then plays them onto the sheet.
If anything at all goes wrong, the ordinary referee plays those boards singly and finds the fault.
"""

from trickwise.core.errors import UsageError
from trickwise.robots.runtime.faults import is_interrupt
from trickwise.robots.runtime.pauses import running_time
from trickwise.tournament.engine.referee import Referee

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport PyObject
from libc.stdint cimport uint32_t
from libc.string cimport memset

from trickwise.core.boards cimport Boards
from trickwise.core.notes cimport Notepad, note_values, notes_from, open_notebook
from trickwise.core.randomness cimport Random, rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.sets cimport ActionSet, CardSet
from trickwise.core.view cimport MAX_PHASES, PLAY, View, is_legal, view_t
from trickwise.robots.base cimport Proxy, Robot, choose
from trickwise.robots.encoder cimport question_t
from trickwise.robots.parallel_tables cimport Lanes, lane_t
from trickwise.tournament.engine.sheet cimport Sheet, cursor_t


class RehearsalFailed(Exception):
    """A robot failed in the rehearsal."""


@cython.final
cdef class ScriptedRobot(Proxy):
    """A robot that repeats the rehearsed actions, in every seat."""

    cdef bytes actions
    cdef dict notes  # By the action's place.
    cdef Py_ssize_t made

    cdef learn(self, list scripts):
        cdef Script script
        cdef Py_ssize_t start = 0
        self.actions = b"".join([script.actions for script in scripts])
        self.notes, self.made = {}, 0
        for script in scripts:
            for at, values in script.notes.items():
                self.notes[start + at] = values
            start += len(script.actions)

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept with gil:
        if self.actions is None or self.made == len(self.actions):
            return -1
        if self.notes and self.made in self.notes:
            note_values(view, self.notes[self.made])
        self.made += 1
        return self.actions[self.made - 1]


@cython.final
cdef class Script:
    """What a rehearsal keeps for one board of a batch. Its tables are played in turn."""

    cdef bytearray actions
    cdef dict notes  # By the action's place.
    cdef dict robots  # By side and seat, a bidder and a player, made when first needed.
    cdef int greeted  # A bit for each seat whose robots know that the table is new.
    cdef int waits_for  # The key of a batch method, or -1 when the table is finished.

    def __cinit__(self):
        self.robots = {}


@cython.final
cdef class LazyViews:
    """The views of a batch's rows. Few robots ask for them, so they are made only then."""

    cdef Batcher batcher  # None after the call, when the tables have moved on to other seats.
    cdef list asked
    cdef tuple views

    def __call__(self):
        if self.views is None:
            if self.batcher is None:
                raise UsageError("a batch's views must be asked for before it is answered")
            self.views = tuple([self.batcher.view_at(lane) for lane in self.asked])
        return self.views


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
        lineup = [[(self.scripted, self.scripted)] * 4] * len(seatings)
        self.repeater = Referee(
            boards, sheet, seatings, lineup, (True, True), float("inf"), adjudicator
        )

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
                script.actions, script.notes = bytearray(), {}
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
        cdef int seat = own.state.actor, playing = own.state.view.phase == PLAY
        cdef double started = self.start_clock(seat)
        place = 4 * self.sides[seat] + seat
        if place not in script.robots:
            script.robots[place] = self.seat(self.table, seat)
        bidder, player = script.robots[place]
        if not script.greeted >> seat & 1:
            script.greeted |= 1 << seat
            (<Robot?>bidder).new_table()
            if player is not bidder:
                (<Robot?>player).new_table()
        cdef Robot robot = <Robot?>(player if playing else bidder)
        self.notepad.view = &own.state.view
        cdef PyObject* notebook = open_notebook(<PyObject*>self.notepad)
        cdef int choice = choose(robot, &own.state.view, self.rng_at(lane))
        open_notebook(notebook)
        notes = self.notepad.tear_off()
        if not is_legal(&own.state.view, choice):  # It may be holding a Ctrl-C to pass on.
            robot.failure(choice, self.rulebook.view_of(&own.state.view, Random()))
        self.stop_clock(self.sides[seat], started)
        return self.take(lane, choice, notes)

    cdef inline rng_t* rng_at(self, int lane) noexcept:
        cdef lane_t* own = &self.lanes[lane]
        return &own.streams.rng[own.state.actor][own.state.view.phase == PLAY]

    cdef View view_at(self, int lane):
        cdef View view = self.rulebook.view_of(&self.lanes[lane].state.view, Random())
        view.rng.rng, view.convention_cards = self.rng_at(lane)[0], self.cards[self.table]
        return view

    cdef int take_from(self, View view, int lane, int choice) except -1:
        self.rng_at(lane)[0] = view.rng.rng
        return self.take(lane, choice, notes_from(view, choice))

    cdef ask(self, dict methods, int key, list asked):
        cdef int i, lane, size = len(asked), phase = key % MAX_PHASES
        cdef ActionSet kind = self.rulebook.no_actions(phase)
        cdef double started = self.start_clock(self.lanes[<int>asked[0]].state.actor)
        cdef question_t* rows = <question_t*>PyMem_Calloc(size, sizeof(question_t))
        if not rows:
            raise MemoryError
        cdef LazyViews lazy = LazyViews()
        lazy.batcher, lazy.asked = self, asked
        try:
            for i, lane in enumerate(asked):
                rows[i].view = &self.lanes[lane].state.view
                rows[i].rng = self.rng_at(lane)
            try:
                if key not in methods:
                    methods[key] = self.methods[key]()
                self.encoder.ask(methods[key], kind, isinstance(kind, CardSet), rows, size, lazy)
            except BaseException as error:
                if is_interrupt(error):
                    raise
                raise RehearsalFailed from None
            finally:
                lazy.batcher = None
            self.stop_clock(key // MAX_PHASES, started)
            for i, lane in enumerate(asked):
                if lazy.views is None:
                    self.take(lane, rows[i].choice, None)
                else:
                    self.take_from(lazy.views[i], lane, rows[i].choice)
                self.advance(lane)
        finally:
            PyMem_Free(rows)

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
        if notes:
            script.notes[len(script.actions)] = notes
        script.actions.append(choice)
        self.cursor.deciding = -1
        self.rulebook.apply(&self.lanes[lane].state, choice)
        return 0
