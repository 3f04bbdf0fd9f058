"""A Spades robot that counts tricks, covers and attacks nils, and minds its bags."""

from trickwise.core.bits cimport (
    card_of, cardset_t, count, first, highest, last, lowest, only_if, prefer, suit_cards
)
from trickwise.core.randomness cimport rng_t
from trickwise.core.hand cimport NINE, SPADES
from trickwise.core.spades.bids cimport (
    NIL, contract_of, contract_tricks, is_nil, ranking_of, spades_of, spades_t, tricks_bid
)
from trickwise.core.view cimport view_t
from trickwise.robots.spades.heuristic_bidding cimport expected_tricks, nil_chance
from trickwise.robots.spades.robot cimport SpadesRobot


cdef inline cardset_t side_cards(cardset_t cards) noexcept nogil:
    return prefer(cards, ~suit_cards(SPADES))


cdef inline cardset_t masters(cardset_t hand, cardset_t unseen, int suit) noexcept nogil:
    """The cards of a suit that nobody else can top."""
    cdef int top = last(unseen & suit_cards(suit) | 1)
    return (hand & suit_cards(suit)) >> top << top


cdef inline bint is_on_nil(const view_t* view, int seat) noexcept nogil:
    return is_nil(spades_of(view).bids[seat]) & (view.tricks.won[seat] == 0)


cdef inline bint has_played(const view_t* view, int seat) noexcept nogil:
    return (view.seat - seat) & 3 <= view.tricks.count & 3


cdef inline int duck(const view_t* view) noexcept nogil:
    """Lose the trick with the most dangerous card that can."""
    cdef cardset_t losers = view.legal & ~view.tricks.beaten_by
    if losers:
        return highest(prefer(losers, suit_cards(SPADES)))
    return highest(view.legal) if view.tricks.count & 3 == 3 else lowest(side_cards(view.legal))


cdef int cover(const view_t* view) noexcept nogil:
    """Keep partner, on a nil and in danger in this trick, from winning it."""
    cdef cardset_t winners = view.legal & view.tricks.beaten_by
    if not view.tricks.led:
        return highest(prefer(view.legal, view.tricks.lacks[view.seat ^ 2]))
    if not winners:
        return lowest(side_cards(view.legal))
    if has_played(view, view.seat ^ 2) or not winners & view.tricks.led:
        return lowest(winners)
    return highest(winners)


cdef int lead_to_win(const view_t* view, cardset_t unseen) noexcept nogil:
    cdef cardset_t ruffed = view.tricks.lacks[view.seat ^ 1] | view.tricks.lacks[view.seat ^ 3]
    cdef cardset_t tops = 0, safe = ~only_if(unseen & suit_cards(SPADES) != 0, ruffed)
    cdef int suit
    for suit in range(4):
        tops |= masters(view.legal, unseen, suit)
    tops &= safe | suit_cards(SPADES)
    if tops:
        return highest(side_cards(tops))
    return lowest(prefer(prefer(side_cards(view.legal), safe), view.tricks.lacks[view.seat ^ 2]))


cdef int follow_to_win(const view_t* view, cardset_t unseen) noexcept nogil:
    cdef int position = view.tricks.count & 3
    cdef cardset_t winners = view.legal & view.tricks.beaten_by
    cdef bint can_be_topped = position < 3 and unseen & view.tricks.beaten_by & view.tricks.led
    if not winners or view.tricks.winner == view.seat ^ 2 and not can_be_topped:
        return lowest(side_cards(view.legal))
    if position == 3 or not winners & view.tricks.led:
        return lowest(winners)
    cdef cardset_t tops = masters(winners, unseen, first(winners) >> 4)
    if tops:
        return first(tops)
    return last(winners) if position == 2 else first(view.legal)


cdef inline bint wants_tricks(const view_t* view) noexcept nogil:
    cdef const spades_t* spades = spades_of(view)
    cdef int ours = contract_of(spades, view.seat) - contract_tricks(view, view.seat)
    if ours > 0 or not spades.options.bag_penalty and spades.options.overtrick_points >= 0:
        return True
    # With few tricks to spare, setting the opponents is worth a bag or two.
    cdef int theirs = contract_of(spades, view.seat ^ 1) - contract_tricks(view, view.seat ^ 1)
    cdef int spare = 13 - (view.tricks.count >> 2) - theirs
    return theirs > 0 and 0 <= spare <= (1 if spades.bags[view.seat & 1] - ours >= 8 else 2)


cdef class Heuristic(SpadesRobot):
    """Counts tricks to bid; covers partner's nil, attacks an opponent's and minds bags."""

    cdef double aggression, nil_keenness

    def __init__(self, aggression=0.0, nil_keenness=0.0):
        for name, value, limit in ("aggression", aggression, 13), ("nil_keenness", nil_keenness, 1):
            if not isinstance(value, int | float) or not -limit <= value <= limit:
                raise ValueError(f"{name} must be a number from {-limit} to {limit}, not {value!r}")
        self.aggression, self.nil_keenness = aggression, nil_keenness

    cdef bint bids_blind_nil(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef const spades_t* spades = spades_of(view)
        cdef int partner_bid = spades.bids[view.seat ^ 2]
        if is_nil(partner_bid) or not spades.options.pass_after_blind_nil:
            return False
        # It pays only when partner has shown the strength to take the bad cards and cover.
        return tricks_bid(partner_bid) >= 7 - spades.options.cards_passed - 4 * self.nil_keenness

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef const spades_t* spades = spades_of(view)
        cdef int partner_bid = spades.bids[view.seat ^ 2]
        cdef double tricks = expected_tricks(view.hand, ranking_of(spades).pack)
        cdef double chance
        if tricks < 3 and not is_nil(partner_bid) and spades.options.nil_bonus:
            chance = nil_chance(view.hand) + 0.03 * tricks_bid(partner_bid)
            chance += 0.15 * spades.options.pass_after_nil + self.nil_keenness
            if chance > 0.6 + 5 * tricks / spades.options.nil_bonus:
                return NIL
        return min(max(1, <int>(tricks + self.aggression + 0.5)), last(view.legal))

    cdef int choose_pass(self, const view_t* view, rng_t* rng) noexcept nogil:
        if not is_nil(spades_of(view).bids[view.seat]):
            return lowest(side_cards(view.legal))
        cdef cardset_t spades = view.legal & suit_cards(SPADES)
        if spades >> card_of(SPADES, NINE) or count(spades) > 3:
            return last(spades)
        return highest(view.legal)

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef int seat = view.seat, opponent
        if not view.legal & (view.legal - 1):
            return first(view.legal)
        if is_on_nil(view, seat):
            return duck(view)
        if is_on_nil(view, seat ^ 2):
            if view.tricks.winner == seat ^ 2 or not has_played(view, seat ^ 2):
                return cover(view)
        for opponent in range(seat & 1 ^ 1, 4, 2):
            if is_on_nil(view, opponent):
                if not view.tricks.led:
                    return lowest(prefer(view.legal, ~view.tricks.lacks[opponent]))
                if view.tricks.winner == opponent or not has_played(view, opponent):
                    return duck(view)
        if not wants_tricks(view):
            return duck(view)
        cdef cardset_t unseen = ranking_of(spades_of(view)).pack & ~(view.hand | view.tricks.played)
        return follow_to_win(view, unseen) if view.tricks.led else lead_to_win(view, unseen)
