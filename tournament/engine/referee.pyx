"""Plays boards between two robots at every table, checks each action and fills in the sheet."""

from trickwise.core.game import plays
from trickwise.robots.runtime.clock import stopped_within
from trickwise.robots.runtime.debugger import was_used_within
from trickwise.robots.runtime.pauses import watch_for_pauses

cimport cython
from cpython.object cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, uint32_t
from libc.string cimport memcpy, memset

from trickwise.core.boards cimport Boards, deal_of
from trickwise.core.notes cimport Notebook, note_t, open_notebook
from trickwise.core.randomness cimport Random, rng_t
from trickwise.core.dealing cimport deal_t, streams_t
from trickwise.core.rulebook cimport (
    MAX_TABLES, Rulebook, choose_t, is_opening, players_t, state_t
)
from trickwise.core.view cimport OVER, PLAY, View, is_legal, view_t
from trickwise.robots.base cimport Robot, choose
from trickwise.robots.runtime.pauses cimport count_pauses, now, paused_seconds
from trickwise.robots.compiled_errors cimport raised
from trickwise.tournament.engine.sheet cimport Sheet, cursor_t, kept_note_t


# Reading the clock takes longer than a quick compiled move, so those are timed on a sample.
cdef enum:
    SAMPLE_EVERY = 256
cdef double SLOW_MOVE = 2e-6

cdef enum Outcome:
    FINISHED, NOT_LEGAL, TOO_SLOW, RAISED

cdef enum:
    KEPT_DEALS = 32
    KEPT_NOTES = 2048

ctypedef struct dealt_t:
    uint32_t board, hand_no
    deal_t deal
    streams_t streams


cdef double clock_cost() noexcept nogil:
    cdef double start, least = INFINITY
    cdef int _
    for _ in range(100):
        start = now()
        least = min(least, now() - start)
    return least


cdef double CLOCK_COST = clock_cost()


cdef bint was_debugged(double seconds) noexcept with gil:
    return was_used_within(seconds)


cdef double off_the_clock(double seconds) noexcept with gil:
    return stopped_within(seconds)


class Unconfirmed(Exception):
    """A fault that another robot in this process may have caused: the side, and the kind."""


