"""Plays many boards side by side, so that a batch robot decides at all their tables in one call.

This is only a rehearsal, which notes each action. A referee then plays the notes onto the sheet.
If anything at all goes wrong, the ordinary referee plays those boards singly and finds the fault.
"""

from trickwise.robots.encoder import encoder_of
from trickwise.robots.runtime.faults import is_interrupt
from trickwise.robots.runtime.pauses import running_time
from trickwise.tournament.engine.referee import Referee

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport uint32_t
from libc.string cimport memset

from trickwise.core.boards cimport Boards
from trickwise.core.chance cimport Random, rng_t
from trickwise.core.dealing cimport deal_t, streams_t
from trickwise.core.rulebook cimport Rulebook, state_t
from trickwise.core.sets cimport ActionSet, CardSet
from trickwise.core.view cimport MAX_PHASES, OVER, PLAY, is_legal, view_t
from trickwise.robots.base cimport Proxy, Robot, choose
from trickwise.robots.encoder cimport Encoder, question_t
from trickwise.tournament.engine.sheet cimport Sheet, cursor_t


class RehearsalFailed(Exception):
    """A robot failed in the rehearsal."""


@cython.final
cdef class ScriptedRobot(Proxy):
    """A robot that repeats the rehearsed actions, in every seat."""

    cdef object script

    cdef int choose_other(self, const view_t* view, rng_t* rng) noexcept with gil:
        return next(self.script, -1) if self.script is not None else -1


@cython.final
cdef class Lane:
    """One board of a batch. Its tables are played in turn."""

    cdef uint32_t board
    cdef deal_t deal
    cdef state_t state
    cdef streams_t streams
    cdef bytearray script
    cdef dict robots  # By side and seat, a bidder and a player, made when first needed.
    cdef int greeted  # A bit for each seat whose robots know that the table is new.
    cdef int waits_for  # The key of a batch method, or -1 when the table is finished.

    def __cinit__(self):
        self.robots = {}


