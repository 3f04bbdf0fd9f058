# What `heuristic` is told when it is to play a card.

from trickwise.core.network cimport features_t
from trickwise.core.view cimport view_t


ctypedef struct choice_t:
    int card  # It stands for all the cards that touch it.
    features_t features

ctypedef struct play_features_t:
    features_t suits[4]
    features_t whole
    int count
    choice_t choices[13]  # By suit, and then from the lowest.


# Fill in `count` and each choice's `card`. With one choice there is nothing more to ask.
cdef void list_choices(const view_t* view, play_features_t* features) noexcept nogil
cdef void describe_play(const view_t* view, play_features_t* features) noexcept nogil
# How many rows all the features have.
cdef int feature_rows() noexcept nogil
