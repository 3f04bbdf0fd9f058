"""The score of a hand of Spades, and the ranking of its pack."""

from trickwise.core.hand cimport FRENCH_PACK, JOKER_PACK, SPADES
from trickwise.core.tricks cimport rank_french_pack, ranking_t
from trickwise.core.view cimport view_t


cdef ranking_t PLAIN, WITH_JOKERS
rank_french_pack(&PLAIN, FRENCH_PACK, SPADES)
rank_french_pack(&WITH_JOKERS, JOKER_PACK, SPADES)


cdef const ranking_t* ranking_of(const spades_t* spades) noexcept nogil:
    return &WITH_JOKERS if spades.options.jokers else &PLAIN


cdef int side_score(const view_t* view, int side, int* bags) noexcept nogil:
    """A side's score for a finished hand. `bags` gets the number that it carries on."""
    cdef const spades_t* spades = spades_of(view)
    cdef const options_t* options = &spades.options
    cdef int contract = contract_of(spades, side), tricks = contract_tricks(view, side)
    cdef int seat, bonus, score
    if options.ten_for_200 and contract >= 10:
        score = 200 if tricks >= contract else -options.ten_for_200_penalty
    else:
        score = 10 * contract if tricks >= contract else -10 * contract
    for seat in range(side, 4, 2):
        if is_nil(spades.bids[seat]):
            bonus = options.nil_bonus * (2 if spades.bids[seat] == BLIND_NIL else 1)
            score += -bonus if view.tricks.won[seat] else bonus
    cdef int nil_tricks = view.tricks.won[side] + view.tricks.won[side + 2] - tricks
    cdef int new_bags = max(0, tricks - contract) + nil_tricks
    cdef int all_bags = spades.bags[side] + new_bags
    bags[0] = all_bags % 10
    return score + new_bags * options.overtrick_points - all_bags // 10 * options.bag_penalty
