"""The compiled part of `VectorEnv`."""

import numpy as np

from trickwise.core.errors import IllegalActionError, TrickwiseError, UsageError
from trickwise.core.game import plays
from trickwise.core.seats import SEATS
from trickwise.robots.runtime.python_seat import visit_folder

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport PyObject
from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from trickwise.core.bits cimport nth
from trickwise.core.boards cimport Boards
from trickwise.core.buffers cimport address, sized_address
from trickwise.core.randomness cimport Random
from trickwise.core.rulebook cimport state_t
from trickwise.core.sets cimport CardSet
from trickwise.core.view cimport MAX_PHASES, PLAY, is_legal, view_t
from trickwise.robots.base cimport Robot, choose
from trickwise.robots.parallel_tables cimport Lanes, lane_t
from trickwise.learning.rewards cimport Rewards


cdef extern from "Python.h":
    Py_ssize_t references "Py_REFCNT"(PyObject* value)

cdef enum:
    MOST_SKIPPED = 10_000
    KEPT_ARRAYS = 3

# The lanes after the learner's: a board's other table, and two for `try_out`.
cdef enum:
    OTHER_TABLE, TRIED, USUAL, SPARE_LANES

ctypedef struct place_t:
    PyObject* robots[4][2]  # By seat, and whether the cards are being played.
    bint has_learner_moved  # On this board.
    int skipped  # The boards in a row on which it has not.
    int waits_for  # The key of a batch method, or -1.

ctypedef struct rows_t:
    float* observations
    uint8_t* legal
    int8_t* seat
    float* rewards
    uint8_t* done
    uint32_t* board
    uint8_t* is_playing


