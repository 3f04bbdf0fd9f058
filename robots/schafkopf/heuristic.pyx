"""A Schafkopf robot that counts its hand, tracks the cards and works out its partner."""

from trickwise.core.bits cimport (
    cardset_t, count, either, first, highest, holds, lowest, only_if, prefer, rank_cards
)
from trickwise.core.randomness cimport rng_t
from trickwise.core.schafkopf.contracts cimport (
    RAMSCH, is_declaring, known_allies, ranking_of, schafkopf_of, schafkopf_t
)
from trickwise.core.schafkopf.hand cimport (
    ACE, EIGHT, GERMAN_PACK, KOENIG, NINE, OBER_AND_UNTER, SEVEN, TEN
)
from trickwise.core.tricks cimport ranking_t
from trickwise.core.view cimport view_t
from trickwise.robots.schafkopf.heuristic_bidding cimport counted_call
from trickwise.robots.schafkopf.robot cimport SchafkopfRobot


ctypedef struct outlook_t:
    const view_t* view
    const ranking_t* ranking
    cardset_t unseen
    cardset_t high_trumps  # The Ober and Unter that are trumps.
    int allies


cdef inline cardset_t rich_cards() noexcept nogil:
    return rank_cards(ACE) | rank_cards(TEN)


cdef inline cardset_t pointless_cards() noexcept nogil:
    return rank_cards(SEVEN) | rank_cards(EIGHT) | rank_cards(NINE)


cdef inline int cheapest(const outlook_t* outlook, cardset_t cards) noexcept nogil:
    """The card that gives away least."""
    cards = prefer(prefer(cards, ~rich_cards()), ~outlook.ranking.trumps)
    # `lowest` puts the Ober above the König, but in a Wenz it is weaker and worth less.
    return lowest(prefer(cards, outlook.ranking.trumps | ~rank_cards(KOENIG)))


cdef inline int richest(const outlook_t* outlook, cardset_t cards) noexcept nogil:
    """The card to schmier: a ten before an ace, which may yet win a trick."""
    cards = prefer(prefer(cards, ~outlook.high_trumps), ~pointless_cards())
    cards = prefer(prefer(cards, rich_cards() | rank_cards(KOENIG)), rich_cards())
    return lowest(prefer(cards, ~outlook.ranking.trumps))


cdef cardset_t threats(const outlook_t* outlook, cardset_t led) noexcept nogil:
    """The cards that opponents still to play are likely to be able to put on this trick."""
    cdef const view_t* view = outlook.view
    cdef int later, seat, to_come = 3 - (view.tricks.count & 3)
    cdef bint all_should_follow = count(outlook.unseen & led) > to_come
    cdef cardset_t lacks, playable, found = 0
    for later in range(1, to_come + 1):
        seat = (view.seat + later) & 3
        lacks = view.tricks.lacks[seat]
        playable = either(all_should_follow & (lacks & led == 0), led, ~lacks)
        found |= only_if(not holds(outlook.allies, seat), playable)
    return found & outlook.unseen


cdef inline bint would_hold(const outlook_t* outlook, int card, cardset_t led) noexcept nogil:
    return not outlook.ranking.beaten_by[card] & threats(outlook, led)


cdef cardset_t holding_cards(const outlook_t* outlook, cardset_t cards) noexcept nogil:
    cdef cardset_t rest = cards, led = outlook.view.tricks.led
    cdef cardset_t danger = threats(outlook, led) if led else 0
    while rest:
        if not led:
            danger = threats(outlook, outlook.ranking.suit[first(rest)])
        cards ^= either(outlook.ranking.beaten_by[first(rest)] & danger, rest & -rest, 0)
        rest &= rest - 1
    return cards


cdef bint opponents_may_trump(const outlook_t* outlook) noexcept nogil:
    cdef const view_t* view = outlook.view
    cdef int seat
    for seat in range(4):
        if seat != view.seat and not holds(outlook.allies, seat):
            if outlook.unseen & outlook.ranking.trumps & ~view.tricks.lacks[seat]:
                return True
    return False


cdef int lead(const outlook_t* outlook) noexcept nogil:
    cdef const view_t* view = outlook.view
    cdef const schafkopf_t* game = schafkopf_of(view)
    cdef cardset_t trumps = view.legal & outlook.ranking.trumps, plain = view.legal & ~trumps
    cdef cardset_t called = view.legal & game.bound_suit & ~game.called_ace
    cdef bint declaring = is_declaring(view)
    if called and view.hand & game.called_ace:
        return lowest(called)  # Running away.
    if declaring and trumps and opponents_may_trump(outlook):
        # A partner shows its best trump. Declarer keeps one that is not yet the master.
        if view.seat != game.declarer or would_hold(outlook, highest(trumps), view.tricks.trumps):
            return highest(prefer(trumps, ~rich_cards()))
        return lowest(prefer(prefer(trumps, ~rich_cards()), outlook.high_trumps))
    if called and not declaring:
        return cheapest(outlook, called)  # Searching, in the hope that partner ruffs the ace.
    plain = prefer(plain, ~game.bound_suit)
    cdef cardset_t masters = holding_cards(outlook, plain)
    if masters:
        return highest(masters)
    return cheapest(outlook, plain or trumps)


cdef int follow(const outlook_t* outlook) noexcept nogil:
    cdef const view_t* view = outlook.view
    cdef int position = view.tricks.count & 3
    cdef int leader = (view.seat - position) & 3
    cdef int best = view.tricks.cards[
        view.tricks.count - position + ((view.tricks.winner - leader) & 3)
    ]
    cdef bint ours = holds(outlook.allies, view.tricks.winner)
    if ours and would_hold(outlook, best, view.tricks.led):
        return richest(outlook, view.legal)
    cdef cardset_t winners = view.legal & view.tricks.beaten_by
    cdef cardset_t sure = holding_cards(outlook, winners)
    if sure & ~outlook.high_trumps:
        return highest(sure & ~outlook.high_trumps)  # It brings its own points home.
    if sure:
        return lowest(sure)
    winners &= ~rich_cards()
    if winners and not ours and (schafkopf_of(view).trick_points >= 10 or is_declaring(view)):
        return lowest(prefer(winners, outlook.high_trumps))
    return cheapest(outlook, view.legal)


cdef int avoid_tricks(const outlook_t* outlook) noexcept nogil:
    cdef const view_t* view = outlook.view
    cdef cardset_t losers = view.legal & ~view.tricks.beaten_by
    if losers:
        return highest(losers)
    if view.tricks.count & 3 == 3:
        return highest(prefer(view.legal, ~rich_cards()))
    return lowest(view.legal)


cdef class Heuristic(SchafkopfRobot):
    """Counts its hand to bid; tracks cards, searches, runs away and schmiers."""

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        return counted_call(view.hand, view.legal)

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        if not view.legal & (view.legal - 1):
            return first(view.legal)
        cdef int contract = schafkopf_of(view).contract
        cdef outlook_t outlook = outlook_t(
            view=view,
            ranking=ranking_of(contract),
            unseen=GERMAN_PACK & ~(view.hand | view.tricks.played),
            high_trumps=view.tricks.trumps & OBER_AND_UNTER,
            allies=known_allies(view),
        )
        if contract == RAMSCH:
            return avoid_tricks(&outlook)
        return follow(&outlook) if view.tricks.led else lead(&outlook)