@cython.final
cdef class Referee(Notebook):
    """Plays boards. `lineup[table][seat]` is a bidder and a player; `in_python` sides need the GIL.

    `chargeable` says whose faults to record. Any other fault raises `Unconfirmed`.
    """

    cdef Rulebook rulebook
    cdef Boards boards
    cdef object adjudicator
    cdef Sheet sheet
    cdef cursor_t* cursor
    cdef list seated  # Keeps `robots` alive.
    cdef PyObject* robots[MAX_TABLES][4][2]
    cdef int8_t seatings[MAX_TABLES][4]
    cdef int tables, seats, choice
    cdef bint in_python[2]
    cdef bint chargeable[2]
    cdef bint timed[2]
    cdef bint shows_endings, player_saw_ending, is_slow
    cdef double move_time
    cdef dealt_t dealt[KEPT_DEALS]  # A board's deals serve all its tables.
    cdef dealt_t* current
    # From this board on, if it is not 0, tables that are bid alike would be played alike.
    cdef public uint32_t skips_from
    cdef uint32_t rehearsed_board
    cdef state_t rehearsed[MAX_TABLES]  # Its tables, as they stand after the bidding.
    cdef kept_note_t rehearsed_notes[KEPT_NOTES]
    cdef int note_ends[MAX_TABLES + 1]  # Where each table's begin and end.

    def __cinit__(
        self, Boards boards not None, Sheet sheet not None,
        seatings, lineup, in_python, double move_time, adjudicator=None, chargeable=(True, True),
    ):
        cdef Robot robot
        if not 0 < len(seatings) <= MAX_TABLES:
            raise ValueError(f"a board has 1 to {MAX_TABLES} tables")
        self.boards, self.adjudicator = boards, adjudicator
        self.rulebook = rulebook = boards.rulebook
        self.is_slow = adjudicator is not None or boards.keep is not None or rulebook.in_python
        self.seats = rulebook.seats
        self.sheet = sheet
        self.cursor, self.view = sheet.cursor, &sheet.cursor.state.view
        self.tables = min(len(seatings), <int>MAX_TABLES)
        self.move_time = move_time
        self.seated = []
        for side in range(2):
            self.in_python[side], self.chargeable[side] = in_python[side], chargeable[side]
        for table in range(self.tables):
            self.seatings[table][2] = self.seatings[table][3] = -1
            for seat in range(self.seats):
                self.seatings[table][seat] = bool(seatings[table][seat])
                for playing in range(2):
                    robot = lineup[table][seat][playing]
                    if robot is None or not plays(robot.game or rulebook.game, rulebook.game):
                        raise TypeError("every seat needs a robot of this game")
                    self.seated.append(robot)
                    self.shows_endings |= robot.sees_endings
                    self.robots[table][seat][playing] = <PyObject*>robot

    def play(self, uint32_t last_board, double seconds):
        """Play on from the sheet's cursor, to `last_board` or until time or room runs out."""
        watch_for_pauses()
        cdef PyObject* notebook = open_notebook(<PyObject*>self)
        try:
            if self.in_python[0] or self.in_python[1] or self.rulebook.in_python:
                self.play_boards(last_board, now() + seconds)
            else:
                with nogil:
                    self.play_boards(last_board, now() + seconds)
        finally:
            open_notebook(notebook)

    cdef void keep(self, const note_t* note) noexcept nogil:
        self.sheet.add_note(self.rulebook.moves_made(&self.cursor.state) + 1, note)

    def forfeit(self, str kind not None, str detail not None):
        """End the table in progress with a fault by the robot that was running."""
        cdef cursor_t* cursor = self.cursor
        cdef int seat = cursor.deciding
        if seat < 0:
            raise ValueError("no robot was running")
        cursor.deciding = -1
        if not self.chargeable[self.seatings[cursor.table][seat]]:
            raise Unconfirmed(self.seatings[cursor.table][seat], kind)
        cursor.failed[self.seatings[cursor.table][seat]] = True
        self.sheet.add_row(self.rulebook, &cursor.state, self.seatings[cursor.table])
        self.sheet.add_fault(seat, kind, detail)
        cursor.table += 1

    cdef int play_boards(self, uint32_t last_board, double deadline) except -1 nogil:
        cdef cursor_t* cursor = self.cursor
        cdef int side
        cdef double margin
        cdef Outcome outcome
        cdef bint is_tied
        while cursor.board <= last_board:
            if not cursor.table:
                if not self.sheet.has_room(self.tables * self.rulebook.max_hands):
                    break
            for side in range(2):
                self.timed[side] = (
                    self.in_python[side] or not cursor.timed_moves[side]
                    or cursor.board % SAMPLE_EVERY == 0
                    or cursor.timed_seconds[side] > SLOW_MOVE * cursor.timed_moves[side]
                )
            is_tied = self.is_skipping() and not cursor.table and self.skip_if_tied()
            while cursor.table < self.tables:
                outcome = self.play_table()
                if outcome != FINISHED:
                    with gil:
                        self.forfeit(*self.failure(outcome))
            if is_tied:
                margin = 0
            elif cursor.failed[0] or cursor.failed[1]:
                margin = (cursor.failed[1] - cursor.failed[0]) * self.rulebook.forfeit
            elif self.adjudicator is not None:
                margin = self.adjudicate()
            else:
                margin = self.rulebook.margin(&cursor.totals[0][0])
            self.sheet.close_board(margin)
            if (self.timed[0] or self.timed[1] or self.is_slow) and now() > deadline:
                break
        return 0

    cdef inline bint is_skipping(self) noexcept nogil:
        return 0 < self.skips_from <= self.cursor.board

    cdef bint skip_if_tied(self) except -1 nogil:
        """Bid a board at every table, and record it unplayed if they all bid alike.

        After a fault or a death the board is played as usual, so that it is charged as usual.
        """
        cdef cursor_t* cursor = self.cursor
        cdef Outcome outcome = FINISHED
        cdef const state_t* first = &self.rehearsed[0]
        cdef bint is_tied = True
        cdef int table, notes = cursor.notes
        if self.rulebook.max_hands > 1 or cursor.board <= cursor.singly_until:
            return False
        cursor.singly_until, cursor.is_rehearsing, self.rehearsed_board = cursor.board, True, 0
        for table in range(self.tables):
            cursor.table = table
            self.clear_table()
            outcome = self.time_hand(PLAY) if self.start_hand() else NOT_LEGAL
            if outcome != FINISHED:
                with gil:
                    self.failure(outcome)  # Asking clears it.
                break
            self.rehearsed[table], self.note_ends[table + 1] = cursor.state, cursor.notes - notes
            is_tied &= is_opening(&cursor.state, first.opening, first.opening_length)
        cdef int at, noted = cursor.notes - notes
        cursor.table, cursor.deciding, cursor.is_rehearsing, cursor.notes = 0, -1, False, notes
        if outcome != FINISHED or noted > KEPT_NOTES:
            return False
        for at in range(noted):  # A table's notes must lie together with those of its play.
            self.rehearsed_notes[at] = self.sheet.note_at(notes + at)
        cursor.singly_until, self.rehearsed_board = 0, cursor.board
        if not is_tied or cursor.state.view.phase == OVER:
            return False
        while cursor.table < self.tables:
            self.repeat_notes()
            self.sheet.add_row(self.rulebook, &cursor.state, self.seatings[cursor.table])
            cursor.table += 1
        return True

    cdef void repeat_notes(self) noexcept nogil:
        cdef int at, table = self.cursor.table
        for at in range(self.note_ends[table], self.note_ends[table + 1]):
            self.sheet.put_note(self.rehearsed_notes[at])

    cdef inline void clear_table(self) noexcept nogil:
        self.cursor.state.view.hand_no = 0
        memset(self.cursor.state.view.totals, 0, sizeof(self.cursor.state.view.totals))

    cdef inline bint start_hand(self) except -1 nogil:
        """Deal the next hand. Returns False if a robot fails in sitting down to the first."""
        cdef state_t* state = &self.cursor.state
        self.shuffle(self.cursor.board, state.view.hand_no + 1)
        self.boards.start_hand(state, &self.current.deal)
        self.choice = -1
        return state.view.hand_no > 1 or self.greet()

    cdef Outcome play_table(self) except RAISED nogil:
        cdef cursor_t* cursor = self.cursor
        cdef state_t* state = &cursor.state
        cdef Outcome outcome
        cdef int model = -1  # The row that the last hand was played like.
        self.clear_table()
        while True:
            if not self.start_hand():
                return NOT_LEGAL
            if self.is_skipping():
                if self.rehearsed_board == cursor.board:
                    state[0] = self.rehearsed[cursor.table]
                    self.repeat_notes()
                outcome = self.time_hand(PLAY)
                if outcome != FINISHED:
                    return outcome
                model = self.sheet.copy_play(self.rulebook, state, model)
            outcome = self.time_hand(OVER) if self.timed[0] or self.timed[1] else self.play_hand()
            if outcome == FINISHED and self.shows_endings:
                outcome = self.show_ending()
            if outcome != FINISHED:
                return outcome
            cursor.deciding = -1
            self.sheet.add_row(self.rulebook, state, self.seatings[cursor.table])
            if not self.rulebook.plays_on(state):
                break
        memcpy(cursor.totals[cursor.table], state.view.totals, sizeof(state.view.totals))
        cursor.table += 1
        return FINISHED

    cdef inline int shuffle(self, uint32_t board, uint32_t hand_no) except -1 nogil:
        cdef dealt_t* dealt = &self.dealt[hand_no % KEPT_DEALS]
        self.current = dealt
        if board != dealt.board or hand_no != dealt.hand_no:
            dealt.board = 0
            self.boards.deal(board, hand_no, &dealt.deal)
            self.boards.dealer.streams(board, hand_no, &dealt.streams)
            dealt.board, dealt.hand_no = board, hand_no
        return 0

    cdef double adjudicate(self) except? -1 with gil:
        """Score the board's unplayed hands, of which a table has one, and return its margin."""
        cdef int table, first = self.cursor.finished_rows
        self.shuffle(self.cursor.board, 1)
        details = [self.sheet.details_of(first + table) for table in range(self.tables)]
        margin, rulings = self.adjudicator(deal_of(self.rulebook, &self.current.deal), details)
        for table in range(self.tables):
            if rulings[table]:
                self.sheet.amend(first + table, rulings[table][0], rulings[table][1])
                self.cursor.totals[table] = rulings[table][1]
        return self.rulebook.margin(&self.cursor.totals[0][0]) if margin is None else margin

    cdef inline bint greet(self) noexcept nogil:
        cdef int seat
        cdef PyObject** robots
        for seat in range(self.seats):
            self.cursor.deciding = seat
            robots = self.robots[self.cursor.table][seat]
            (<Robot>robots[0]).new_table()
            if robots[1] != robots[0]:
                (<Robot>robots[1]).new_table()
            if raised:
                return False
        return True

    cdef Outcome play_hand(self) except RAISED nogil:
        cdef cursor_t* cursor = self.cursor
        cdef state_t* state = &cursor.state
        cdef streams_t streams = self.current.streams
        cdef const int8_t* seating = self.seatings[cursor.table]
        cdef PyObject** robots = &self.robots[cursor.table][0][0]
        cdef players_t players
        cdef int seat
        cdef bint is_sound
        players.deciding, players.raised, players.choice = &cursor.deciding, &raised, 0
        for seat in range(self.seats):
            players.robot[seat] = robots[2 * seat + 1]
            players.choose_card[seat] = <choose_t>(<Robot>robots[2 * seat + 1]).choose_card
            players.rng[seat] = streams.rng[seat][1]
            players.moves[seat] = 0
        while state.view.phase != OVER:
            if state.view.phase == PLAY:
                is_sound = self.rulebook.play_out(state, &players)
                for seat in range(self.seats):
                    cursor.moves[seating[seat]] += players.moves[seat]
                    players.moves[seat] = 0
                self.choice = players.choice
                if not is_sound:
                    return NOT_LEGAL
                continue
            seat = cursor.deciding = state.actor
            cursor.moves[seating[seat]] += 1
            self.choice = choose(<Robot>robots[2 * seat], &state.view, &streams.rng[seat][0])
            if not is_legal(&state.view, self.choice):
                return NOT_LEGAL
            cursor.deciding = -1
            self.rulebook.apply(state, self.choice)
        return FINISHED

    cdef Outcome time_hand(self, int until) except RAISED nogil:
        """As `play_hand` up to a phase, with a clock on the robots that are timed."""
        cdef cursor_t* cursor = self.cursor
        cdef state_t* state = &cursor.state
        cdef streams_t streams = self.current.streams
        cdef const int8_t* seating = self.seatings[cursor.table]
        cdef PyObject** robots = &self.robots[cursor.table][0][0]
        cdef bint playing, is_read = False
        cdef bint shares_readings = self.in_python[0] & self.in_python[1] & ~self.rulebook.in_python
        cdef int seat, side, choice
        cdef double seconds = 0, started = 0, paused = 0
        while state.view.phase != OVER and state.view.phase != until:
            seat = cursor.deciding = state.actor
            side = seating[seat]
            playing = state.view.phase == PLAY
            cursor.moves[side] += 1
            if self.timed[side] and not is_read:
                paused, started = paused_seconds, now()
            choice = choose(
                <Robot>robots[2 * seat + playing], &state.view, &streams.rng[seat][playing]
            )
            # One reading of the clock ends a Python robot's move and starts the next.
            is_read = self.timed[side] and shares_readings
            if self.timed[side]:
                seconds = now() - started
                started += seconds
                if seconds > 1e-3:
                    seconds, is_read = seconds - (count_pauses() - paused), False
                    if self.in_python[side]:
                        seconds -= off_the_clock(seconds)
                cursor.timed_moves[side] += 1
                cursor.timed_seconds[side] += max(0.0, seconds - CLOCK_COST)
                if seconds > cursor.slowest_seconds[side]:
                    cursor.slowest_seconds[side] = seconds
                    cursor.slowest_move[side][:] = [
                        cursor.table + 1, state.view.hand_no, self.rulebook.moves_made(state)
                    ]
                if seconds > self.move_time and not was_debugged(seconds):
                    self.choice = choice
                    return TOO_SLOW
            if not is_legal(&state.view, choice):
                self.choice = choice
                return NOT_LEGAL
            cursor.deciding = -1
            self.rulebook.apply(state, choice)
        return FINISHED

    cdef Outcome show_ending(self) except RAISED nogil:
        cdef state_t* state = &self.cursor.state
        cdef view_t view = state.view
        cdef PyObject** robots
        cdef rng_t rng = rng_t(0)
        cdef int seat, playing
        for seat in range(self.seats):
            robots = self.robots[self.cursor.table][seat]
            for playing in range(1 + (robots[1] != robots[0])):
                if (<Robot>robots[playing]).sees_endings:
                    self.rulebook.show(state, seat, &view)
                    self.cursor.deciding = state.actor = seat
                    self.choice = (<Robot>robots[playing]).choose_other(&view, &rng)
                    if self.choice:
                        self.player_saw_ending = playing
                        return NOT_LEGAL
        return FINISHED

    cdef tuple failure(self, Outcome outcome):
        """The kind of fault that has stopped a table, and its detail."""
        cdef state_t* state = &self.cursor.state
        cdef View view = self.rulebook.view_of(&state.view, Random())
        cdef bint playing = state.view.phase == PLAY
        if state.view.phase == OVER:
            playing = self.player_saw_ending
        robot = <Robot>self.robots[self.cursor.table][state.actor][playing]
        kind = None
        # Asked even of a slow robot, which may be holding a Ctrl-C to pass on.
        if not is_legal(&state.view, self.choice):
            kind, detail = robot.failure(self.choice, view)
        if outcome == TOO_SLOW and kind != "timeout":  # A program's own account says more.
            kind, detail = "timeout", f"took more than {self.move_time:g} s over a move"
        return kind, detail
