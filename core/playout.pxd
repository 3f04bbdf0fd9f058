# The innermost loop of a run. Each game compiles its own copy, a whole trick long, in which the
# only calls are to the robots. Cimport it only in a rulebook's .pyx: it forces all inlining there.

from trickwise.core.rulebook cimport players_t, state_t
from trickwise.core.view cimport PLAY, is_legal


cdef extern from *:
    """
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    """

ctypedef void (*apply_card_t)(state_t* state, int card, int position) noexcept nogil


cdef inline bint take_turn(
    state_t* state, players_t* players, apply_card_t apply_card, int position
) noexcept nogil:
    cdef unsigned int seat = state.actor
    players.deciding[0] = seat
    players.moves[seat] += 1
    cdef int card = players.choose_card[seat](players.robot[seat], &state.view, &players.rng[seat])
    if not is_legal(&state.view, card | players.raised[0]):
        players.choice = card | players.raised[0]
        return False
    apply_card(state, card, position)
    return True


cdef inline bint play_tricks(
    state_t* state, players_t* players, apply_card_t apply_card
) noexcept nogil:
    """Play the hand's remaining cards, and return whether every one was legal."""
    while state.view.phase == PLAY:
        if not (
            take_turn(state, players, apply_card, 0)
            and take_turn(state, players, apply_card, 1)
            and take_turn(state, players, apply_card, 2)
            and take_turn(state, players, apply_card, 3)
        ):
            return False
    return True
