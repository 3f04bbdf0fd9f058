# The inputs of the network by which `heuristic` plays a card.

from libc.stdint cimport uint8_t, uint16_t

from trickwise.core.network cimport features_t
from trickwise.core.view cimport view_t


ctypedef struct choice_t:
    int card  # Represents its whole run of equivalent cards.
    features_t features

# All that the network is told of one suit. Some field is always above zero.
ctypedef struct suit_t:
    uint16_t mine, other, unseen, ours, theirs  # Ranks. The last two lie in this trick.
    uint8_t side, role, voids, followed_by, first_leader, named_by

ctypedef struct play_features_t:
    suit_t suits[4]
    features_t whole
    int count
    choice_t choices[13]  # By suit, and then from the lowest.


# Fill in `count` and each choice's `card`. A single choice needs no `describe_play`.
cdef void list_choices(const view_t* view, play_features_t* features) noexcept nogil
cdef void describe_play(const view_t* view, play_features_t* features) noexcept nogil
cdef void describe_suit(const suit_t* suit, features_t* features) noexcept nogil
# The number of embedding rows that the features index.
cdef int feature_rows() noexcept nogil
