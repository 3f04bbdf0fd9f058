"""Deals and robots' random streams, as functions of the seed, the board and the hand.

Both come from ChaCha8, under separate keys. Stored seeds must keep their meaning, so nothing here
may change what a seed gives.
"""

from hashlib import sha256

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from trickwise.core.bits cimport bit, cardset_t, count, nth
from trickwise.core.randomness cimport high_product


ctypedef struct keystream_t:
    const uint32_t* key
    uint32_t blocks, attempt, board, hand_no
    uint64_t words[8]
    int used

# One 64-bit word makes this many draws of the shuffle: 64 ** 8 fits with room to spare.
cdef enum:
    DRAWS_PER_WORD = 8


cdef inline uint32_t rotated(uint32_t word, int places) noexcept nogil:
    return word << places | word >> (32 - places)


cdef inline void quarter_round(uint32_t* x, int a, int b, int c, int d) noexcept nogil:
    x[a] += x[b]
    x[d] = rotated(x[d] ^ x[a], 16)
    x[c] += x[d]
    x[b] = rotated(x[b] ^ x[c], 12)
    x[a] += x[b]
    x[d] = rotated(x[d] ^ x[a], 8)
    x[c] += x[d]
    x[b] = rotated(x[b] ^ x[c], 7)


cdef inline void fill_block(uint32_t* x, const keystream_t* stream) noexcept nogil:
    cdef const uint32_t* key = stream.key
    x[0], x[1], x[2], x[3] = 0x61707865, 0x3320646E, 0x79622D32, 0x6B206574
    x[4], x[5], x[6], x[7] = key[0], key[1], key[2], key[3]
    x[8], x[9], x[10], x[11] = key[4], key[5], key[6], key[7]
    x[12], x[13], x[14], x[15] = stream.blocks, stream.attempt, stream.board, stream.hand_no


cdef void next_block(keystream_t* stream) noexcept nogil:
    cdef uint32_t x[16]
    cdef uint32_t start[16]
    cdef int i
    fill_block(start, stream)
    fill_block(x, stream)
    for _ in range(4):
        quarter_round(x, 0, 4, 8, 12)
        quarter_round(x, 1, 5, 9, 13)
        quarter_round(x, 2, 6, 10, 14)
        quarter_round(x, 3, 7, 11, 15)
        quarter_round(x, 0, 5, 10, 15)
        quarter_round(x, 1, 6, 11, 12)
        quarter_round(x, 2, 7, 8, 13)
        quarter_round(x, 3, 4, 9, 14)
    for i in range(8):
        x[2 * i] += start[2 * i]
        x[2 * i + 1] += start[2 * i + 1]
        stream.words[i] = x[2 * i] | <uint64_t>x[2 * i + 1] << 32
    stream.blocks += 1
    stream.used = 0


cdef inline void open_stream(
    keystream_t* stream, const uint32_t* key, uint32_t board, uint32_t hand_no, uint32_t attempt
) noexcept nogil:
    stream.key, stream.board, stream.hand_no, stream.attempt = key, board, hand_no, attempt
    stream.blocks, stream.used = 0, 8


cdef inline uint64_t draw(keystream_t* stream) noexcept nogil:
    if stream.used == 8:
        next_block(stream)
    stream.used += 1
    return stream.words[stream.used - 1]


cdef inline uint64_t fair_word(keystream_t* stream, uint64_t outcomes) noexcept nogil:
    """A word that scales to `outcomes` without bias, by Lemire's rejection."""
    cdef uint64_t word = draw(stream)
    while word * outcomes < outcomes and word * outcomes < (-outcomes) % outcomes:
        word = draw(stream)
    return word


cdef set_key(uint32_t* key, bytes digest):
    for i in range(8):
        key[i] = int.from_bytes(digest[4 * i:4 * i + 4], "little")


@cython.final
cdef class Dealer:
    """Deals `pack`, a bit set of cards, into four equal hands, unless it `only_shuffles`."""

    def __cinit__(self, str seed not None, cardset_t pack, bint only_shuffles=False):
        self.pack_size = count(pack)
        if not self.pack_size or (self.pack_size % 4 and not only_shuffles):
            raise ValueError("a pack must make four equal hands")
        for i in range(self.pack_size):
            self.pack[i] = nth(pack, i)
        self.whole_pack = pack
        self.outcomes = [1] * 8
        for i in range(self.pack_size * 3 // 4):
            self.outcomes[i // DRAWS_PER_WORD] *= self.pack_size - i
        text = seed.encode("utf-8", "surrogatepass")
        set_key(self.deal_key, sha256(b"trickwise deals\0" + text).digest())
        set_key(self.robot_key, sha256(b"trickwise robots\0" + text).digest())

    cdef void deal(
        self, uint32_t board, uint32_t hand_no, uint32_t attempt, deal_t* deal
    ) noexcept nogil:
        cdef keystream_t stream
        cdef uint8_t cards[64]
        cdef cardset_t drawn = 0
        cdef cardset_t drawn_down_to[64]
        cdef size_t size = self.pack_size // 4, left = self.pack_size, stop, place
        cdef const uint64_t* outcomes = self.outcomes
        cdef uint64_t word
        open_stream(&stream, self.deal_key, board, hand_no, attempt)
        deal.lot = draw(&stream)
        memcpy(cards, self.pack, sizeof(cards))

        # Fisher and Yates's shuffle, stopping when only North's cards are left.
        while left > size:
            stop = left - min(left - size, <size_t>DRAWS_PER_WORD)
            word = fair_word(&stream, outcomes[0])
            outcomes += 1
            while left > stop:
                place = high_product(word, left)
                word *= left
                left -= 1
                drawn |= bit(cards[place])
                drawn_down_to[left] = drawn
                cards[place] = cards[left]

        deal.hands[0] = self.whole_pack ^ drawn
        deal.hands[1] = drawn ^ drawn_down_to[2 * size]
        deal.hands[2] = drawn_down_to[2 * size] ^ drawn_down_to[3 * size]
        deal.hands[3] = drawn_down_to[3 * size]

    cdef void shuffle(self, uint32_t board, uint32_t hand_no, deal_t* deal) noexcept nogil:
        cdef keystream_t stream
        cdef uint64_t outcomes, larger, left = self.pack_size
        cdef int number
        open_stream(&stream, self.deal_key, board, hand_no, 0)
        deal.dealer = high_product(fair_word(&stream, 12), 12)
        for number in range(5):
            outcomes = 1
            while left and not multiplication_overflows(outcomes, left, &larger):
                outcomes, left = larger, left - 1
            word_of(deal, number)[0] = high_product(fair_word(&stream, outcomes), outcomes)

    cdef void streams(self, uint32_t board, uint32_t hand_no, streams_t* streams) noexcept nogil:
        cdef keystream_t stream
        cdef int seat
        open_stream(&stream, self.robot_key, board, hand_no, 0)
        for seat in range(4):
            streams.rng[seat][0].state = draw(&stream)
            streams.rng[seat][1].state = draw(&stream)
