"""What a Schafkopf view says about the hidden cards."""

from trickwise.core.bits cimport bit, card_of, cardset_t, count, first, holds, only_if
from trickwise.core.randomness cimport pick, rng_t
from trickwise.core.dealing cimport deal_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.schafkopf.contracts cimport (
    PASS, SAUSPIEL, SIE, SOLO, SOLO_TOUT, SOME_SAUSPIEL, SOME_SOLO, SOME_SOLO_TOUT, WENZ, WENZ_TOUT,
    as_heard, called_suit, is_sauspiel, is_tout, is_wenz, legal_calls, plain_cards, possible_games,
    ranking_of, schafkopf_of, schafkopf_t,
)
from trickwise.core.schafkopf.hand cimport (
    EICHEL, GERMAN_PACK, OBER, OBER_AND_UNTER, UNTER, points_of
)
from trickwise.core.schafkopf.rulebook cimport open_hand, take_action
from trickwise.core.view cimport PLAY, view_t
from trickwise.robots.schafkopf.heuristic_bidding cimport (
    best_sauspiel, best_solo_suit, sauspiel_count, solo_count, wenz_count
)
from trickwise.robots.search.evidence cimport (
    deal_of, inference_by, player_of, read_tricks, touching
)
from trickwise.robots.search.layouts cimport count_layouts
from trickwise.robots.search.sampler cimport NOTE_WORDS, sampler_t


ctypedef struct notes_t:
    int calls[4]  # By seat, or -1 before its turn.
    int heard[4]  # By seat, the highest call before its own.
    int runner  # Who first led the called suit, if with a lower card than the ace. Else -1.
    cardset_t suit_then  # The cards of that suit that had not been played by then.


assert sizeof(notes_t) <= 8 * NOTE_WORDS

INFERENCE = inference_by(start_sampler)

# How readily a game is named, by how far the hand's count falls short of the heuristic's threshold.
cdef double[5] SAUSPIEL_SHORT = [1, 0.5, 0.15, 0.02, 0.003]
cdef double[5] SOLO_SHORT = [1, 0.3, 0.02, 0.001, 0.0002]


cdef inline notes_t* notes_of(const sampler_t* sampler) noexcept nogil:
    return <notes_t*>sampler.notes


cdef inline cardset_t meant_by(int call) noexcept nogil:
    """The calls that are heard as `call`."""
    if call == SOME_SAUSPIEL:
        return bit(WENZ) - bit(SAUSPIEL)
    if call == SOME_SOLO:
        return bit(WENZ_TOUT) - bit(SOLO)
    return bit(SIE) - bit(SOLO_TOUT) if call == SOME_SOLO_TOUT else bit(call)


cdef bint allows(const sampler_t* sampler, int seat, cardset_t cards) noexcept nogil:
    cdef const notes_t* notes = notes_of(sampler)
    if notes.calls[seat] > PASS and not possible_games(cards) & meant_by(notes.calls[seat]):
        return False
    if seat == notes.runner and cards & schafkopf_of(&sampler.view).called_ace:
        return count(cards & notes.suit_then) >= 4
    return True


cdef inline double readiness(const double* weights, int shortfall) noexcept nogil:
    return weights[min(4, max(0, shortfall))]


cdef double pass_weight(cardset_t cards, int heard) noexcept nogil:
    cdef cardset_t legal = legal_calls(cards, heard)
    cdef double weight = 1
    if legal & meant_by(SOME_SAUSPIEL):
        weight *= 1 - 0.9 * readiness(SAUSPIEL_SHORT, 6 - sauspiel_count(cards))
    if holds(legal, WENZ) and wenz_count(cards) >= 6:
        weight *= 0.1
    if holds(legal, SOLO) and solo_count(cards, best_solo_suit(cards)) >= 7:
        weight *= 0.05
    return weight


