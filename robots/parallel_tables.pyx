"""The loop that batches and the vector environment share. See parallel_tables.pxd."""

from trickwise.robots.encoder import encoder_of

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.string cimport memset

from trickwise.core.view cimport OVER


cdef inline int start_hand(Boards boards, lane_t* lane, const deal_t* deal) except -1 nogil:
    boards.dealer.streams(lane.board, lane.state.view.hand_no + 1, &lane.streams)
    return boards.start_hand(&lane.state, deal)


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

    cdef int move(self, int lane) except -1 nogil:
        return False

    cdef int end_hand(self, int lane) except -1 nogil:
        return 0
