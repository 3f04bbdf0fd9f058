"""Deals and robots' random streams, as functions of the seed, the board and the hand.

Both come from ChaCha8, under separate keys. Stored seeds must keep their meaning, so nothing here
may change what a seed gives.
"""

from hashlib import sha256

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from trickwise.core.bits cimport bit, cardset_t, count, nth
from trickwise.core.chance cimport high_product


ctypedef struct keystream_t:
    uint32_t input[16]
    uint32_t block[16]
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


cdef void next_block(keystream_t* stream) noexcept nogil:
    cdef uint32_t x[16]
    cdef int i
    memcpy(x, stream.input, sizeof(x))
    for _ in range(4):
        quarter_round(x, 0, 4, 8, 12)
        quarter_round(x, 1, 5, 9, 13)
        quarter_round(x, 2, 6, 10, 14)
        quarter_round(x, 3, 7, 11, 15)
        quarter_round(x, 0, 5, 10, 15)
        quarter_round(x, 1, 6, 11, 12)
        quarter_round(x, 2, 7, 8, 13)
        quarter_round(x, 3, 4, 9, 14)
    for i in range(16):
        stream.block[i] = x[i] + stream.input[i]
    stream.input[12] += 1
    stream.used = 0


cdef inline void open_stream(
    keystream_t* stream, const uint32_t* key, uint32_t board, uint32_t hand_no
) noexcept nogil:
    stream.input[:4] = [0x61707865, 0x3320646E, 0x79622D32, 0x6B206574]
    memcpy(&stream.input[4], key, 32)
    stream.input[12:16] = [0, 0, board, hand_no]
    stream.used = 16


cdef inline uint64_t draw(keystream_t* stream) noexcept nogil:
    if stream.used == 16:
        next_block(stream)
    stream.used += 2
    return stream.block[stream.used - 2] | <uint64_t>stream.block[stream.used - 1] << 32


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
    """Deals `pack`, a bit set of cards, into four equal hands."""

    def __cinit__(self, str seed not None, cardset_t pack):
        self.pack_size = count(pack)
        if not self.pack_size or self.pack_size % 4:
            raise ValueError("a pack must make four equal hands")
        for i in range(self.pack_size):
            self.pack[i] = nth(pack, i)
        text = seed.encode("utf-8", "surrogatepass")
        set_key(self.deal_key, sha256(b"trickwise deals\0" + text).digest())
        set_key(self.robot_key, sha256(b"trickwise robots\0" + text).digest())

    cdef void deal(
        self, uint32_t board, uint32_t hand_no, uint32_t attempt, deal_t* deal
    ) noexcept nogil:
        cdef keystream_t stream
        cdef uint8_t cards[64]
        cdef uint8_t card
        cdef cardset_t hand
        cdef int size = self.pack_size // 4, left = self.pack_size, stop, place, seat
        cdef uint64_t word, outcomes
        open_stream(&stream, self.deal_key, board, hand_no)
        stream.input[13] = attempt
        deal.lot = draw(&stream)
        memcpy(cards, self.pack, sizeof(cards))

        # Fisher and Yates's shuffle, stopping when only North's cards are left.
        while left > size:
            stop = max(size, left - DRAWS_PER_WORD)
            outcomes = 1
            for place in range(left, stop, -1):
                outcomes *= place
            word = fair_word(&stream, outcomes)
            while left > stop:
                place = high_product(word, left)
                word *= left
                left -= 1
                card = cards[place]
                cards[place] = cards[left]
                cards[left] = card

        for seat in range(4):
            hand = 0
            for place in range(seat * size, (seat + 1) * size):
                hand |= bit(cards[place])
            deal.hands[seat] = hand

    cdef void streams(self, uint32_t board, uint32_t hand_no, streams_t* streams) noexcept nogil:
        cdef keystream_t stream
        cdef int seat
        open_stream(&stream, self.robot_key, board, hand_no)
        for seat in range(4):
            streams.rng[seat][0].state = draw(&stream)
            streams.rng[seat][1].state = draw(&stream)
