# Tricks that a side can be seen to have without a search. Each function gives the ranks that it
# relied on, with WINS added, or 0 if it does not find enough.

from trickwise.core.bits cimport cardset_t, first
from trickwise.core.bridge.solver.position cimport (
    WINS, answer_t, length_of, position_t, suit_bits, top_cards, trumps_of
)


cdef extern from *:
    const cardset_t TOPS "0x0001000100010001ULL"  # The highest card of each suit.


cdef inline answer_t trump_tricks(const position_t* position, int seat, int need) noexcept nogil:
    """Among the top trumps, each of the opponents' can beat only one of this hand's."""
    cdef int spare = trumps_of(position, seat) - need, lead = 0, number = 0
    if spare < 0:
        return 0
    if spare >= trumps_of(position, seat ^ 1) + trumps_of(position, seat ^ 3):
        return WINS
    cdef int shift = 16 * position.trump_suit
    cdef unsigned own = position.hands[seat] >> shift & 0x7FFF
    cdef unsigned theirs = (position.hands[seat ^ 1] | position.hands[seat ^ 3]) >> shift
    while own and spare >= 0:
        lead += (own & 1) - (theirs & 1)
        spare -= theirs & 1
        own, theirs, number = own >> 1, theirs >> 1, number + 1
        if lead >= need:
            return WINS | top_cards(position.trump_suit, number)
    return 0


cdef inline int top_run(const position_t* position, int seat, int suit) noexcept nogil:
    return first(~(position.hands[seat] >> 16 * suit))


ctypedef struct cashing_t:
    int need  # What is still to be found.
    int room  # The rounds of side suits before one of ours might be forced to ruff.
    int trumps[2]  # Those that each opponent has left.
    int drawn, drawer  # The rounds of trumps that were led, and by whom.
    cardset_t ranks


cdef inline void cash(
    const position_t* position, cashing_t* cashing, int seat, int suit, bint is_trumps
) noexcept nogil:
    """Cash a hand's top cards in a suit, and the rest too if they exhaust all the other hands."""
    cdef int run = top_run(position, seat, suit)
    cdef int left = length_of(position, 1, suit), right = length_of(position, 3, suit)
    cdef int longest = max(left, right, length_of(position, seat ^ 2, suit))
    cdef int tricks = length_of(position, seat, suit) if run >= longest else run
    if is_trumps:
        cashing.drawn, cashing.drawer = tricks, seat
        cashing.trumps[0] = max(0, cashing.trumps[0] - tricks)
        cashing.trumps[1] = max(0, cashing.trumps[1] - tricks)
    elif cashing.trumps[0] | cashing.trumps[1]:
        tricks = min(tricks, left if cashing.trumps[0] else 13, right if cashing.trumps[1] else 13)
        tricks = min(tricks, cashing.room)
        cashing.room -= tricks
    tricks = min(tricks, cashing.need)
    cashing.need -= tricks
    cashing.ranks |= top_cards(suit, min(tricks, longest))


cdef inline bint cash_hand(const position_t* position, cashing_t* cashing, int seat) noexcept nogil:
    cdef cardset_t tops = position.hands[seat] & TOPS
    if tops & position.trumps:
        cash(position, cashing, seat, position.trump_suit, True)
        tops &= ~position.trumps
    while tops and cashing.need:
        cash(position, cashing, seat, first(tops) >> 4, False)
        tops &= tops - 1
    return not cashing.need


cdef inline bint is_safe(
    const position_t* position, const cashing_t* cashing, int suit
) noexcept nogil:
    """Whether neither opponent can ruff a first round of a suit."""
    return (
        (not cashing.trumps[0] or length_of(position, 1, suit) != 0)
        and (not cashing.trumps[1] or length_of(position, 3, suit) != 0)
    )


cdef inline answer_t with_trumps(
    const position_t* position, const cashing_t* cashing
) noexcept nogil:
    """Make up the rest with trumps that must win later."""
    cdef int need = cashing.need + cashing.drawn, other = cashing.drawer ^ 2
    cdef answer_t answer = trump_tricks(position, cashing.drawer, need)
    if not (answer or cashing.drawn):
        answer = trump_tricks(position, other, need)
    elif trumps_of(position, other) - cashing.trumps[0] - cashing.trumps[1] >= need:
        answer = WINS
    return answer


cdef inline cardset_t suits_in(cardset_t hand) noexcept nogil:
    """The first bit of each suit that a hand holds."""
    return hand + 0x7FFF * TOPS >> 15 & TOPS


cdef inline answer_t with_ruff(const position_t* position, const cashing_t* cashing) noexcept nogil:
    """Make up the rest with one ruff by partner, and the leader's own sure trumps."""
    cdef cardset_t suits = suits_in(position.hands[0]) & ~suits_in(position.hands[2])
    cdef int need = cashing.need - 1 + cashing.drawn
    suits &= ~(position.hands[0] | position.trumps)  # Not one that has been cashed.
    while suits and trumps_of(position, 2) > cashing.drawn:
        if is_safe(position, cashing, first(suits) >> 4):
            return WINS if cashing.need == 1 else trump_tricks(position, 0, need)
        suits &= suits - 1
    return 0


cdef inline bint cross(const position_t* position, cashing_t* cashing) noexcept nogil:
    """Whether the leader can put partner in."""
    cdef cardset_t entries = suits_in(position.hands[0]) & position.hands[2]
    cdef bint has_room = cashing.room or not cashing.trumps[0] | cashing.trumps[1]
    cdef int suit
    while entries:
        suit = first(entries) >> 4
        if suit_bits(suit) == position.trumps or has_room and is_safe(position, cashing, suit):
            cashing.ranks |= top_cards(suit, 1)
            return True
        entries &= entries - 1
    return False


cdef inline answer_t quick_tricks(const position_t* position) noexcept nogil:
    """The leader cashes its winners, and then gives partner a ruff or crosses to partner's."""
    cdef cashing_t cashing
    cdef answer_t answer = 0
    cashing.need, cashing.ranks, cashing.drawn, cashing.drawer = position.need, 0, 0, 0
    cashing.room = position.left - max(trumps_of(position, 0), trumps_of(position, 2))
    cashing.trumps[0], cashing.trumps[1] = trumps_of(position, 1), trumps_of(position, 3)
    if cash_hand(position, &cashing, 0):
        return WINS | cashing.ranks
    if position.trumps:
        answer = with_trumps(position, &cashing) or with_ruff(position, &cashing)
    if not answer and cross(position, &cashing):
        if cash_hand(position, &cashing, 2):
            answer = WINS
        elif position.trumps:
            answer = with_trumps(position, &cashing)
    return answer and answer | cashing.ranks
