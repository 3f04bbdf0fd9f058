from trickwise.core.view cimport view_t
from trickwise.robots.bridge.card_features cimport play_features_t


# Given what `list_choices` found, fill in the tricks that each choice is likely to give away.
# Only the differences between them mean anything.
cdef void judge_choices(const view_t* view, play_features_t* features, float* costs) noexcept nogil
