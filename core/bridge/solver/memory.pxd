# Answers that have been found, filed by the suits' lengths. When it is full it starts afresh.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.solver.position cimport WINS, answer_t, position_t


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:  # These come to 80 MiB.
    MOST_SHELVES = 1 << 20
    MOST_PATTERNS = 1 << 21
    LONGEST_SHELF = 1 << 15

ctypedef struct pattern_t:
    cardset_t ranks
    cardset_t ours, early  # Who holds those cards: the leader's side, and the first two seats.
    uint32_t needs  # A bit for each number of tricks that it settles.
    uint32_t wins

# The patterns that share their lengths.
ctypedef struct shelf_t:
    uint64_t key
    uint32_t start
    uint16_t count
    uint8_t lead  # The last one that worked, plus one.

ctypedef struct memory_t:
    uint32_t shelves_used, patterns_used
    int shift  # Only the first shelves are in use, so that a small search stays in the cache.
    shelf_t shelves[MOST_SHELVES]
    pattern_t patterns[MOST_PATTERNS]


cdef inline uint64_t key_of(const position_t* position) noexcept nogil:
    # The last length follows from the others, so the trump suit can take its place.
    cdef uint64_t trumps = position.trump_suit + 1 if position.trumps else 0
    return position.lengths << 4 | trumps


cdef inline uint64_t place_of(const memory_t* memory, uint64_t key) noexcept nogil:
    return key * 0x9E3779B97F4A7C15ULL >> memory.shift


cdef inline void expect(memory_t* memory, uint64_t key) noexcept nogil:
    prefetch(&memory.shelves[place_of(memory, key)])


cdef inline shelf_t* shelf_for(memory_t* memory, uint64_t key) noexcept nogil:
    """The shelf with this key, or the empty one where it belongs."""
    cdef uint64_t at = place_of(memory, key)
    while memory.shelves[at].key != key and memory.shelves[at].key:
        at = at + 1 & <uint64_t>-1 >> memory.shift
    return &memory.shelves[at]


cdef inline void forget(memory_t* memory) noexcept nogil:
    memory.shift, memory.shelves_used, memory.patterns_used = 54, 0, 0
    memset(memory.shelves, 0, sizeof(shelf_t) << 64 - memory.shift)


cdef inline bint recall(
    memory_t* memory, const shelf_t* shelf, const position_t* position, answer_t* answer
) noexcept nogil:
    cdef cardset_t ours = position.hands[0] | position.hands[2]
    cdef cardset_t early = position.hands[0] | position.hands[1]
    cdef pattern_t* patterns = &memory.patterns[shelf.start]
    cdef pattern_t* each
    cdef uint32_t need = 1 << position.need
    cdef int at, sooner
    for at in range(shelf.count - 1, -1, -1):
        each = &patterns[at]
        if not (each.ours ^ ours | each.early ^ early) & each.ranks | ~each.needs & need:
            answer[0] = each.ranks | WINS if each.wins else each.ranks
            sooner = at + shelf.count >> 1  # One that is of use moves halfway to the front.
            patterns[at], patterns[sooner] = patterns[sooner], patterns[at]
            return True
    return False


cdef inline void widen(memory_t* memory) noexcept nogil:
    """Use four times as many shelves. The old ones wait in the patterns' spare room."""
    cdef uint32_t at, old = 1 << 64 - memory.shift
    cdef shelf_t* waiting = <shelf_t*>(memory.patterns + memory.patterns_used)
    if 4 * old > MOST_SHELVES or memory.patterns_used + old > MOST_PATTERNS:
        forget(memory)
        return
    memcpy(waiting, memory.shelves, old * sizeof(shelf_t))
    memset(memory.shelves, 0, 4 * old * sizeof(shelf_t))
    memory.shift -= 2
    for at in range(old):
        if waiting[at].key:
            shelf_for(memory, waiting[at].key)[0] = waiting[at]


cdef inline void remember(
    memory_t* memory, const position_t* position, answer_t answer, int lead
) noexcept nogil:
    if memory.patterns_used + 2 * LONGEST_SHELF > MOST_PATTERNS:
        forget(memory)
    elif memory.shelves_used >> 63 - memory.shift:
        widen(memory)
    cdef uint64_t key = key_of(position)
    cdef shelf_t* shelf = shelf_for(memory, key)
    cdef uint32_t count = shelf.count
    if not shelf.key:
        shelf.key = key
        memory.shelves_used += 1
    if count == LONGEST_SHELF:
        count = 0
    if not count & count - 1:  # Its room is a power of two, and is used up.
        memcpy(
            memory.patterns + memory.patterns_used, memory.patterns + shelf.start,
            count * sizeof(pattern_t),
        )
        shelf.start = memory.patterns_used
        memory.patterns_used += max(1, 2 * count)
    shelf.count = count + 1
    cdef pattern_t* pattern = memory.patterns + shelf.start + count
    pattern.ranks, pattern.wins = answer & ~WINS, answer >> 63
    pattern.ours = position.hands[0] | position.hands[2]
    pattern.early = position.hands[0] | position.hands[1]
    pattern.needs = (2 << position.need) - 1 if answer & WINS else -1 << position.need
    shelf.lead = lead + 1
