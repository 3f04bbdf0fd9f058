"""The score sheet of one shard, in memory that outlives the process that fills it."""

cimport cython
from libc.stdint cimport int8_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset, strlen

from trickwise.core.bits cimport count
from trickwise.core.buffers cimport sized_address
from trickwise.core.dealing cimport unpack_order
from trickwise.core.notes cimport note_t
from trickwise.core.rulebook cimport (
    MAX_DETAILS, MAX_OPENING, MAX_TABLES, Rulebook, is_opening, state_t
)
from trickwise.core.view cimport OVER, view_t


FAULT_KINDS = ("exception", "illegal", "timeout", "crash")
SHEET_BYTES = sizeof(cursor_t) + sizeof(columns_t)

cdef uint8_t PADDING = 255
cdef const char* KIND_ENDINGS[4]
KIND_ENDINGS[:] = [b":bool", b":int", b":float", b"="]


cdef inline uint64_t hash_of(const char* text, int size) noexcept nogil:
    """`text` must be followed by eight zeros."""
    cdef uint64_t word, mixed = 0
    cdef int at
    for at in range(0, size, 8):
        memcpy(&word, text + at, 8)
        mixed = (mixed ^ mixed >> 29 ^ word) * 0x9E3779B97F4A7C15ULL
    return mixed >> 32