cdef double weigh(const sampler_t* sampler, int seat, cardset_t cards) noexcept nogil:
    cdef int suit, top, shortfall, call = notes_of(sampler).calls[seat]
    if call < 0 or call == SIE:
        return 1
    if call == PASS:
        return pass_weight(cards, notes_of(sampler).heard[seat])
    if as_heard(call) == SOME_SAUSPIEL:
        return readiness(SAUSPIEL_SHORT, 6 - sauspiel_count(cards))
    if is_wenz(call):
        top, shortfall = UNTER, 6 - wenz_count(cards)
    else:
        suit = best_solo_suit(cards)
        if call < SIE:
            suit = call - (SOLO_TOUT if is_tout(call) else SOLO)
        top, shortfall = OBER, 7 - solo_count(cards, suit)
    if is_tout(call) or call == SOME_SOLO_TOUT:
        shortfall = max(0, shortfall + 1) + 3 * (not holds(cards, card_of(EICHEL, top)))
    return readiness(SOLO_SHORT, shortfall)


cdef int guess_call(const sampler_t* sampler, const view_t* view, rng_t* rng) noexcept nogil:
    """What the seat on turn said, with a suit for it if that was never told."""
    cdef int call = notes_of(sampler).calls[view.seat]
    cdef cardset_t calls = meant_by(call) & view.legal
    if call < SOME_SAUSPIEL:
        return call
    if not sampler.weighted:
        return pick(rng, calls)
    if call == SOME_SAUSPIEL:
        return best_sauspiel(view.hand, calls)
    return first(calls) + best_solo_suit(view.hand)


cdef void reopen(
    const sampler_t* sampler, const cardset_t* cards, rng_t* rng, state_t* world
) noexcept nogil:
    cdef const schafkopf_t* game = schafkopf_of(&sampler.view)
    cdef deal_t deal = deal_of(cards, sampler.view.dealer, 0)
    open_hand(world, &deal, &game.tariff)
    for _ in range(game.length):
        take_action(world, guess_call(sampler, &world.view, rng))


cdef cardset_t equals(const view_t* view, int action) noexcept nogil:
    if view.phase != PLAY:
        return bit(action)
    cdef cardset_t same = 0, rest = touching(view, ranking_of(schafkopf_of(view).contract), action)
    while rest:
        same |= only_if(points_of(first(rest)) == points_of(action), rest & -rest)
        rest &= rest - 1
    return same


cdef void read_calls(sampler_t* sampler) noexcept nogil:
    cdef const schafkopf_t* game = schafkopf_of(&sampler.view)
    cdef notes_t* notes = notes_of(sampler)
    cdef int turn, seat, heard = PASS
    for turn in range(4):
        seat = (sampler.view.dealer + 1 + turn) & 3
        notes.calls[seat] = game.calls[turn] if turn < game.length else -1
        notes.heard[seat] = heard
        if notes.calls[seat] > PASS:
            heard = as_heard(notes.calls[seat])
        if notes.calls[seat] == SIE:
            sampler.layouts.known[seat] = OBER_AND_UNTER


cdef void read_called_suit(sampler_t* sampler) noexcept nogil:
    cdef const view_t* view = &sampler.view
    cdef const schafkopf_t* game = schafkopf_of(view)
    cdef notes_t* notes = notes_of(sampler)
    cdef int seat, at, card
    for seat in range(4):
        sampler.layouts.barred[seat] |= only_if(not holds(game.suspects, seat), game.called_ace)
    notes.suit_then = plain_cards(called_suit(game.contract))
    for at in range(view.tricks.count):
        card = view.tricks.cards[at]
        if holds(game.called_ace, card):
            return
        if holds(notes.suit_then, card) and not at & 3:
            notes.runner = player_of(&view.tricks, at)
            return
        notes.suit_then &= ~bit(card)


cdef void start_sampler(sampler_t* sampler, const view_t* view, bint weighted) noexcept nogil:
    read_tricks(sampler, view, GERMAN_PACK, weighted and schafkopf_of(view).length)
    sampler.apply, sampler.equals = take_action, equals
    sampler.allows, sampler.weigh, sampler.reopen = allows, weigh, reopen
    notes_of(sampler).runner = -1
    read_calls(sampler)
    if is_sauspiel(schafkopf_of(view).contract):
        read_called_suit(sampler)
    count_layouts(&sampler.layouts)
