"""The compiled part of `VectorEnv`."""

import numpy as np

from trickwise.core.errors import IllegalActionError, TrickwiseError, UsageError
from trickwise.core.game import plays

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from trickwise.core.bits cimport nth
from trickwise.core.boards cimport Boards
from trickwise.core.buffers cimport address, sized_address
from trickwise.core.randomness cimport Random
from trickwise.core.rulebook cimport state_t
from trickwise.core.sets cimport CardSet
from trickwise.core.view cimport MAX_PHASES, PLAY, View, is_legal, view_t
from trickwise.robots.base cimport Robot, choose
from trickwise.robots.parallel_tables cimport Lanes, lane_t
from trickwise.learning.rewards cimport Rewards


cdef extern from "Python.h":
    Py_ssize_t references "Py_REFCNT"(PyObject* value)

cdef enum:
    MOST_SKIPPED = 10_000
    KEPT_ARRAYS = 3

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
    """`robots[seat]` is a bidder and a player, with None where the learner decides.

    `others` sit at each board's other table, if rewards are margins. If `cycle` is not 0, the
    boards start again after so many.
    """

    cdef Rewards rewards
    cdef list seated  # Keeps `robots` alive.
    cdef PyObject* robots[2][4][2]  # By table, seat, and whether the cards are being played.
    cdef bint is_duplicate, is_busy, is_started
    cdef bint of_cards[MAX_PHASES]
    cdef uint32_t cycle
    cdef int count, actions  # There is one more lane than `count`, for the other table.
    cdef bytearray codes
    cdef rows_t rows
    cdef list spares

    def __cinit__(
        self, Boards boards not None, int size, uint32_t cycle, Rewards rewards not None, robots,
        others,
    ):
        cdef Robot robot
        game = boards.rulebook.game
        if not 0 < size < 1 << 24 or rewards.rulebook is not boards.rulebook:
            raise ValueError("these tables cannot be made")
        self.make_lanes(boards, size + 1)
        self.count, self.cycle, self.rewards = size, cycle, rewards
        self.is_duplicate, self.seated, self.spares = others is not None, [], []
        self.actions, self.codes = len(self.encoder.actions), bytearray(size)
        for phase, (_, kind) in self.rulebook.phases.items():
            self.of_cards[phase] = isinstance(kind, CardSet)
        for at in range(16 if self.is_duplicate else 8):
            if at >> 1 & 3 >= self.rulebook.seats:
                continue
            robot = (others if at >= 8 else robots)[at >> 1 & 3][at & 1]
            if robot is not None and not plays(robot.game or game, game):
                raise TypeError("every robot must play this game")
            self.seated.append(robot)
            self.robots[at >> 3][at >> 1 & 3][at & 1] = NULL if robot is None else <PyObject*>robot

    def start(self, uint32_t first_board):
        """Start each table on its first board."""
        cdef int lane
        arrays = self.begin_step()
        try:
            with nogil:
                for lane in range(self.count):
                    self.find_decision(lane, first_board + lane)
                    self.fill_row(lane)
            self.is_started = True
        finally:
            self.is_busy = False
        return arrays

    def step(self, actions):
        """Take one action at each table, or else none at all."""
        cdef int lane
        if not self.is_started:
            raise UsageError("call reset() first" if not self.is_busy else "a step is under way")
        cdef const int64_t* columns = <int64_t*>sized_address(actions, 8 * self.count, False)
        cdef uint8_t* codes = self.codes
        for lane in range(self.count):
            codes[lane] = self.checked(lane, columns[lane])
        arrays = self.begin_step()
        try:
            with nogil:
                for lane in range(self.count):
                    self.rulebook.apply(&self.lanes[lane].state, codes[lane])
                    if not self.advance(lane):
                        self.end_table(lane)
                    self.fill_row(lane)
            self.is_started = True
        finally:
            self.is_busy = False
        return arrays

    def view(self, int lane, tuple convention_cards):
        if not self.is_started:
            raise UsageError("call reset() first")
        if not 0 <= lane < self.count:
            raise UsageError(f"there is no row {lane}")
        cdef const lane_t* own = &self.lanes[lane]
        random = Random(own.streams.rng[own.state.actor][own.state.view.phase == PLAY].state)
        cdef View view = self.rulebook.view_of(&own.state.view, random)
        view.convention_cards = convention_cards
        return view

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
        cdef PyObject* robot = self.robots[lane == self.count][seat][playing]
        if robot == NULL:
            return False
        cdef int choice = choose(<Robot>robot, &own.state.view, &own.streams.rng[seat][playing])
        if not is_legal(&own.state.view, choice):
            self.blame(<Robot>robot, choice, &own.state)
        self.rulebook.apply(&own.state, choice)
        return True

    cdef int blame(self, Robot robot, int choice, const state_t* state) except -1 with gil:
        _, detail = robot.failure(choice, self.rulebook.view_of(&state.view, Random()))
        raise TrickwiseError(f"a built-in robot failed:\n{detail}")

    cdef int end_hand(self, int lane) except -1 nogil:
        if self.is_duplicate:
            return 0
        return self.rewards.add_scores(&self.lanes[lane].state, self.rows.rewards + 4 * lane)

    cdef int end_table(self, int lane) except -1 nogil:
        cdef lane_t* own = &self.lanes[lane]
        cdef lane_t* other = &self.lanes[self.count]
        if self.is_duplicate:
            other.board, other.deal = own.board, own.deal
            self.start_table(self.count)
            self.advance(self.count)
            self.rewards.add_margins(&own.state, &other.state, self.rows.rewards + 4 * lane)
        self.rows.done[lane] = True
        return self.find_decision(lane, own.board + self.count)

    cdef int find_decision(self, int lane, uint32_t board) except -1 nogil:
        """Start a board, or the first after it that needs the learner. Others earn nothing."""
        cdef float* rewards = self.rows.rewards + 4 * lane
        cdef float[4] earned = [rewards[0], rewards[1], rewards[2], rewards[3]]
        cdef int seat
        for _ in range(MOST_SKIPPED):
            self.start_board(lane, (board - 1) % self.cycle + 1 if self.cycle else board)
            self.start_table(lane)
            if self.advance(lane):
                for seat in range(4):
                    rewards[seat] = earned[seat]
                return 0
            board += 1 if self.cycle else self.count  # A cycle could return to the same deal.
        with gil:
            raise UsageError(f"the learner had no decision in {<int>MOST_SKIPPED:,} boards")

    cdef void fill_row(self, Py_ssize_t lane) noexcept nogil:
        cdef const state_t* state = &self.lanes[lane].state
        cdef float* row = self.rows.observations + lane * self.encoder.width
        cdef uint8_t* mask = self.rows.legal + lane * self.actions
        memset(row, 0, sizeof(float) * self.encoder.width)
        self.encoder.encode(&state.view, row)
        self.encoder.put_legal(&state.view, self.of_cards[state.view.phase], mask)
        self.rows.seat[lane], self.rows.board[lane] = state.actor, self.lanes[lane].board
        self.rows.is_playing[lane] = state.view.phase == PLAY
