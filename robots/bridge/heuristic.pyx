"""Quick card play, by a network that training/heuristic.py fitted to double-dummy play."""

from pathlib import Path

from libc.string cimport memcmp

from trickwise.core.bits cimport suit_of
from trickwise.core.bridge.auction cimport NOTRUMP, bridge_of, strain_of
from trickwise.core.randomness cimport rng_t
from trickwise.core.network cimport (
    LAYER_ROWS, NO_UNITS, add_layer, add_units, embed, features_t, load_weights, weighted_sum
)
from trickwise.robots.bridge.card_features cimport (
    describe_play, describe_suit, feature_rows, list_choices
)
from trickwise.robots.bridge.robot cimport BridgeRobot


cdef enum:
    POOLED, TRUMPS, CONTEXT, OWN_SUIT, LAST, LAYERS  # In the file's order.

cdef const units_t* WEIGHTS = load_weights(
    Path(__file__).with_name("heuristic.weights"), feature_rows() + LAYERS * LAYER_ROWS + 1
)
cdef const units_t* FIRST_LAYER = WEIGHTS + feature_rows()


cdef inline const units_t* layer(int number) noexcept nogil:
    return FIRST_LAYER + number * LAYER_ROWS


cdef void judge_choices(
    const view_t* view, play_features_t* features, suit_memory_t* memory, float* costs
) noexcept nogil:
    cdef units_t* suits = memory.units[view.seat & 3]
    cdef suit_t* known = memory.suits[view.seat & 3]
    cdef units_t pooled, context, shared, in_suit
    cdef units_t units[13]
    cdef features_t of_suit
    cdef int at, suit, strain = strain_of(bridge_of(view).bid)
    describe_play(view, features)
    for suit in range(4):
        if memcmp(&known[suit], &features.suits[suit], sizeof(suit_t)):
            known[suit] = features.suits[suit]
            describe_suit(&known[suit], &of_suit)
            embed(&suits[suit], NO_UNITS, WEIGHTS, &of_suit)
        add_units(&pooled, &pooled if suit else NO_UNITS, &suits[suit])
    embed(&context, NO_UNITS, WEIGHTS, &features.whole)
    add_layer(&context, &context, layer(TRUMPS), NO_UNITS if strain == NOTRUMP else &suits[strain])
    add_layer(&context, &context, layer(POOLED), &pooled)
    add_layer(&shared, NO_UNITS, layer(CONTEXT), &context)
    suit = -1
    for at in range(features.count):
        if suit != suit_of(features.choices[at].card):
            suit = suit_of(features.choices[at].card)
            add_layer(&in_suit, &shared, layer(OWN_SUIT), &suits[suit])
        embed(&units[at], &in_suit, WEIGHTS, &features.choices[at].features)
    for at in range(features.count):
        add_layer(&units[at], NO_UNITS, layer(LAST), &units[at])
        costs[at] = weighted_sum(layer(LAYERS), &units[at])


cdef class Heuristic(BridgeRobot):
    """Plays the card that looks least likely to give a trick away, with no search."""

    cdef suit_memory_t memory

    cdef int choose_card(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef play_features_t features
        cdef float costs[13]
        cdef int at, best = 0
        list_choices(view, &features)
        if features.count > 1:
            judge_choices(view, &features, &self.memory, costs)
            for at in range(1, features.count):
                best = at if costs[at] < costs[best] else best
        return features.choices[best].card if features.count else -1
