# A real position, checked and put into the solver's terms.

from libc.stdint cimport uint64_t
from libc.string cimport memset

from trickwise.core.bits cimport bit, cardset_t, count, holds, suit_cards, suit_of
from trickwise.core.bridge.solver.position cimport add_card, position_t, suit_bits, trick_t
from trickwise.core.hand cimport FRENCH_PACK


ctypedef struct question_t:
    position_t position
    trick_t trick
    int played, strain
    cardset_t hands[4]  # From North, as they were when the trick began.
    int places[64]  # Where each of their cards is in `position`.


cdef inline bint take_hands(
    question_t* question, const cardset_t* hands, int leader, const int* trick
) noexcept nogil:
    """Give the trick's cards back. Returns whether the hands then fit, and nobody has revoked."""
    cdef cardset_t seen = 0, hand
    cdef int turn, card
    for turn in range(4):
        hand = hands[leader + turn & 3]
        if turn < question.played:
            card = trick[turn]
            if not 0 <= card < 64 or holds(hand, card):
                return False
            if suit_of(card) != suit_of(trick[0]) and hand & suit_cards(suit_of(trick[0])):
                return False
            hand |= bit(card)
        question.hands[leader + turn & 3] = hand
        if hand & (seen | ~FRENCH_PACK) or count(hand) != count(question.hands[leader]):
            return False
        seen |= hand
    return True


cdef inline bint pose(
    question_t* question, const cardset_t* hands, int strain, int leader, const int* trick,
    int played,
) noexcept nogil:
    """Returns False if there can be no such position."""
    cdef position_t* position = &question.position
    cdef int suit, card, turn, place
    memset(question, 0, sizeof(question_t))
    question.played, question.strain = played, strain
    if not (0 <= strain <= 4 and 0 <= leader < 4 and 0 <= played < 4):
        return False
    if not take_hands(question, hands, leader, trick):
        return False
    position.left = count(question.hands[0])
    for suit in range(4):
        place = 16 * suit
        for card in range(16 * suit + 12, 16 * suit - 1, -1):
            for turn in range(4):
                if holds(question.hands[leader + turn & 3], card):
                    position.hands[turn] |= bit(place)
                    position.lengths += <uint64_t>1 << 16 * turn + 4 * suit
                    question.places[card] = place
                    place += 1
        if suit == strain and place & 15:
            position.trumps, position.trump_suit = suit_bits(suit), suit
    for turn in range(played):
        add_card(position, &question.trick, &question.trick, turn, question.places[trick[turn]])
    return True
