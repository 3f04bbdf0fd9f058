from trickwise.core.network cimport units_t
from trickwise.core.view cimport view_t
from trickwise.robots.bridge.card_features cimport play_features_t, suit_t


# What the network last made of each suit from each seat, since a trick leaves most suits as they
# were. It starts as zeros, and changes no answer.
ctypedef struct suit_memory_t:
    units_t units[4][4]
    suit_t suits[4][4]


# Given what `list_choices` found, fill in the tricks that each choice is likely to give away.
# Only the differences between them mean anything.
cdef void judge_choices(
    const view_t* view, play_features_t* features, suit_memory_t* memory, float* costs
) noexcept nogil