@cython.final
cdef class Batcher:
    """Plays batches. `methods[side, phase]` makes a batch method; `seat(table, seat)`, robots."""

    cdef Boards boards
    cdef Rulebook rulebook
    cdef Encoder encoder
    cdef Sheet sheet
    cdef cursor_t* cursor
    cdef ScriptedRobot scripted
    cdef object referee, repeater, seatings, seat
    cdef dict methods
    cdef list lanes
    cdef int table
    cdef int sides[4]
    cdef bint is_batched[2 * MAX_PHASES]
    cdef double move_time
    cdef double seconds[2]

    def __cinit__(
        self, referee, Boards boards not None, Sheet sheet not None, seatings, seat,
        dict methods not None, int size, double move_time, adjudicator,
    ):
        self.referee, self.boards, self.rulebook = referee, boards, boards.rulebook
        self.sheet, self.cursor, self.seatings, self.seat = sheet, sheet.cursor, seatings, seat
        self.methods = {side * MAX_PHASES + phase: make for (side, phase), make in methods.items()}
        for key in range(2 * MAX_PHASES):
            self.is_batched[key] = key in self.methods
        self.move_time = move_time
        self.encoder = encoder_of(self.rulebook.game)
        self.lanes = [Lane() for _ in range(max(size, 1))]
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
                last = min(<Py_ssize_t>last_board, cursor.board + len(self.lanes) - 1)
                if not self.rehearse(last):
                    continue
                self.repeater.play(last, float("inf"))
            if cursor.board <= last or running_time() > deadline:
                break

    cdef bint rehearse(self, uint32_t last) except -1:
        cdef list lanes = self.lanes[:last - self.cursor.board + 1]
        cdef Lane lane
        # Set first, so that it stands if this process dies.
        self.cursor.singly_until, self.cursor.is_rehearsing = last, True
        self.seconds = [0, 0]
        try:
            for at, lane in enumerate(lanes):
                lane.board, lane.script = self.cursor.board + at, bytearray()
                self.boards.deal(lane.board, 1, &lane.deal)
            for self.table in range(len(self.seatings)):
                self.play_tables(lanes)
        except RehearsalFailed:
            return False
        finally:
            self.cursor.deciding, self.cursor.is_rehearsing = -1, False
        self.cursor.singly_until = 0
        self.scripted.script = iter(b"".join([lane.script for lane in lanes]))
        for side in range(2):
            self.cursor.timed_seconds[side] += self.seconds[side]
        return True

    cdef play_tables(self, list lanes):
        """One table of each board, so that no batch holds a deal twice."""
        cdef Lane lane
        cdef int key, fullest
        cdef int waiting[2 * MAX_PHASES]
        self.sides = [bool(side) for side in self.seatings[self.table]]
        methods = {}
        for lane in lanes:
            memset(&lane.state, 0, sizeof(state_t))
            lane.greeted = 0
            self.start_hand(lane, &lane.deal)
            self.advance(lane)
        while True:
            memset(waiting, 0, sizeof(waiting))
            for lane in lanes:
                if lane.waits_for >= 0:
                    waiting[lane.waits_for] += 1
            fullest = 0
            for key in range(2 * MAX_PHASES):
                fullest = key if waiting[key] > waiting[fullest] else fullest
            if not waiting[fullest]:
                return
            self.ask(methods, fullest, [lane for lane in lanes if lane.waits_for == fullest])

    cdef start_hand(self, Lane lane, const deal_t* deal):
        self.cursor.deciding = -1
        self.boards.dealer.streams(lane.board, lane.state.view.hand_no + 1, &lane.streams)
        self.boards.start_hand(&lane.state, deal)

    cdef int advance(self, Lane lane) except -1:
        """Play on until a batch method must decide."""
        cdef state_t* state = &lane.state
        cdef deal_t deal
        while state.view.phase != OVER or self.rulebook.plays_on(state):
            if state.view.phase == OVER:
                self.boards.deal(lane.board, state.view.hand_no + 1, &deal)
                self.start_hand(lane, &deal)
                continue
            lane.waits_for = self.sides[state.actor] * MAX_PHASES + state.view.phase
            if self.is_batched[lane.waits_for]:
                return 0
            self.ask_singly(lane)
        lane.waits_for = -1
        return 0

    cdef int ask_singly(self, Lane lane) except -1:
        cdef int seat = lane.state.actor, playing = lane.state.view.phase == PLAY
        cdef double started = self.start_clock(seat)
        place = 4 * self.sides[seat] + seat
        if place not in lane.robots:
            lane.robots[place] = self.seat(self.table, seat)
        bidder, player = lane.robots[place]
        if not lane.greeted >> seat & 1:
            lane.greeted |= 1 << seat
            (<Robot?>bidder).new_table()
            if player is not bidder:
                (<Robot?>player).new_table()
        cdef Robot robot = <Robot?>(player if playing else bidder)
        cdef int choice = choose(robot, &lane.state.view, &lane.streams.rng[seat][playing])
        if not is_legal(&lane.state.view, choice):  # It may be holding a Ctrl-C to pass on.
            robot.failure(choice, self.rulebook.view_of(&lane.state.view, Random()))
        self.stop_clock(self.sides[seat], started)
        return self.take(lane, choice)

    cdef ask(self, dict methods, int key, list lanes):
        cdef Lane lane
        cdef int i, size = len(lanes), phase = key % MAX_PHASES
        cdef ActionSet kind = self.rulebook.no_actions(phase)
        cdef double started = self.start_clock((<Lane>lanes[0]).state.actor)
        cdef question_t* rows = <question_t*>PyMem_Calloc(size, sizeof(question_t))
        if not rows:
            raise MemoryError
        try:
            for i, lane in enumerate(lanes):
                rows[i].view = &lane.state.view
                rows[i].rng = &lane.streams.rng[lane.state.actor][phase == PLAY]
            try:
                if key not in methods:
                    methods[key] = self.methods[key]()
                self.encoder.ask(methods[key], kind, isinstance(kind, CardSet), rows, size)
            except BaseException as error:
                if is_interrupt(error):
                    raise
                raise RehearsalFailed from None
            self.stop_clock(key // MAX_PHASES, started)
            for i, lane in enumerate(lanes):
                self.take(lane, rows[i].choice)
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

    cdef int take(self, Lane lane, int choice) except -1:
        if not is_legal(&lane.state.view, choice):
            raise RehearsalFailed
        lane.script.append(choice)
        self.rulebook.apply(&lane.state, choice)
        return 0