@cython.final
cdef class Sheet:
    """Rows of results over `memory`, a writable buffer of `SHEET_BYTES`."""

    def __cinit__(self, memory):
        self.memory = memoryview(memory)  # While this view lasts, the memory cannot be freed.
        self.cursor = <cursor_t*>sized_address(self.memory, SHEET_BYTES, True)
        self.columns = <columns_t*>(self.cursor + 1)

    def start(self, uint32_t board, int kept_rows=0):
        """Empty the sheet after its first rows, to be filled from `board` on."""
        kept_rows = max(0, min(kept_rows, self.rows))
        memset(self.cursor, 0, sizeof(cursor_t))
        self.cursor.rows = self.cursor.finished_rows = kept_rows
        self.cursor.notes = self.columns.note_ends[kept_rows]
        if not kept_rows:
            self.columns.label_count = 0
        self.cursor.board = board
        self.cursor.deciding = -1

    def drop_open_board(self):
        """Go back to the start of the board in progress."""
        self.cursor.rows = self.cursor.finished_rows
        self.cursor.notes = self.columns.note_ends[self.rows]
        self.cursor.table = self.cursor.failed[0] = self.cursor.failed[1] = 0
        self.cursor.deciding, self.cursor.is_rehearsing = -1, False

    @property
    def board(self):
        """The first board that is not finished."""
        return self.cursor.board

    @property
    def table(self):
        """The table in progress, counted from 0."""
        return self.cursor.table

    @property
    def rows(self):
        """The number of rows of finished boards."""
        return max(0, min(self.cursor.finished_rows, <int>MAX_ROWS))

    @property
    def decision(self):
        """None unless a robot is running. Otherwise a value that differs for each move."""
        if self.cursor.deciding < 0:
            return None
        moves = self.cursor.moves[0] + self.cursor.moves[1] + self.cursor.rehearsed_moves
        # `moves` may count cards only at the end of their hand.
        cdef const view_t* view = &self.cursor.state.view
        return moves, view.phase, view.tricks.count, self.cursor.deciding

    @property
    def is_rehearsing(self):
        return self.cursor.is_rehearsing

    @property
    def singly_until(self):
        """The last board of a rehearsal that failed, or 0."""
        return self.cursor.singly_until

    @property
    def slowest(self):
        """The first robot's slowest timed move: seconds, table, hand, and the actions before it."""
        return self.cursor.slowest_seconds[0], *[self.cursor.slowest_move[0][i] for i in range(3)]

    @property
    def thinking(self):
        """For each robot: its moves, how many of them were timed, and the seconds those took."""
        cdef const cursor_t* at = self.cursor
        return [(at.moves[side], at.timed_moves[side], at.timed_seconds[side]) for side in range(2)]

    def faults_from(self, int first_row):
        """The number of faults in finished boards, from this row on."""
        cdef int row, faults = 0
        for row in range(max(0, first_row), <int>self.rows):
            faults += self.columns.fault_kind[row] >= 0
        return faults

    def differing_from(self, int first_row, int tables, unsigned width):
        """The number of boards, from this row on, in which a table differs from its mirror table.

        Those are half of the `tables` apart. `width` is the number of cards in the pack.
        """
        cdef const columns_t* at = self.columns
        cdef int starts[MAX_TABLES + 1]
        cdef int table, one, other, size, row = max(0, first_row), rows = self.rows, boards = 0
        cdef bint differs
        tables, width = max(1, min(tables, <int>MAX_TABLES)), min(width, 64U)
        while row < rows:
            for table in range(tables):
                starts[table] = row
                row += row < rows
                while row < rows and at.hand[row] > 1:
                    row += 1
            starts[tables], differs = row, False
            for table in range(tables // 2):
                one, other = starts[table], starts[table + tables // 2]
                while one < starts[table + 1] and other < starts[table + tables // 2 + 1]:
                    size = at.auction_ends[one + 1] - at.auction_ends[one]
                    differs = differs or (
                        size != at.auction_ends[other + 1] - at.auction_ends[other]
                        or memcmp(&at.play[one * width], &at.play[other * width], width) != 0
                        or memcmp(
                            &at.auction[at.auction_ends[one]], &at.auction[at.auction_ends[other]],
                            size,
                        ) != 0
                    )
                    one, other = one + 1, other + 1
            boards += differs
        return boards

    def buffers(self):
        """Each column's memory, from its start to the end of the sheet."""
        cdef columns_t* at = self.columns
        cdef int i
        starts = {
            "board": <size_t>at.board, "table_no": <size_t>at.table_no, "hand": <size_t>at.hand,
            "dealer": <size_t>at.dealer, "holders": <size_t>at.holders,
            "auction_ends": <size_t>at.auction_ends, "auction": <size_t>at.auction,
            "play": <size_t>at.play, "scores": <size_t>at.scores, "scored": <size_t>at.scored,
            "margin": <size_t>at.margin, "has_margin": <size_t>at.has_margin,
            "fault_seat": <size_t>at.fault_seat, "fault_kind": <size_t>at.fault_kind,
            "fault_ends": <size_t>at.fault_ends, "fault_text": <size_t>at.fault_text,
            "note_ends": <size_t>at.note_ends, "note_move": <size_t>at.note_move,
            "note_label": <size_t>at.note_label, "note_number": <size_t>at.note_number,
            "label_count": <size_t>&at.label_count, "label_ends": <size_t>at.label_ends,
            "label_text": <size_t>at.label_text,
        }
        for i in range(4):
            starts[f"seat{i}"] = <size_t>at.seats[i]
        for i in range(MAX_DETAILS):
            starts[f"detail{i}"] = <size_t>at.details[i]
        whole = self.memory
        return {name: whole[start - <size_t>self.cursor:] for name, start in starts.items()}

    cdef bint has_room(self, int rows) noexcept nogil:
        """Whether a board of up to `rows` rows is sure to fit."""
        cdef int used = self.cursor.rows
        return (
            used + rows <= MAX_ROWS
            and self.columns.auction_ends[used] + rows * MAX_OPENING <= MAX_AUCTION_BYTES
            and self.columns.fault_ends[used] + MAX_TABLES * MAX_DETAIL <= MAX_FAULT_BYTES
            and max(self.cursor.notes, self.columns.label_count) + BOARD_NOTES <= MAX_NOTES
            and self.columns.label_ends[self.columns.label_count] + BOARD_LABEL_BYTES
            <= MAX_LABEL_BYTES
        )

    cdef void add_row(
        self, Rulebook rulebook, const state_t* state, const int8_t* seating
    ) noexcept nogil:
        """Record a hand, finished or not, at the cursor's board and table."""
        cdef columns_t* to = self.columns
        cdef int i, row = self.cursor.rows, width = count(rulebook.pack)
        cdef int played = state.view.tricks.count
        cdef int8_t details[MAX_DETAILS]
        to.board[row] = self.cursor.board
        to.table_no[row] = self.cursor.table + 1
        to.hand[row] = state.view.hand_no
        to.dealer[row] = state.view.dealer
        # The two bits of each card's seat number.
        to.holders[row][0] = state.deal.hands[1] | state.deal.hands[3]
        to.holders[row][1] = state.deal.hands[2] | state.deal.hands[3]
        memcpy(&to.auction[to.auction_ends[row]], state.opening, state.opening_length)
        to.auction_ends[row + 1] = to.auction_ends[row] + state.opening_length
        if rulebook.in_python:  # Its events have the cards played, so this column has the shuffle.
            played, width = width, rulebook.width
            unpack_order(&state.deal, rulebook.pack, &to.play[row * width])
        else:
            memcpy(&to.play[row * width], state.view.tricks.cards, 52)
        if played < width:
            memset(&to.play[row * width + played], PADDING, width - played)
        for i in range(4):
            to.seats[i][row] = seating[i]
            to.scores[row][i] = state.scores[i]
        to.scored[row] = 0 if state.view.phase == OVER and not state.is_unplayed else -1
        to.margin[row] = 0
        to.has_margin[row] = to.fault_seat[row] = to.fault_kind[row] = -1
        to.fault_ends[row + 1] = to.fault_ends[row]
        to.note_ends[row + 1] = self.cursor.notes
        memset(details, -1, sizeof(details))
        rulebook.describe(state, details)
        for i in range(MAX_DETAILS):
            to.details[i][row] = details[i]
        self.cursor.rows += 1

    cdef int copy_play(self, Rulebook rulebook, state_t* state, int model) except -2 nogil:
        """Play a hand as an earlier table did, if all has gone alike there. Returns its row, or -1.

        `model` is what this returned for the hand before.
        """
        cdef const columns_t* at = self.columns
        cdef int row, start, width = count(rulebook.pack)
        for row in range(self.cursor.finished_rows, self.cursor.rows):
            start = at.auction_ends[row]
            if (
                at.hand[row] == state.view.hand_no and at.scored[row] == 0
                and (state.view.hand_no == 1 or 0 <= model == row - 1)
                and is_opening(state, &at.auction[start], at.auction_ends[row + 1] - start)
            ):
                while state.view.phase != OVER:
                    rulebook.apply(state, at.play[row * width + state.view.tricks.count])
                return row
        return -1

    cdef void add_note(self, int move, const note_t* note) noexcept nogil:
        """Note a move of the hand in progress. tournament/store/notes.py explains the labels."""
        cdef columns_t* to = self.columns
        cdef const char* ending = KIND_ENDINGS[<int>note.kind]
        cdef int at = self.cursor.notes, start = to.label_ends[to.label_count]
        cdef int head = note.key_size + strlen(ending), size = head + note.text_size
        cdef char* label = to.label_text + start
        if at - to.note_ends[self.cursor.finished_rows] >= BOARD_NOTES:
            return
        if to.label_count >= MAX_NOTES or start + size + 8 > MAX_LABEL_BYTES:
            return
        # The label is written after the last one, and stays there only if it is new.
        memcpy(label, note.key, note.key_size)
        memcpy(label + note.key_size, ending, head - note.key_size)
        memcpy(label + head, note.text, note.text_size)
        memset(label + size, 0, 8)
        cdef uint32_t* known = &to.recent_labels[hash_of(label, size) % RECENT_LABELS]
        if (
            known[0] >= <uint32_t>to.label_count
            or to.label_ends[known[0] + 1] - to.label_ends[known[0]] != size
            or memcmp(to.label_text + to.label_ends[known[0]], label, size)
        ):
            known[0], to.label_ends[to.label_count + 1] = to.label_count, start + size
            to.label_count += 1
        self.put_note(kept_note_t(move, known[0], note.number))

    cdef void put_note(self, kept_note_t note) noexcept nogil:
        cdef columns_t* to = self.columns
        cdef int at = self.cursor.notes
        if at < MAX_NOTES:
            to.note_move[at], to.note_label[at] = note.move, note.label
            to.note_number[at] = note.number
            self.cursor.notes += 1

    cdef kept_note_t note_at(self, int at) noexcept nogil:
        cdef const columns_t* kept = self.columns
        return kept_note_t(kept.note_move[at], kept.note_label[at], kept.note_number[at])

    cdef add_fault(self, int seat, str kind, str detail):
        """Mark the last row as ended by a fault."""
        cdef int row = self.cursor.rows - 1
        cdef bytes text = detail.encode("utf-8", "backslashreplace")
        if len(text) > MAX_DETAIL:
            cut = text[:MAX_DETAIL // 2 - 4] + b"\n...\n" + text[len(text) - MAX_DETAIL // 2 + 4:]
            text = cut.decode("utf-8", "ignore").encode()
        self.columns.scored[row] = -1
        self.columns.fault_seat[row] = seat
        self.columns.fault_kind[row] = FAULT_KINDS.index(kind)
        memcpy(&self.columns.fault_text[self.columns.fault_ends[row]], <char*>text, len(text))
        self.columns.fault_ends[row + 1] += len(text)

    cdef list details_of(self, int row):
        return [self.columns.details[i][row] for i in range(MAX_DETAILS)]

    cdef amend(self, int row, dict details, scores):
        """Give an unplayed hand its score."""
        for i in range(MAX_DETAILS):
            self.columns.details[i][row] = details.get(i, self.columns.details[i][row])
        self.columns.scores[row] = scores
        self.columns.scored[row] = 0

    cdef void close_board(self, double margin) noexcept nogil:
        cdef cursor_t* cursor = self.cursor
        self.columns.margin[cursor.finished_rows] = margin
        self.columns.has_margin[cursor.finished_rows] = 0
        cursor.finished_rows = cursor.rows
        cursor.board += 1
        cursor.table = cursor.failed[0] = cursor.failed[1] = 0


def validity(indexes):
    """Arrow's bitmap of the signed bytes that are not negative, or None if all are so."""
    cdef Py_ssize_t i, size = len(indexes)
    cdef const uint8_t* signs = <uint8_t*>sized_address(indexes, size, False)
    cdef bytearray bitmap = bytearray((size + 7) // 8)
    cdef uint8_t* bits = bitmap
    cdef uint64_t eight, any_null = 0
    for i in range(0, size, 8):
        eight = 0
        if i + 8 <= size:
            memcpy(&eight, signs + i, 8)
        else:
            memcpy(&eight, signs + i, size - i)
        eight &= 0x8080808080808080ULL
        any_null |= eight
        bits[i >> 3] = ~(eight * 0x0002040810204081ULL >> 56)  # Gathers the eight signs.
    return bitmap if any_null else None
