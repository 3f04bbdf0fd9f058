"""Mean scores and margins of contracts that are not played, over the tricks that they may make."""

from trickwise.core.bridge.calls import Contract
from trickwise.core.bridge.scoring import check_vulnerable
from trickwise.core.game import Rulings
from trickwise.core.seats import Seat

from libc.math cimport floor, rint
from libc.string cimport memset

from trickwise.core.bits cimport cardset_t
from trickwise.core.bridge.auction cimport (
    FIRST_BID, PASS, bridge_t, is_vulnerable, level_of, strain_of
)
from trickwise.core.bridge.estimator cimport chance_of, estimate, estimate_t, read_hands
from trickwise.core.bridge.scoring cimport contract_score, imps_for
from trickwise.core.bridge.top_tricks cimport top_tricks


cdef void foresee(
    const cardset_t* hands, const bridge_t* bridge, int tricks, outcomes_t* found
) noexcept nogil:
    cdef int made, strain = strain_of(bridge.bid), declarer = bridge.declarer, most = 13
    cdef double at_least = 1, more
    cdef estimate_t guess = estimate_t(tricks, 0)
    if bridge.bid == PASS:
        memset(found, 0, sizeof(outcomes_t))
        found.chances[0], found.suit_and_side = 1, -1
        return
    if tricks < 0:
        guess = estimate(hands, strain, declarer)
        most = 13 - top_tricks(hands, strain, declarer)
        if most >= level_of(bridge.bid) + 6:  # The network errs by more than an overtrick anyway.
            most = 13
    for made in range(14):
        more = chance_of(guess, made + 1) if tricks < 0 else made < tricks
        more *= made < most
        found.chances[made], at_least = at_least - more, more
        found.scores[made] = (-1 if declarer & 1 else 1) * contract_score(
            level_of(bridge.bid), strain, bridge.doubled, is_vulnerable(bridge, declarer), made
        )
    found.likeliest = min(<int>(guess.tricks + 0.5), most)
    found.suit_and_side = 2 * strain + (declarer & 1)


cdef void list_outcomes(
    const cardset_t* hands, contract, int declarer, int vulnerable, outcomes_t* found
) except *:
    """`contract` is None for a hand passed out, and `vulnerable` has a bit for each side."""
    cdef bridge_t bridge
    cdef int code
    bridge.bid = PASS
    if contract is not None:
        code = contract.code
        bridge.bid, bridge.doubled = FIRST_BID + code // 3, code % 3
        bridge.declarer, bridge.vulnerable = declarer & 3, vulnerable
    foresee(hands, &bridge, -1, found)


cdef double mean_score(const outcomes_t* table) noexcept nogil:
    cdef double total = 0
    cdef int tricks
    for tricks in range(14):
        total += table.chances[tricks] * table.scores[tricks]
    return total


cdef inline int margin_for(int lead, int top) noexcept nogil:
    return top * ((lead > 0) - (lead < 0)) if top else imps_for(lead)


cdef double margin_in_order(outcomes_t one, outcomes_t other, int top) noexcept nogil:
    cdef double chance, total = 0
    cdef int ours = 0, theirs = 0
    if one.suit_and_side == other.suit_and_side:
        while ours < 14 and theirs < 14:  # Pair off the two tables' results, fewest tricks first.
            chance = min(one.chances[ours], other.chances[theirs])
            total += chance * margin_for(one.scores[ours] - other.scores[theirs], top)
            one.chances[ours] -= chance
            other.chances[theirs] -= chance
            ours += one.chances[ours] <= 0
            theirs += other.chances[theirs] <= 0
        return total
    for ours in range(14):
        for theirs in range(14):
            if one.chances[ours] > 1e-5 and other.chances[theirs] > 1e-5:
                chance = one.chances[ours] * other.chances[theirs]
                total += chance * margin_for(one.scores[ours] - other.scores[theirs], top)
    return total


cdef double mean_margin(const outcomes_t* one, const outcomes_t* other, int top) noexcept nogil:
    # A fixed order makes swapping the tables negate the margin exactly. 64ths sum without error.
    if one.suit_and_side > other.suit_and_side:
        return 0 - mean_margin(other, one, top)
    return rint(64 * margin_in_order(one[0], other[0], top)) / 64 + 0.0


def estimate_score(deal, contract, declarer, *, vulnerable):
    """Declarer's mean score with perfect play, allowing for the error of the estimate."""
    cdef cardset_t hands[4]
    cdef outcomes_t outcomes
    check_vulnerable(vulnerable)
    read_hands(deal, hands)
    cdef int seat = Seat(declarer).code
    list_outcomes(hands, Contract(contract), seat, 3 if vulnerable else 0, &outcomes)
    return mean_score(&outcomes) * (-1 if seat & 1 else 1)


def _adjudicate(int top, deal, tables):
    """Each table's likeliest tricks and mean score, and the mean margin of a board of two."""
    cdef outcomes_t outcomes[2]
    cdef outcomes_t* found
    cdef cardset_t hands[4]
    cdef int at, score
    read_hands(deal, hands)
    rulings = []
    for at, table in enumerate(tables):
        found, contract = &outcomes[at & 1], table["contract"]
        if not isinstance(contract, Contract):
            list_outcomes(hands, None, 0, 0, found)
            rulings.append(None)
            continue
        list_outcomes(hands, contract, table["declarer"].code, table["vulnerable"].code, found)
        score = <int>floor(mean_score(found) + 0.5)
        rulings.append(({"tricks": found.likeliest}, [score, -score, score, -score]))
    if len(rulings) != 2:
        return Rulings(rulings)
    return Rulings(rulings, mean_margin(&outcomes[0], &outcomes[1], top))
