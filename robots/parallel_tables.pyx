"""The loop that batches and the vector environment share. See parallel_tables.pxd."""

from trickwise.core.errors import UsageError
from trickwise.robots.encoder import encoder_of

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.string cimport memset

from trickwise.core.notes cimport notes_from
from trickwise.core.randomness cimport Random
from trickwise.core.sets cimport ActionSet, CardSet
from trickwise.core.view cimport OVER, PLAY
from trickwise.robots.encoder cimport question_t


cdef inline int start_hand(Boards boards, lane_t* lane, const deal_t* deal) except -1 nogil:
    boards.dealer.streams(lane.board, lane.state.view.hand_no + 1, &lane.streams)
    return boards.start_hand(&lane.state, deal)


@cython.final
cdef class LazyViews:
    """The views of a batch's rows. Few robots ask for them, so they are made only then."""

    cdef Lanes tables  # None after the call, when the tables have moved on to other seats.
    cdef list asked
    cdef tuple cards, views

    def __call__(self):
        if self.views is None:
            if self.tables is None:
                raise UsageError("a batch's views must be asked for before it is answered")
            self.views = tuple([self.tables.view_at(lane, self.cards) for lane in self.asked])
        return self.views


cdef class Lanes:
    """Tables that are played side by side."""

    def __dealloc__(self):
        PyMem_Free(self.lanes)

    cdef make_lanes(self, Boards boards, int size):
        self.boards, self.rulebook = boards, boards.rulebook
        self.encoder = encoder_of(self.rulebook.game)
        self.lanes = <lane_t*>PyMem_Calloc(size, sizeof(lane_t))
        if self.lanes == NULL:
            raise MemoryError
        self.size = size

    cdef int start_board(self, int lane, uint32_t board) except -1 nogil:
        self.lanes[lane].board = board
        return self.boards.deal(board, 1, &self.lanes[lane].deal)

    cdef int start_table(self, int lane) except -1 nogil:
        cdef lane_t* own = &self.lanes[lane]
        own.state.view.hand_no = 0
        memset(own.state.view.totals, 0, sizeof(own.state.view.totals))
        return start_hand(self.boards, own, &own.deal)

    cdef int advance(self, int lane) except -1 nogil:
        cdef lane_t* own = &self.lanes[lane]
        cdef deal_t deal
        while True:
            while own.state.view.phase != OVER:
                if not self.move(lane):
                    return True
            self.end_hand(lane)
            if not self.rulebook.plays_on(&own.state):
                return False
            self.boards.deal(own.board, own.state.view.hand_no + 1, &deal)
            start_hand(self.boards, own, &deal)

    cdef rng_t* rng_at(self, int lane) noexcept nogil:
        cdef lane_t* own = &self.lanes[lane]
        return &own.streams.rng[own.state.actor][own.state.view.phase == PLAY]

    cdef View view_at(self, int lane, tuple cards):
        cdef View view = self.rulebook.view_of(&self.lanes[lane].state.view, Random())
        view.rng.rng, view.convention_cards = self.rng_at(lane)[0], cards
        return view

    cdef list ask_batch(self, method, list asked, tuple cards):
        cdef int at, lane, size = len(asked)
        cdef ActionSet kind = self.rulebook.no_actions(self.lanes[<int>asked[0]].state.view.phase)
        cdef LazyViews lazy = LazyViews()
        cdef question_t* rows = <question_t*>PyMem_Calloc(size, sizeof(question_t))
        if not rows:
            raise MemoryError
        lazy.tables, lazy.asked, lazy.cards = self, asked, cards
        try:
            for at, lane in enumerate(asked):
                rows[at].view, rows[at].rng = &self.lanes[lane].state.view, self.rng_at(lane)
            self.encoder.ask(method, kind, isinstance(kind, CardSet), rows, size, lazy)
            if lazy.views is None:
                return [(rows[at].choice, None) for at in range(size)]
            for at in range(size):
                rows[at].rng[0] = (<View>lazy.views[at]).rng.rng
            return [
                (rows[at].choice, notes_from(lazy.views[at], rows[at].choice)) for at in range(size)
            ]
        finally:
            lazy.tables = None
            PyMem_Free(rows)

    cdef int move(self, int lane) except -1 nogil:
        return False

    cdef int end_hand(self, int lane) except -1 nogil:
        return 0
