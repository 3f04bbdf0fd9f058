"""The facts about a deal from which tricks are estimated. A change here needs new weights."""

from trickwise.core.bits cimport cardset_t, count, last
from trickwise.core.hand cimport ACE
from trickwise.core.network cimport end_notes, features_t, note, notes_t, rows_of, start_notes


cdef enum:
    TOP_CARDS = 9


cdef inline int top_run(int ours, int theirs) noexcept nogil:
    """How many of our cards rank above all of theirs."""
    return count(ours >> last(2 * theirs + 1))


cdef inline int tricks_by_force(int ours, int theirs, int rounds, int their_rounds) noexcept nogil:
    """A suit's tricks if each side leads its highest cards until the other's are gone."""
    cdef int won = 0
    for _ in range(rounds):
        if their_rounds <= 0 or ours > theirs:
            won += 1
        else:
            theirs ^= 1 << last(theirs)
        ours ^= 1 << last(ours)
        their_rounds -= 1
    return won


cdef void describe_suit(const int* held, int role, features_t* features) noexcept nogil:
    """`held` has the suit's cards in each hand, clockwise from declarer's."""
    cdef int sizes[4]
    cdef int seat, rank
    cdef int second = held[1] | held[3], across = held[2] | held[3]
    cdef notes_t notes
    start_notes(&notes, features, 0)
    note(&notes, role, 3)
    for rank in range(ACE, ACE - TOP_CARDS, -1):
        note(&notes, (second >> rank & 1) + 2 * (across >> rank & 1), 4)
    for seat in range(4):
        sizes[seat] = count(held[seat])
        note(&notes, sizes[seat], 9)
    cdef int ours = held[0] | held[2]
    cdef int our_rounds = max(sizes[0], sizes[2]), their_rounds = max(sizes[1], sizes[3])
    note(&notes, min(sizes[0] + sizes[2], 11) + 12 * role, 36)
    note(&notes, min(our_rounds, 7) + 8 * role, 24)
    note(&notes, min(their_rounds, 7) + 8 * role, 24)
    note(&notes, min(sizes[0], sizes[2], 4) + 5 * role, 15)
    note(&notes, min(sizes[1], sizes[3], 4) + 5 * role, 15)
    note(&notes, min(top_run(ours, second), our_rounds), 6)
    note(&notes, min(top_run(second, ours), their_rounds), 6)
    note(&notes, tricks_by_force(ours, second, our_rounds, their_rounds), 8)
    note(&notes, tricks_by_force(second, ours, their_rounds, our_rounds), 8)
    # Each hand's best card against the next hand's says whether a finesse can work.
    for seat in range(4):
        note(&notes, min(top_run(held[seat], held[(seat + 1) & 3]), 2), 3)
    end_notes(&notes)


cdef void describe_deal(
    const cardset_t* hands, int strain, int declarer, deal_features_t* features
) noexcept nogil:
    cdef int held[4]
    cdef int suit, seat
    for suit in range(4):
        for seat in range(4):
            held[seat] = hands[(declarer + seat) & 3] >> 16 * suit & 0x1FFF
        describe_suit(held, role_of(suit, strain), &features.suits[suit])
    cdef notes_t notes
    start_notes(&notes, &features.whole, features.suits[0].end)
    note(&notes, strain == 4, 2)
    note(&notes, count(hands[0]) < 13, 2)  # Short packs are quick to solve for training.
    end_notes(&notes)


def _features(hands, int strain, int declarer):
    """For training: the rows of each suit and of the whole deal, and how many rows there are."""
    cdef cardset_t[4] masks = hands
    cdef deal_features_t features
    describe_deal(masks, strain, declarer, &features)
    rows = [rows_of(&features.suits[suit]) for suit in range(4)]
    return [*rows, rows_of(&features.whole)], features.whole.end
