# The house rules of Spades, its part of a view, and its bids, leads and scores.

from libc.stdint cimport uint8_t

from trickwise.core.bits cimport bit, cardset_t, either, prefer, suit_cards
from trickwise.core.hand cimport SPADES
from trickwise.core.tricks cimport ranking_t
from trickwise.core.view cimport view_t


# The bids 1 to 13 are their own codes.
cdef enum:
    NO_BID = -1
    NIL = 0
    BLIND_NIL = 14
    LOOK = 15

# The phases that Spades adds: whether to bid nil unseen, and passing cards.
cdef enum:
    BLIND = 3
    EXCHANGE = 4

ctypedef struct options_t:
    bint jokers, blind_nil, pass_after_nil, pass_after_blind_nil, lowest_club, break_spades
    bint nil_tricks_help, ten_for_200
    int nil_bonus, blind_nil_gap, cards_passed, target, floor, hand_limit
    int bag_penalty, overtrick_points, ten_for_200_penalty

ctypedef struct spades_t:
    options_t options
    cardset_t passed  # By this seat to its partner.
    cardset_t received
    int bags[2]  # By side, carried from earlier hands.
    int bids[4]  # By seat.
    int blindfolded  # A bit for each seat that may yet bid blind nil.
    int givers_left
    int cards_to_pass  # By the seat on turn.
    uint8_t givers[4]  # The seats still to pass cards, the next one last.


cdef const ranking_t* ranking_of(const spades_t* spades) noexcept nogil
cdef int side_score(const view_t* view, int side, int* bags) noexcept nogil


cdef inline spades_t* spades_of(const view_t* view) noexcept nogil:
    return <spades_t*>view.game


cdef inline bint is_nil(int bid) noexcept nogil:
    return bid == NIL or bid == BLIND_NIL


cdef inline int tricks_bid(int bid) noexcept nogil:
    return bid if 0 < bid < BLIND_NIL else 0


cdef inline int contract_of(const spades_t* spades, int seat) noexcept nogil:
    return tricks_bid(spades.bids[seat]) + tricks_bid(spades.bids[seat ^ 2])


cdef inline int contract_tricks(const view_t* view, int seat) noexcept nogil:
    """The tricks of a seat's side that count towards its contract."""
    cdef const spades_t* spades = spades_of(view)
    cdef bint pooled = spades.options.nil_tricks_help
    return (
        view.tricks.won[seat] * (pooled | (not is_nil(spades.bids[seat])))
        + view.tricks.won[seat ^ 2] * (pooled | (not is_nil(spades.bids[seat ^ 2])))
    )


cdef inline cardset_t legal_bids(const spades_t* spades, int seat) noexcept nogil:
    """The legal bids, given that a side's contract may not exceed thirteen."""
    return bit(14 - contract_of(spades, seat)) - 1


cdef inline bint starts_exchange(const spades_t* spades, int seat) noexcept nogil:
    """Once all have bid: whether `seat` passes cards to its partner, who then returns as many."""
    cdef int bid = spades.bids[seat]
    return not is_nil(spades.bids[seat ^ 2]) and (
        bid == NIL and spades.options.pass_after_nil
        or bid == BLIND_NIL and spades.options.pass_after_blind_nil
    )


cdef inline bint game_goes_on(const view_t* view) noexcept nogil:
    """After a hand: whether another is dealt."""
    cdef const options_t* options = &spades_of(view).options
    cdef int most = max(view.totals[0], view.totals[1]), least = min(view.totals[0], view.totals[1])
    if view.hand_no >= options.hand_limit or least <= options.floor:
        return False
    return most < options.target or most == least


cdef inline bint spades_broken(const view_t* view) noexcept nogil:
    return view.tricks.played & suit_cards(SPADES) != 0


cdef inline cardset_t legal_cards(const view_t* view, cardset_t hand) noexcept nogil:
    if view.tricks.led:
        return prefer(hand, view.tricks.led)
    cdef bint is_free = spades_broken(view) | (not spades_of(view).options.break_spades)
    return either(is_free, hand, prefer(hand, ~suit_cards(SPADES)))
