# What each game's `inference` module builds on.

from libc.string cimport memcpy, memset

from trickwise.core.bits cimport bit, cardset_t, count, first, holds, only_if
from trickwise.core.dealing cimport deal_t
from trickwise.core.randomness cimport rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.tricks cimport ranking_t, tricks_t
from trickwise.core.view cimport view_t
from trickwise.robots.search.sampler cimport sampler_t


cdef enum:
    STRIDE = 384

ctypedef void (*start_t)(sampler_t* sampler, const view_t* view, bint weighted) noexcept nogil
# Returns an object to keep alive while the sampler is in use.
ctypedef object (*see_conventions_t)(sampler_t* sampler, tuple convention_cards)


# Lets Python reach a game's `start_sampler` without loading the other games'.
cdef class Inference:
    cdef start_t start
    cdef see_conventions_t see_conventions  # It may be NULL.


# Draws worlds for a view in a game that has no compiled sampler.
cdef class Drawer:
    # Make `world` a table that the view's seat cannot tell from its own.
    cdef int draw(self, rng_t* rng, state_t* world) except -1


cdef Inference inference_by(start_t start)


cdef inline int player_of(const tricks_t* tricks, int at) noexcept nogil:
    return (tricks.leaders[at >> 2] + at) & 3


cdef inline cardset_t cards_played_by(const tricks_t* tricks, int seat) noexcept nogil:
    cdef cardset_t cards = 0
    cdef int at
    for at in range(tricks.count):
        cards |= only_if(player_of(tricks, at) == seat, bit(tricks.cards[at]))
    return cards


cdef inline void read_tricks(
    sampler_t* sampler, const view_t* view, cardset_t pack, bint weighted
) noexcept nogil:
    """Start with what holds in every game: own cards, played cards and voids."""
    cdef int seat, at
    memset(sampler, 0, sizeof(sampler_t))
    sampler.view = view[0]
    sampler.weighted = weighted
    sampler.stride = STRIDE
    sampler.layouts.viewer = view.seat
    sampler.layouts.unplayed = pack & ~view.tricks.played
    sampler.layouts.known[view.seat] = view.hand
    for at in range(view.tricks.count):
        sampler.played[player_of(&view.tricks, at)] |= bit(view.tricks.cards[at])
    for seat in range(4):
        sampler.layouts.sizes[seat] = count(pack) // 4 - count(sampler.played[seat])
        sampler.layouts.barred[seat] = view.tricks.lacks[seat]


cdef inline deal_t deal_of(const cardset_t* cards, int dealer, int conditions) noexcept nogil:
    cdef deal_t deal
    memcpy(deal.hands, cards, sizeof(deal.hands))
    deal.lot, deal.dealer, deal.conditions = 0, dealer, conditions
    return deal


cdef inline cardset_t touching(
    const view_t* view, const ranking_t* ranking, int card
) noexcept nogil:
    """The legal cards of `card`'s suit that no card still in play ranks between."""
    cdef cardset_t rivals = ranking.suit[card] & ~(view.hand | view.tricks.played)
    cdef cardset_t rest = view.legal & ranking.suit[card], equals = 0
    cdef int other
    while rest:
        other = first(rest)
        rest &= rest - 1
        equals |= only_if(
            not (ranking.beaten_by[other] ^ ranking.beaten_by[card]) & rivals
            and holds(view.tricks.beaten_by, other) == holds(view.tricks.beaten_by, card),
            bit(other),
        )
    return equals
