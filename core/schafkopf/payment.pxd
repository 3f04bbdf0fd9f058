# Who pays whom for a finished game of Schafkopf.

from trickwise.core.bits cimport cardset_t, count, highest, holds, only_if, prefer
from trickwise.core.rulebook cimport state_t
from trickwise.core.schafkopf.contracts cimport (
    PASS, RAMSCH, SIE, is_sauspiel, is_tout, is_wenz, schafkopf_of, schafkopf_t, tariff_t
)
from trickwise.core.schafkopf.hand cimport OBER_AND_UNTER
from trickwise.core.tricks cimport ranking_t


cdef inline int declaring_seats(const state_t* state) noexcept nogil:
    """A bit for declarer, and in a Sauspiel one for the partner."""
    cdef const schafkopf_t* game = schafkopf_of(&state.view)
    cdef int seat, seats = 1 << game.declarer
    for seat in range(4):
        seats |= (state.deal.hands[seat] & game.called_ace != 0) << seat
    return seats


cdef inline int declarer_points(const state_t* state) noexcept nogil:
    cdef int seat, points = 0, side = declaring_seats(state)
    for seat in range(4):
        points += schafkopf_of(&state.view).points[seat] * holds(side, seat)
    return points


cdef inline int laufende(const ranking_t* ranking, cardset_t side, int contract) noexcept nogil:
    """The run of top trumps dealt to either side, or 0 if it is too short to be paid."""
    cdef cardset_t counted = ranking.trumps
    if not is_sauspiel(contract):
        counted &= OBER_AND_UNTER
    cdef cardset_t runners = side if holds(side, highest(counted)) else ~side
    cdef cardset_t broken_by = counted & ~runners
    cdef int run = count(ranking.beaten_by[highest(broken_by)] if broken_by else counted)
    return run if run >= (2 if is_wenz(contract) else 3) else 0


cdef inline int game_value(const state_t* state, int side) noexcept nogil:
    """What each defender pays; negative if the declaring side lost."""
    cdef const schafkopf_t* game = schafkopf_of(&state.view)
    cdef const tariff_t* tariff = &game.tariff
    if game.contract == SIE:
        return 8 if tariff.counts_points else 4 * (tariff.solo + 8 * tariff.bonus)
    cdef cardset_t dealt = 0
    cdef int seat, value, tricks = 0, points = declarer_points(state)
    for seat in range(4):
        dealt |= only_if(holds(side, seat), state.deal.hands[seat])
        tricks += state.view.tricks.won[seat] * holds(side, seat)
    cdef int run = laufende(state.ranking, dealt, game.contract)
    if is_tout(game.contract):
        value = 6 if tariff.counts_points else 2 * (tariff.solo + run * tariff.bonus)
        return value if tricks == 8 else -value
    cdef int schneider = points > 90 or points <= 30, schwarz = tricks == 0 or tricks == 8
    if tariff.counts_points:
        value = (1 if is_sauspiel(game.contract) else 2) + schneider + schwarz
    else:
        value = tariff.sauspiel if is_sauspiel(game.contract) else tariff.solo
        value += tariff.bonus * (schneider + schwarz + run)
    return value if points > 60 else -value


cdef inline void settle_ramsch(state_t* state) noexcept nogil:
    cdef const schafkopf_t* game = schafkopf_of(&state.view)
    cdef int seat, loser = 0, most = 0, without_trick = 0
    cdef cardset_t tied_hands = 0
    for seat in range(4):
        most = max(most, game.points[seat])
        without_trick += state.view.tricks.won[seat] == 0
    for seat in range(4):
        tied_hands |= only_if(game.points[seat] == most, state.deal.hands[seat])
    cdef int top_card = highest(prefer(tied_hands, state.ranking.trumps))
    while not holds(state.deal.hands[loser], top_card):
        loser += 1
    cdef int value = (1 if game.tariff.counts_points else game.tariff.ramsch_price) << without_trick
    if without_trick == 3 and game.tariff.ramsch_sweep:
        value = -value
    for seat in range(4):
        state.scores[seat] = -3 * value if seat == loser else value


cdef inline void settle(state_t* state) noexcept nogil:
    cdef int contract = schafkopf_of(&state.view).contract
    if contract == PASS:
        return
    if contract == RAMSCH:
        settle_ramsch(state)
        return
    cdef int seat, side = declaring_seats(state), value = game_value(state, side)
    cdef int share = value if is_sauspiel(contract) else 3 * value
    for seat in range(4):
        state.scores[seat] = share if holds(side, seat) else -value
