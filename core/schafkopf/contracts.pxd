# Schafkopf's games, the bidding for them, the called ace, and Schafkopf's part of a view.

from libc.stdint cimport uint8_t

from trickwise.core.bits cimport (
    bit, card_of, cardset_t, count, holds, only_if, prefer, suit_cards
)
from trickwise.core.schafkopf.hand cimport ACE, OBER_AND_UNTER
from trickwise.core.tricks cimport follow_suit, ranking_t
from trickwise.core.view cimport view_t


# A Solo's suit is added to its code. Other players hear only the last three until the play.
cdef enum:
    PASS = 0
    SAUSPIEL = 1
    WENZ = 4
    SOLO = 5
    WENZ_TOUT = 9
    SOLO_TOUT = 10
    SIE = 14
    RAMSCH = 15
    SOME_SAUSPIEL = 16
    SOME_SOLO = 17
    SOME_SOLO_TOUT = 18

ctypedef struct tariff_t:
    int sauspiel, solo, bonus, ramsch_price
    bint counts_points, plays_ramsch, ramsch_sweep

ctypedef struct schafkopf_t:
    tariff_t tariff
    cardset_t called_ace  # Empty unless this is a Sauspiel.
    cardset_t bound_suit  # The called suit, until it has been led for a whole trick.
    int contract  # The highest call so far, as heard.
    int declarer
    int length
    int suspects  # A bit for each seat that may have been dealt the called ace, as all can tell.
    int trick_points
    int points[4]  # Card points, by the seat that won them.
    uint8_t calls[4]  # As heard, from forehand's.


cdef const ranking_t* ranking_of(int contract) noexcept nogil


cdef inline schafkopf_t* schafkopf_of(const view_t* view) noexcept nogil:
    return <schafkopf_t*>view.game


cdef inline bint is_sauspiel(int call) noexcept nogil:
    return SAUSPIEL <= call < WENZ


cdef inline bint is_wenz(int call) noexcept nogil:
    return call == WENZ or call == WENZ_TOUT


cdef inline bint is_tout(int call) noexcept nogil:
    return WENZ_TOUT <= call < SIE


cdef inline int called_suit(int sauspiel) noexcept nogil:
    return sauspiel - SAUSPIEL + (sauspiel > SAUSPIEL)


cdef inline cardset_t plain_cards(int suit) noexcept nogil:
    """A suit without its Ober and Unter."""
    return suit_cards(suit) & ~OBER_AND_UNTER


cdef inline int as_heard(int call) noexcept nogil:
    if is_sauspiel(call):
        return SOME_SAUSPIEL
    if SOLO <= call < WENZ_TOUT:
        return SOME_SOLO
    return SOME_SOLO_TOUT if SOLO_TOUT <= call < SIE else call


cdef inline cardset_t possible_games(cardset_t hand) noexcept nogil:
    cdef cardset_t games = bit(SIE) - bit(WENZ) | only_if(hand == OBER_AND_UNTER, bit(SIE))
    cdef int call, suit
    for call in range(SAUSPIEL, WENZ):
        suit = called_suit(call)
        games |= only_if(
            (hand & plain_cards(suit) != 0) & (not holds(hand, card_of(suit, ACE))), bit(call)
        )
    return games


cdef inline cardset_t legal_calls(cardset_t hand, int heard) noexcept nogil:
    """A pass, or a game that outranks the highest so far."""
    cdef int least = heard + 1
    if heard == SOME_SAUSPIEL:
        least = WENZ
    elif heard == SOME_SOLO:
        least = WENZ_TOUT
    elif heard == SOME_SOLO_TOUT:
        least = SIE
    return bit(PASS) | possible_games(hand) >> least << least


cdef inline cardset_t legal_cards(const view_t* view, cardset_t hand) noexcept nogil:
    cdef const schafkopf_t* game = schafkopf_of(view)
    cdef cardset_t legal = follow_suit(&view.tricks, hand)
    cdef cardset_t ace = hand & game.called_ace & game.bound_suit
    if not ace:
        return legal
    if not view.tricks.led:
        # A lower card of the suit may be led only to run away, from four or more.
        return hand if count(hand & game.bound_suit) >= 4 else hand & ~game.bound_suit | ace
    return ace if view.tricks.led & ace else prefer(legal, ~ace)


cdef inline int suspects_for(const view_t* view) noexcept nogil:
    """The seats that may be declarer's partner, given also what `view.seat` holds."""
    cdef const schafkopf_t* game = schafkopf_of(view)
    cdef int own = 1 << view.seat
    if view.hand & game.called_ace or game.suspects == own:
        return own
    return game.suspects & ~own


cdef inline int known_allies(const view_t* view) noexcept nogil:
    """A bit for each other seat that `view.seat` knows to be on its side."""
    cdef const schafkopf_t* game = schafkopf_of(view)
    cdef int own = 1 << view.seat, suspects = suspects_for(view)
    if game.contract == RAMSCH:
        return 0
    cdef int declaring = 1 << game.declarer | (0 if suspects & (suspects - 1) else suspects)
    return ~own & (declaring if declaring & own else 15 & ~declaring & ~suspects)


cdef inline bint is_declaring(const view_t* view) noexcept nogil:
    cdef const schafkopf_t* game = schafkopf_of(view)
    return game.contract != RAMSCH and (
        view.seat == game.declarer or suspects_for(view) == 1 << view.seat
    )
