# The counting bidder. Its counts follow the article "Part 2 of German Cards Game 'Schafkopf'"
# (CodeProject, 2024).

from trickwise.core.bits cimport card_of, cardset_t, count, holds, rank_cards
from trickwise.core.schafkopf.contracts cimport (
    PASS, SAUSPIEL, SIE, SOLO, WENZ, called_suit, plain_cards
)
from trickwise.core.schafkopf.hand cimport (
    ACE, EICHEL, GRAS, HERZ, KOENIG, OBER, OBER_AND_UNTER, SCHELLEN, TEN, UNTER
)


cdef inline int sauspiel_count(cardset_t hand) noexcept nogil:
    cdef int high = count(hand & OBER_AND_UNTER), trumps = high + count(hand & plain_cards(HERZ))
    cdef int aces = count(hand & rank_cards(ACE)), total = trumps
    cdef bint has_void = not (
        hand & plain_cards(EICHEL) and hand & plain_cards(GRAS) and hand & plain_cards(SCHELLEN)
    )
    total += total == 5 and high >= 4
    total += aces >= 2
    total += total == 5 and aces > 0 and not holds(hand, card_of(HERZ, ACE))
    total -= high < 2
    total += total == 5 and hand & rank_cards(OBER) != 0 and has_void
    total -= total > 5 and trumps < 5
    return total


cdef inline int wenz_count(cardset_t hand) noexcept nogil:
    cdef cardset_t ace_ten = hand >> ACE & hand >> TEN & rank_cards(0)
    return (
        count(hand & (rank_cards(UNTER) | rank_cards(ACE)))
        + (ace_ten != 0)
        + (ace_ten & hand >> KOENIG != 0)
        - (not holds(hand, card_of(EICHEL, UNTER)))
    )


cdef inline int solo_count(cardset_t hand, int suit) noexcept nogil:
    cdef int high = count(hand & OBER_AND_UNTER), trumps = high + count(hand & plain_cards(suit))
    return (
        trumps
        + (count(hand & rank_cards(ACE)) >= 2)
        - (high < 3)
        - (hand & rank_cards(OBER) == 0)
        - (trumps < 7 and not holds(hand, card_of(EICHEL, OBER)))
    )


cdef inline int best_solo_suit(cardset_t hand) noexcept nogil:
    """The longest. Of two, the one without its ace, which then takes a trick on the side."""
    cdef int suit, merit, best = 0, best_merit = -1
    for suit in range(4):
        merit = 2 * count(hand & plain_cards(suit)) + (not holds(hand, card_of(suit, ACE)))
        if merit >= best_merit:
            best, best_merit = suit, merit
    return best


cdef inline int best_sauspiel(cardset_t hand, cardset_t legal) noexcept nogil:
    """The shortest suit, which is least likely to be ruffed; then one with the ten."""
    cdef int call, suit, risk, best = PASS, least_risk = 99
    for call in range(SAUSPIEL, WENZ):
        suit = called_suit(call)
        risk = 2 * count(hand & plain_cards(suit)) - holds(hand, card_of(suit, TEN))
        if holds(legal, call) and risk <= least_risk:
            best, least_risk = call, risk
    return best


cdef inline int counted_call(cardset_t hand, cardset_t legal) noexcept nogil:
    cdef int suit = best_solo_suit(hand)
    if holds(legal, SIE):
        return SIE
    if solo_count(hand, suit) >= 7 and holds(legal, SOLO + suit):
        return SOLO + suit
    if wenz_count(hand) >= 6 and holds(legal, WENZ):
        return WENZ
    return best_sauspiel(hand, legal) if sauspiel_count(hand) >= 6 else PASS
