from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from trickwise.core.notes cimport note_t
from trickwise.core.rulebook cimport MAX_DETAILS, MAX_TABLES, Rulebook, state_t


cdef enum:
    MAX_ROWS = 1 << 18
    MAX_AUCTION_BYTES = 16 * MAX_ROWS
    MAX_FAULT_BYTES = 1 << 20
    MAX_DETAIL = 4000  # Bytes of one fault's text.
    BOARD_NOTES = 250_000  # A board's notes beyond this many, or this much text, are not kept.
    BOARD_LABEL_BYTES = 4 << 20
    MAX_NOTES = 5 * BOARD_NOTES
    MAX_LABEL_BYTES = 4 * BOARD_LABEL_BYTES
    RECENT_LABELS = 1 << 16

# How far the play has got. A new process can carry on from here after the last one died.
ctypedef struct cursor_t:
    uint32_t board
    int table
    int rows
    int finished_rows  # Those of whole boards.
    int notes  # Those of the rows, and then those of the hand in progress.
    int deciding  # The seat whose robot is running, or -1.
    bint failed[2]
    int totals[MAX_TABLES][4]
    uint64_t moves[2]  # By robot.
    uint64_t timed_moves[2]
    double timed_seconds[2]
    double slowest_seconds[2]
    int slowest_move[2][3]  # Its table, its hand, and the number of actions before it.
    bint is_rehearsing  # For a batch, or to find a tie. No death is anyone's fault then.
    uint64_t rehearsed_moves
    uint32_t singly_until  # The last board of a rehearsal that failed.
    state_t state

ctypedef struct kept_note_t:
    int move, label
    double number

# One array for each stored column, laid out as Arrow has it. A negative index stands for null.
ctypedef struct columns_t:
    uint32_t board[MAX_ROWS]
    uint8_t table_no[MAX_ROWS]
    uint16_t hand[MAX_ROWS]
    int8_t seats[4][MAX_ROWS]
    int8_t dealer[MAX_ROWS]
    uint64_t holders[MAX_ROWS][2]
    int32_t auction_ends[MAX_ROWS + 2]
    uint8_t auction[MAX_AUCTION_BYTES]
    uint8_t play[MAX_ROWS * 64]
    int32_t scores[MAX_ROWS][4]
    int8_t scored[MAX_ROWS]
    float margin[MAX_ROWS]
    int8_t has_margin[MAX_ROWS]
    int8_t details[MAX_DETAILS][MAX_ROWS]
    int8_t fault_seat[MAX_ROWS]
    int8_t fault_kind[MAX_ROWS]
    int32_t fault_ends[MAX_ROWS + 2]
    char fault_text[MAX_FAULT_BYTES]
    int32_t note_ends[MAX_ROWS + 2]
    uint16_t note_move[MAX_NOTES]
    int32_t note_label[MAX_NOTES]
    double note_number[MAX_NOTES]
    int32_t label_count
    int32_t label_ends[MAX_NOTES + 1]
    char label_text[MAX_LABEL_BYTES]
    uint32_t recent_labels[RECENT_LABELS]  # By hash. Any may be stale, so each is compared.


cdef class Sheet:
    cdef object memory
    cdef cursor_t* cursor
    cdef columns_t* columns

    cdef bint has_room(self, int rows) noexcept nogil
    cdef void add_row(
        self, Rulebook rulebook, const state_t* state, const int8_t* seating
    ) noexcept nogil
    cdef int copy_play(self, Rulebook rulebook, state_t* state, int model) except -2 nogil
    cdef void add_note(self, int move, const note_t* note) noexcept nogil
    cdef void put_note(self, kept_note_t note) noexcept nogil
    cdef kept_note_t note_at(self, int at) noexcept nogil
    cdef add_fault(self, int seat, str kind, str detail)
    cdef list details_of(self, int row)
    cdef amend(self, int row, dict details, scores)
    cdef void close_board(self, double margin) noexcept nogil
