# Trick-taking, for any game. A contract's `ranking_t` says what follows and what beats each card.

from libc.stdint cimport uint8_t

from trickwise.core.bits cimport bit, cardset_t, either, prefer
from trickwise.core.sets cimport ActionSet


cdef enum:
    MAX_PLAYS = 52
    MAX_TRICKS = 13

ctypedef struct ranking_t:
    cardset_t pack
    cardset_t trumps
    cardset_t suit[64]  # The cards that follow suit to this one.
    cardset_t beaten_by[64]  # The cards that take the trick from this one.

# The play so far. All of it is public.
ctypedef struct tricks_t:
    cardset_t trumps
    cardset_t played
    cardset_t led  # The cards that follow suit in this trick; empty when leading.
    cardset_t beaten_by  # The cards that would take the lead in this trick.
    cardset_t lacks[4]  # By seat, the suits in which it has shown out.
    int count  # Cards played. `count % 4` of them are in this trick.
    int winner  # The seat that is winning this trick, once it has a card.
    uint8_t won[4]  # Tricks, by seat.
    uint8_t cards[MAX_PLAYS]
    uint8_t leaders[MAX_TRICKS + 1]  # Trick n is won by the leader to trick n + 1.


cdef class Trick:
    cdef ActionSet takers
    cdef uint8_t codes[4]
    cdef uint8_t players[4]
    cdef int size, winner_code
    cdef readonly bint is_over


cdef void rank_pack(ranking_t* ranking, cardset_t pack, list trumps, list suits) except *
cdef void rank_french_pack(ranking_t* ranking, cardset_t pack, int trump_suit) except *
cdef Trick trick_at(const tricks_t* tricks, int number, ActionSet no_cards)


cdef inline cardset_t follow_suit(const tricks_t* tricks, cardset_t hand) noexcept nogil:
    return prefer(hand, tricks.led)


cdef inline void start_play(tricks_t* tricks, const ranking_t* ranking, int leader) noexcept nogil:
    tricks.trumps = ranking.trumps
    tricks.beaten_by = ranking.pack
    tricks.leaders[0] = leader


cdef inline int add_card(
    tricks_t* tricks, const ranking_t* ranking, int seat, int card, int position
) noexcept nogil:
    """Play a card, and return the seat that plays next. `position` is 0 for a lead, up to 3."""
    cdef cardset_t takes = tricks.beaten_by & bit(card)
    tricks.cards[tricks.count] = card
    tricks.count += 1
    tricks.played |= bit(card)
    if position == 0:
        tricks.led = ranking.suit[card]
        tricks.beaten_by = ranking.beaten_by[card]
        tricks.winner = seat
        return (seat + 1) & 3
    tricks.lacks[seat] |= either(tricks.led & bit(card), 0, tricks.led)
    cdef int winner = either(takes, seat, tricks.winner)
    tricks.winner = winner
    if position < 3:
        # Whatever beats the new winner also beat the old one.
        tricks.beaten_by &= either(takes, ranking.beaten_by[card], tricks.beaten_by)
        return (seat + 1) & 3
    tricks.won[winner] += 1
    tricks.leaders[tricks.count >> 2] = winner
    tricks.led = 0
    tricks.beaten_by = ranking.pack
    return winner
