# The tricks that the defenders can take with top cards, whatever declarer does.

from trickwise.core.bits cimport card_of, cardset_t, count, holds, suit_cards


cdef inline int top_run(cardset_t hand, int suit) noexcept nogil:
    """The length of a hand's sequence from the ace."""
    cdef int run = 0
    while run < 13 and holds(hand, card_of(suit, 12 - run)):
        run += 1
    return run


cdef inline int top_tricks(const cardset_t* hands, int strain, int declarer) noexcept nogil:
    """The leader cashes its winners, and then puts partner in if it can. Strain 4 is notrump."""
    cdef int leader = (declarer + 1) & 3, suit, seat, run, longest
    cdef int trumps = 0, ours = 0, partners = 0
    cdef bint has_entry = False
    for suit in range(4):
        run = top_run(hands[leader], suit) + top_run(hands[leader ^ 2], suit)
        if suit == strain:
            trumps = run
            continue
        if strain < 4:  # Only as long as neither opponent can ruff.
            run = min(run, count(hands[declarer] & suit_cards(suit)))
            run = min(run, count(hands[declarer ^ 2] & suit_cards(suit)))
        if not holds(hands[leader], card_of(suit, 12)):
            partners += run
            has_entry |= run > 0 and (hands[leader] & suit_cards(suit)) != 0
            continue
        longest = 0
        for seat in range(1, 4):
            longest = max(longest, count(hands[(leader + seat) & 3] & suit_cards(suit)))
        ours += count(hands[leader] & suit_cards(suit)) if strain == 4 and run >= longest else run
    return min(13, trumps + ours + partners * has_entry)
