# A position as the solver sees it, in which only the order of the remaining cards matters.
#
# Each suit has 16 bits, whose first is its highest remaining card. Seats count from the leader.
# An answer is a set of the top cards whose ranks it rests on, with WINS added if the leader's side
# takes its tricks. It holds for every position with those cards and suit lengths in the same hands.

from libc.stdint cimport uint64_t

from trickwise.core.bits cimport cardset_t, first, only_if


cdef extern from *:  # This forces all inlining in a module that cimports it.
    """
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    #define TW_WINS (1ULL << 63)
    """
    const uint64_t WINS "TW_WINS"

ctypedef uint64_t answer_t

# The start of a trick.
ctypedef struct position_t:
    cardset_t hands[4]
    uint64_t lengths  # Four bits for each suit of each hand.
    cardset_t trumps  # The trump suit's 16 bits, or none if no trump is left.
    int trump_suit
    int left, need  # The tricks that remain, and those that the leader's side needs.

# The cards played to that trick so far.
ctypedef struct trick_t:
    cardset_t played, led, best
    cardset_t beating  # The cards that would beat the best.
    uint64_t lengths
    int winner


cdef inline cardset_t suit_bits(int suit) noexcept nogil:
    return <cardset_t>0x7FFF << 16 * suit


cdef inline cardset_t suit_around(int card) noexcept nogil:
    return <cardset_t>0x7FFF << (card & 48)


cdef inline cardset_t higher_than(int card) noexcept nogil:
    return (<cardset_t>1 << card) - (<cardset_t>1 << (card & 48))


cdef inline cardset_t top_cards(int suit, int number) noexcept nogil:
    return (<cardset_t>1 << number) - 1 << 16 * suit


cdef inline int length_of(const position_t* position, int seat, int suit) noexcept nogil:
    return position.lengths >> 16 * seat + 4 * suit & 15


cdef inline int trumps_of(const position_t* position, int seat) noexcept nogil:
    return only_if(position.trumps != 0, length_of(position, seat, position.trump_suit))


cdef inline cardset_t legal_cards(
    const position_t* position, const trick_t* trick, int seat
) noexcept nogil:
    cdef cardset_t hand = position.hands[seat]
    return hand & trick.led if seat and hand & trick.led else hand


cdef inline cardset_t lowest_of_runs(cardset_t cards) noexcept nogil:
    """One card for each sequence, whose cards are all worth the same."""
    return cards & ~(cards >> 1)


cdef inline void add_card(
    const position_t* position, const trick_t* before, trick_t* after, int seat, int card
) noexcept nogil:
    cdef cardset_t own = <cardset_t>1 << card, suit = suit_around(card)
    cdef uint64_t one = <uint64_t>1 << 16 * seat + 4 * (card >> 4)
    if not seat:
        after.played, after.led, after.lengths = own, suit, position.lengths - one
    else:
        after.played, after.led = before.played | own, before.led
        after.lengths = before.lengths - one
    if not seat or before.beating & own:
        after.best, after.winner = own, seat
        after.beating = higher_than(card) | position.trumps & ~suit
    else:
        after.best, after.winner, after.beating = before.best, before.winner, before.beating


cdef inline void gather(
    const position_t* position, const trick_t* trick, position_t* after
) noexcept nogil:
    """Take a whole trick away, close the gaps that it leaves, and give its winner the lead."""
    cdef int turn = trick.winner, card
    cdef const cardset_t* hands = &position.hands[0]
    # Three sets tell the four hands apart, and are less to shift.
    cdef cardset_t ours = hands[turn] | hands[turn ^ 2], theirs = hands[turn ^ 1] | hands[turn ^ 3]
    cdef cardset_t early = hands[turn] | hands[turn + 1 & 3], gaps = trick.played, lower
    for _ in range(4):
        card = first(gaps)
        lower = suit_around(card) & -(gaps & -gaps)
        gaps &= gaps - 1
        ours ^= (ours ^ ours >> 1) & lower
        theirs ^= (theirs ^ theirs >> 1) & lower
        early ^= (early ^ early >> 1) & lower
        gaps ^= (gaps ^ gaps >> 1) & lower
    after.hands[0], after.hands[2] = ours & early, ours & ~early
    after.hands[1], after.hands[3] = theirs & early, theirs & ~early
    after.lengths = trick.lengths >> 16 * turn | trick.lengths << (-16 * turn & 63)
    after.trumps = only_if((ours | theirs) & position.trumps != 0, position.trumps)
    after.trump_suit, after.left = position.trump_suit, position.left - 1


cdef inline cardset_t ranks_before(cardset_t ranks, cardset_t played) noexcept nogil:
    """The top cards of the position after a trick, as they lay before it."""
    cdef int card
    for _ in range(4):
        card = first(played)
        played &= played - 1
        ranks |= (ranks & suit_around(card)) << 1 & -(ranks >> card & 1)
    return ranks