@cython.final
cdef class LearningTables(Lanes):
    """`robots[seat]` has two halves, for bidding and for play. Each is None where the learner
    decides, or else a function that makes a bidder and a player. `batches[seat, phase]` is a
    method that answers for them at many tables at once, and its limit.

    `others` sit at each board's other table, if rewards are margins, and `stand_ins` finish the
    tables of `try_out`. If `cycle` is not 0, the boards start again after so many.
    """

    cdef Rewards rewards
    cdef list seated  # Keeps the robots in `places` alive.
    cdef place_t* places  # By lane.
    cdef dict batches
    cdef tuple cards
    cdef bint is_batched[4 * MAX_PHASES]
    cdef bint is_duplicate, has_stand_ins, is_busy, is_started
    cdef bint of_cards[MAX_PHASES]
    cdef uint32_t cycle
    cdef int count, actions
    cdef bytearray codes
    cdef rows_t rows
    cdef list spares

    def __cinit__(
        self, Boards boards not None, int size, uint32_t cycle, Rewards rewards not None, robots,
        others, stand_ins, dict batches not None, tuple cards not None,
    ):
        if not 0 < size < 1 << 24 or rewards.rulebook is not boards.rulebook:
            raise ValueError("these tables cannot be made")
        self.make_lanes(boards, size + SPARE_LANES)
        self.count, self.cycle, self.rewards = size, cycle, rewards
        self.is_duplicate, self.seated, self.spares = others is not None, [], []
        self.actions, self.codes = len(self.encoder.actions), bytearray(size)
        for phase, (_, kind) in self.rulebook.phases.items():
            self.of_cards[phase] = isinstance(kind, CardSet)
        self.cards = cards
        self.batches = {seat * MAX_PHASES + phase: each for (seat, phase), each in batches.items()}
        for key in range(4 * MAX_PHASES):
            self.is_batched[key] = key in self.batches
        self.places = <place_t*>PyMem_Calloc(size + SPARE_LANES, sizeof(place_t))
        if self.places == NULL:
            raise MemoryError
        self.has_stand_ins = stand_ins is not None
        for lane, seated in enumerate([*[robots] * size, others, stand_ins, stand_ins]):
            if seated is not None:
                self.seat_robots(lane, seated)

    def __dealloc__(self):
        PyMem_Free(self.places)

    cdef seat_robots(self, int lane, robots):
        cdef Robot robot
        game = self.rulebook.game
        for seat in range(self.rulebook.seats):
            made = {make: make() for make in set(robots[seat]) if make is not None}
            for half in range(2):
                if robots[seat][half] is not None:
                    robot = <Robot?>made[robots[seat][half]][half]
                    if not 0 < lane < self.count and not plays(robot.game or game, game):
                        raise TypeError("every robot must play this game")
                    self.seated.append(robot)
                    self.places[lane].robots[seat][half] = <PyObject*>robot

    def start(self, uint32_t first_board):
        """Start each table on its first board."""
        cdef int lane
        arrays = self.begin_step()
        try:
            with nogil:
                for lane in range(self.count):
                    self.places[lane].skipped = 0
                    self.deal_board(lane, first_board + lane)
                    self.play_on(lane)
            self.answer_batches()
            self.is_started = True
        finally:
            self.is_busy = False
            visit_folder(-1)
        return arrays

    def step(self, actions):
        """Take one action at each table, or else none at all."""
        cdef int lane
        self.check_ready()
        cdef const int64_t* columns = <int64_t*>sized_address(actions, 8 * self.count, False)
        cdef uint8_t* codes = self.codes
        for lane in range(self.count):
            codes[lane] = self.checked(lane, columns[lane])
        arrays = self.begin_step()
        try:
            with nogil:
                for lane in range(self.count):
                    self.rulebook.apply(&self.lanes[lane].state, codes[lane])
                    self.places[lane].has_learner_moved = True
                    self.play_on(lane)
            self.answer_batches()
            self.is_started = True
        finally:
            self.is_busy = False
            visit_folder(-1)
        return arrays

    def try_out(self, rows, actions):
        """By seat, the margin of each row's action over the stand-in's, on a copy of the table."""
        cdef Py_ssize_t at, size = len(rows)
        if not self.has_stand_ins:
            raise UsageError("try_out needs a stand_in, which finishes the tables that it tries")
        self.check_ready()
        cdef const int64_t* lanes = <int64_t*>sized_address(rows, 8 * size, False)
        cdef const int64_t* columns = <int64_t*>sized_address(actions, 8 * size, False)
        tries = []
        for at in range(size):
            if not 0 <= lanes[at] < self.count:
                raise UsageError(f"there is no row {lanes[at]}")
            tries.append((lanes[at], self.checked(lanes[at], columns[at])))
        margins = np.zeros((size, 4), np.float32)
        cdef float* by_seat = <float*>address(margins)
        cdef int lane, code, latest = -1
        cdef lane_t* spare = self.lanes + self.count
        self.is_busy, self.is_started = True, False
        try:
            for at, (lane, code) in enumerate(tries):
                with nogil:
                    if lane != latest:
                        self.finish_copy(lane, self.count + USUAL, -1)
                    self.finish_copy(lane, self.count + TRIED, code)
                    self.rewards.add_margins(
                        &spare[TRIED].state, &spare[USUAL].state, by_seat + 4 * at
                    )
                latest = lane
        finally:
            self.is_busy, self.is_started = False, True
            visit_folder(-1)
        return margins

    cdef int finish_copy(self, int lane, int copy, int action) except -1 nogil:
        self.lanes[copy] = self.lanes[lane]
        self.wake_robots(copy)
        if action >= 0:
            self.rulebook.apply(&self.lanes[copy].state, action)
        return self.advance(copy)

    def view(self, int lane):
        self.check_ready()
        if not 0 <= lane < self.count:
            raise UsageError(f"there is no row {lane}")
        return self.view_at(lane, self.cards)

    cdef check_ready(self):
        if not self.is_started:
            raise UsageError("call reset() first" if not self.is_busy else "a step is under way")

    cdef int checked(self, int lane, int64_t column) except -1:
        """The code of the action in a column, if that is legal at this table."""
        cdef const view_t* view = &self.lanes[lane].state.view
        cdef int code = -1, calls = self.encoder.call_columns
        if not 0 <= column < self.actions:
            raise IllegalActionError(f"row {lane}: {column} is not from 0 to {self.actions - 1}")
        if self.of_cards[view.phase] == (column >= calls):
            code = nth(self.encoder.pack, column - calls) if column >= calls else column
        if not is_legal(view, code):
            legal = ", ".join(self.rulebook.no_actions(view.phase).with_bits(view.legal))
            action = self.encoder.actions[column]
            raise IllegalActionError(f"row {lane}: {column} is {action}; legal: {legal}")
        return code

    cdef tuple begin_step(self):
        """The arrays of the next step. If that fails part of the way, only `start` can go on."""
        if self.is_busy:
            raise UsageError("a step is under way")
        self.is_busy, self.is_started = True, False
        try:
            arrays = (
                self.spare_observations(),
                np.zeros((self.count, self.actions), np.bool_),
                np.empty(self.count, np.int8),
                np.zeros((self.count, 4), np.float32),
                np.zeros(self.count, np.bool_),
                np.empty(self.count, np.uint32),
                np.empty(self.count, np.bool_),
            )
        except BaseException:
            self.is_busy = False
            raise
        self.rows = rows_t(
            <float*>address(arrays[0]), <uint8_t*>address(arrays[1]), <int8_t*>address(arrays[2]),
            <float*>address(arrays[3]), <uint8_t*>address(arrays[4]), <uint32_t*>address(arrays[5]),
            <uint8_t*>address(arrays[6]),
        )
        return arrays

    cdef object spare_observations(self):
        """Fresh memory is costly, so this reuses any that the caller has let go of."""
        cdef Py_ssize_t size = <Py_ssize_t>self.count * self.encoder.width
        for spare in self.spares:
            # Two references are the list's and `spare`.
            if references(<PyObject*>spare) == 2 and len(spare) == 4 * size:
                break
        else:
            spare = bytearray(4 * size)
            self.spares = [*self.spares[1 - KEPT_ARRAYS:], spare]
        return np.frombuffer(spare, np.float32).reshape(self.count, -1)

    cdef int move(self, int lane) except -1 nogil:
        cdef lane_t* own = &self.lanes[lane]
        cdef int seat = own.state.actor, playing = own.state.view.phase == PLAY
        cdef PyObject* robot = self.places[lane].robots[seat][playing]
        cdef int key = seat * MAX_PHASES + own.state.view.phase
        if robot == NULL or (self.is_batched[key] and lane < self.count):
            self.places[lane].waits_for = -1 if robot == NULL else key
            return False
        cdef int choice = choose(<Robot>robot, &own.state.view, &own.streams.rng[seat][playing])
        if not is_legal(&own.state.view, choice):
            self.blame(<Robot>robot, choice, &own.state)
        self.rulebook.apply(&own.state, choice)
        return True

    cdef int blame(self, Robot robot, int choice, const state_t* state) except -1 with gil:
        _, detail = robot.failure(choice, self.rulebook.view_of(&state.view, Random()))
        raise TrickwiseError(f"the robot in seat {SEATS[state.actor]} failed:\n{detail}")

    cdef int end_hand(self, int lane) except -1 nogil:
        if self.is_duplicate or not self.places[lane].has_learner_moved:
            return 0
        return self.rewards.add_scores(&self.lanes[lane].state, self.rows.rewards + 4 * lane)

    cdef int play_on(self, int lane) except -1 nogil:
        """Go on until the learner or a batch must decide, past any board without the learner."""
        cdef place_t* place = &self.places[lane]
        cdef uint32_t step
        while not self.advance(lane):
            step = self.count
            if place.has_learner_moved:
                self.end_table(lane)
                place.skipped = 0
            else:
                place.skipped += 1
                step = 1 if self.cycle else step  # A cycle could return to the same deal.
                if place.skipped == MOST_SKIPPED:
                    with gil:
                        raise UsageError(f"the learner had no decision in {place.skipped:,} boards")
            self.deal_board(lane, self.lanes[lane].board + step)
        if place.waits_for < 0:
            self.fill_row(lane)
        return 0

    cdef int deal_board(self, int lane, uint32_t board) except -1 nogil:
        self.places[lane].has_learner_moved = False
        self.start_board(lane, (board - 1) % self.cycle + 1 if self.cycle else board)
        return self.sit_down(lane)

    cdef int sit_down(self, int lane) except -1 nogil:
        self.wake_robots(lane)
        return self.start_table(lane)

    cdef void wake_robots(self, int lane) noexcept nogil:
        cdef PyObject** robots = &self.places[lane].robots[0][0]
        cdef int at
        for at in range(8):
            if robots[at] != NULL:
                (<Robot>robots[at]).new_table()

    cdef int end_table(self, int lane) except -1 nogil:
        cdef lane_t* own = &self.lanes[lane]
        cdef lane_t* other = &self.lanes[self.count + OTHER_TABLE]
        if self.is_duplicate:
            other.board, other.deal = own.board, own.deal
            self.sit_down(self.count + OTHER_TABLE)
            self.advance(self.count + OTHER_TABLE)
            self.rewards.add_margins(&own.state, &other.state, self.rows.rewards + 4 * lane)
        self.rows.done[lane] = True
        return 0

    cdef answer_batches(self):
        cdef int lane
        while self.batches:
            asked = {}
            for lane in range(self.count):
                if self.places[lane].waits_for >= 0:
                    asked.setdefault(self.places[lane].waits_for, []).append(lane)
            if not asked:
                return
            key = max(asked, key={key: len(lanes) for key, lanes in asked.items()}.get)
            method, most = self.batches[key]
            answers = self.ask_batch(method, asked[key][:most], self.cards)
            for lane, (choice, _) in zip(asked[key], answers):
                if not is_legal(&self.lanes[lane].state.view, choice):
                    seat = SEATS[key // MAX_PHASES]
                    raise TrickwiseError(f"the robot in seat {seat} gave a batch an illegal answer")
                self.rulebook.apply(&self.lanes[lane].state, choice)
                self.play_on(lane)

    cdef void fill_row(self, Py_ssize_t lane) noexcept nogil:
        cdef const state_t* state = &self.lanes[lane].state
        cdef float* row = self.rows.observations + lane * self.encoder.width
        cdef uint8_t* mask = self.rows.legal + lane * self.actions
        memset(row, 0, sizeof(float) * self.encoder.width)
        self.encoder.encode(&state.view, row)
        self.encoder.put_legal(&state.view, self.of_cards[state.view.phase], mask)
        self.rows.seat[lane], self.rows.board[lane] = state.actor, self.lanes[lane].board
        self.rows.is_playing[lane] = state.view.phase == PLAY
