"""Estimates what perfect play makes of a deal, with a network that training/estimator.py made."""

from pathlib import Path

from trickwise.core.bridge.calls import Strain
from trickwise.core.errors import UsageError, brief
from trickwise.core.seats import Seat

from trickwise.core.bits cimport cardset_t, count
from trickwise.core.bridge.auction cimport NOTRUMP
from trickwise.core.bridge.deal_features cimport deal_features_t, describe_deal, role_of
from trickwise.core.hand cimport FRENCH_PACK, Hand
from trickwise.core.network cimport (
    LAYER_ROWS, NO_UNITS, add_layer, add_units, embed, exponential, load_weights, units_t,
    weighted_sum,
)


# The layers, in the file's order. BY_ROLE and IN_CONTEXT each start one for every role of a suit.
cdef enum:
    BY_ROLE = 0
    POOLED = 3
    TRUMPS = 4
    IN_CONTEXT = 5
    CONTEXT = 8
    LAST, LAYERS

cdef deal_features_t _any
cdef cardset_t[4] _nothing = [0, 0, 0, 0]
describe_deal(_nothing, 0, 0, &_any)
cdef const units_t* WEIGHTS = load_weights(
    Path(__file__).with_name("estimator.weights"), _any.whole.end + LAYERS * LAYER_ROWS + 3
)
cdef const units_t* FIRST_LAYER = WEIGHTS + _any.whole.end


cdef inline const units_t* layer(int number) noexcept nogil:
    return FIRST_LAYER + number * LAYER_ROWS


cdef estimate_t estimate(const cardset_t* hands, int strain, int declarer) noexcept nogil:
    cdef deal_features_t features
    cdef units_t suits[5]  # The last stays empty, and stands for the trumps of notrump.
    cdef units_t units, pooled, context, shared, total
    cdef int suit
    describe_deal(hands, strain, declarer, &features)
    pooled = total = suits[NOTRUMP] = NO_UNITS[0]
    for suit in range(4):
        embed(&units, NO_UNITS, WEIGHTS, &features.suits[suit])
        add_layer(&suits[suit], NO_UNITS, layer(BY_ROLE + role_of(suit, strain)), &units)
        if suit != strain:
            add_units(&pooled, &pooled, &suits[suit])
    embed(&context, NO_UNITS, WEIGHTS, &features.whole)
    add_layer(&context, &context, layer(TRUMPS), &suits[strain if 0 <= strain < 4 else NOTRUMP])
    add_layer(&context, &context, layer(POOLED), &pooled)
    add_layer(&shared, NO_UNITS, layer(CONTEXT), &context)
    for suit in range(4):
        add_layer(&units, &shared, layer(IN_CONTEXT + role_of(suit, strain)), &suits[suit])
        add_units(&total, &total, &units)
    add_layer(&units, NO_UNITS, layer(LAST), &total)
    cdef const units_t* outputs = layer(LAYERS)
    cdef float tricks = 6.5 + weighted_sum(outputs, &total) + weighted_sum(outputs + 1, &units)
    cdef float spread = 0.3 + weighted_sum(outputs + 2, &units)
    return estimate_t(min(max(tricks, 0), 13), min(max(spread, 0.1), 2))


cdef double chance_of(estimate_t guess, int tricks) noexcept nogil:
    if not 0 < tricks <= 13:
        return tricks <= 0
    return 1 / (1 + exponential((tricks - 0.5 - guess.tricks) / guess.spread))


cdef void read_hands(deal, cardset_t* hands) except *:
    cdef cardset_t pack = 0
    cdef int seat = 0
    given = deal if hasattr(deal, "__iter__") else ()
    for hand in given:
        if seat > 3 or not isinstance(hand, Hand) or count((<Hand>hand).bits) != 13:
            pack = 0
            break
        hands[seat] = (<Hand>hand).bits
        pack |= hands[seat]
        seat += 1
    if pack != FRENCH_PACK:
        raise UsageError(f"an estimate needs a whole bridge deal, not {brief(deal)}")


def estimate_tricks(deal, strain, declarer):
    """How many tricks `declarer` can expect to make with perfect play on both sides."""
    cdef cardset_t hands[4]
    read_hands(deal, hands)
    return estimate(hands, Strain(strain).code, Seat(declarer).code).tricks
