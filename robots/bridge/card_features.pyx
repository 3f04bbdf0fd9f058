"""The facts from which `heuristic` chooses a card. A change here needs new weights.

Seats count clockwise from the hand on play, so that 2 is its partner.
"""

from trickwise.core.bridge.views import PlayView

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from trickwise.core.bits cimport bit, cardset_t, count, first, holds, last, rank_of, suit_of
from trickwise.core.bridge.auction cimport (
    FIRST_BID, NOTRUMP, bridge_of, bridge_t, level_of, strain_of
)
from trickwise.core.hand cimport FRENCH_PACK, hcp
from trickwise.core.network cimport end_notes, features_t, note, notes_t, rows_of, start_notes
from trickwise.core.tricks cimport tricks_t
from trickwise.core.view cimport PLAY, View, view_t


cdef enum:
    DECLARING, DUMMY_ON_LEFT, DUMMY_ON_RIGHT, OPENING_LEAD  # The ways to see a table.
cdef enum:
    LEAD, FOLLOW, RUFF, DISCARD
cdef enum:
    TOP_CARDS = 6

ctypedef struct scene_t:
    int side, position, strain
    int led  # The suit, or -1 when leading.
    int winning_card
    bint defends, is_partner_winning
    cardset_t other  # The second hand in sight: partner's for declarer, and dummy for a defender.
    cardset_t unseen
    cardset_t on_table[2]  # In this trick: ours, then theirs.
    cardset_t may_hold[4]  # By seat, all the cards that it may have.
    uint8_t first_leader[4]  # By suit, the seat plus one, or 0.
    uint8_t named_by[4]  # By suit, as bits, the seats that bid it.


cdef uint64_t SPREAD[128]
for _cards in range(128):
    SPREAD[_cards] = sum([(_cards >> 6 - _rank & 1) << 4 * _rank for _rank in range(7)])


cdef inline uint64_t spread(int cards) noexcept nogil:
    return SPREAD[cards >> 6] | SPREAD[cards << 1 & 127] << 28


cdef inline int holding_in(cardset_t cards, int suit) noexcept nogil:
    return cards >> 16 * suit & 0x1FFF


cdef inline int above(int cards, int rank) noexcept nogil:
    return count(cards >> rank + 1)


cdef inline int top_run(int ours, int theirs) noexcept nogil:
    return count(ours >> last(2 * theirs + 1))


cdef void set_scene(const view_t* view, scene_t* scene) noexcept nogil:
    cdef const bridge_t* bridge = bridge_of(view)
    cdef const tricks_t* tricks = &view.tricks
    cdef int dummy = (bridge.declarer + 2 - view.seat) & 3, number = tricks.count >> 2
    cdef int seat, at
    scene.on_table, scene.first_leader, scene.named_by = [0, 0], [0, 0, 0, 0], [0, 0, 0, 0]
    scene.winning_card, scene.is_partner_winning = 0, False
    scene.defends, scene.position, scene.strain = dummy & 1, tricks.count & 3, strain_of(bridge.bid)
    scene.side = DECLARING if not scene.defends else DUMMY_ON_LEFT if dummy == 1 else DUMMY_ON_RIGHT
    if not tricks.count:
        scene.side = OPENING_LEAD
    scene.other = bridge.dummy if scene.defends else bridge.partner_hand
    scene.unseen = FRENCH_PACK & ~(tricks.played | view.hand | scene.other)
    for seat in range(1, 4):
        scene.may_hold[seat] = scene.unseen & ~tricks.lacks[(view.seat + seat) & 3]
    if tricks.count:
        scene.may_hold[dummy if scene.defends else 2] = scene.other
    scene.led = suit_of(tricks.cards[4 * number]) if scene.position else -1
    if scene.position:
        scene.is_partner_winning = tricks.winner == view.seat ^ 2
        at = (tricks.winner - tricks.leaders[number]) & 3
        scene.winning_card = tricks.cards[4 * number + at]
    for at in range(scene.position):
        scene.on_table[(scene.position - at) & 1] |= bit(tricks.cards[4 * number + at])
    for at in range(number - 1, -1, -1):
        seat = (tricks.leaders[at] - view.seat) & 3
        scene.first_leader[suit_of(tricks.cards[4 * at])] = seat + 1
    for at in range(bridge.length * (not view.is_assigned)):
        if bridge.calls[at] >= FIRST_BID and strain_of(bridge.calls[at]) != NOTRUMP:
            scene.named_by[strain_of(bridge.calls[at])] |= 1 << ((view.dealer + at - view.seat) & 3)


cdef inline int role_of(const scene_t* scene, int suit) noexcept nogil:
    """0 for trumps, 1 for a side suit and 2 in notrump."""
    return 2 if scene.strain == NOTRUMP else suit != scene.strain


cdef inline void see_suit(
    const view_t* view, const scene_t* scene, int suit, suit_t* seen
) noexcept nogil:
    seen.mine, seen.other = holding_in(view.hand, suit), holding_in(scene.other, suit)
    seen.unseen = holding_in(scene.unseen, suit)
    seen.ours = holding_in(scene.on_table[0], suit)
    seen.theirs = holding_in(scene.on_table[1], suit)
    seen.side, seen.role = scene.side, role_of(scene, suit)
    seen.voids = (
        4 * (holding_in(scene.may_hold[1], suit) == 0)
        + 2 * (holding_in(scene.may_hold[2], suit) == 0)
        + (holding_in(scene.may_hold[3], suit) == 0)
    )
    seen.followed_by = (suit == scene.led) * scene.position
    seen.first_leader, seen.named_by = scene.first_leader[suit], scene.named_by[suit] >> 1


cdef void describe_suit(const suit_t* suit, features_t* features) noexcept nogil:
    cdef int mine = suit.mine, other = suit.other, unseen = suit.unseen
    cdef int top, side = suit.side, kind = suit.role + 3 * (side != DECLARING)
    cdef notes_t notes
    start_notes(&notes, features, 0)
    # Four bits for each rank say who holds it, with the highest rank first.
    cdef uint64_t live = spread(mine | other | unseen | suit.ours | suit.theirs)
    cdef uint64_t holders = live + spread(suit.ours) + 2 * spread(mine)
    holders += 3 * spread(other) + 4 * spread(unseen)
    for _ in range(TOP_CARDS):
        note(&notes, (holders >> first(live | bit(60)) & 15) + 6 * side, 24)
        live &= live - 1
    note(&notes, suit.voids + 8 * kind, 48)
    note(&notes, suit.followed_by + 4 * kind, 24)
    note(&notes, min(count(mine), 7) + 8 * kind, 48)
    note(&notes, min(count(other), 6) + 7 * suit.role + 21 * side, 84)
    note(&notes, min(count(unseen), 9) + 10 * kind, 60)
    note(&notes, min(count(mine), 4) + 5 * min(count(other), 4) + 25 * kind, 150)
    if side == DECLARING:
        top = min(top_run(mine | other, unseen), max(count(mine), count(other)), 5)
    else:
        top = min(top_run(mine, other | unseen), 2) + 3 * min(top_run(other, mine | unseen), 1)
    note(&notes, top + 6 * kind, 36)
    note(&notes, suit.first_leader + 5 * kind, 30)
    note(&notes, suit.named_by + 8 * side, 32)
    end_notes(&notes)


cdef int count_suit_rows() noexcept nogil:
    cdef suit_t suit
    cdef features_t features
    memset(&suit, 0, sizeof(suit))
    describe_suit(&suit, &features)
    return features.end


cdef int SUIT_ROWS = count_suit_rows()


cdef void describe_table(
    const view_t* view, const scene_t* scene, features_t* features, int first_row
) noexcept nogil:
    cdef const bridge_t* bridge = bridge_of(view)
    cdef int kind = scene.side + 4 * (scene.strain == NOTRUMP)
    cdef notes_t notes
    start_notes(&notes, features, first_row)
    note(&notes, scene.position + 4 * scene.is_partner_winning + 8 * kind, 64)
    note(&notes, (view.tricks.count >> 2) + 13 * scene.defends, 26)
    note(&notes, min(level_of(bridge.bid), 6) + 7 * kind, 56)
    note(&notes, min(hcp(scene.unseen) // 3, 9) + 10 * scene.side, 40)
    note(&notes, view.seat == bridge.declarer, 2)
    end_notes(&notes)


cdef inline int threat(const scene_t* scene, int seat, int card) noexcept nogil:
    """What a seat still to play can do to `card`: 0 nothing, 1 go higher, 2 ruff, 3 must win."""
    cdef int led = scene.led if scene.position else suit_of(card)
    cdef int follows = holding_in(scene.may_hold[seat], led), trumps = 0
    if scene.position + seat > 3:
        return 0
    if scene.strain != NOTRUMP:
        trumps = holding_in(scene.may_hold[seat], scene.strain)
    if follows:
        if suit_of(card) != led or not follows >> rank_of(card):
            return 0
        return 3 if first(follows) > rank_of(card) else 1
    if suit_of(card) == scene.strain:
        trumps >>= rank_of(card)
    return 2 * (trumps != 0)


cdef void describe_card(
    const view_t* view, const scene_t* scene, int card, features_t* features, int first_row
) noexcept nogil:
    cdef int suit = suit_of(card), rank = rank_of(card)
    cdef int mine = holding_in(view.hand, suit), other = holding_in(scene.other, suit)
    cdef int unseen = holding_in(scene.unseen, suit), rest = other | unseen
    cdef int act = LEAD if scene.led < 0 else FOLLOW if suit == scene.led else DISCARD
    if act == DISCARD and suit == scene.strain:
        act = RUFF
    cdef int kind = act + 4 * scene.defends, seen = act + 4 * scene.side
    cdef bint wins = holds(view.tricks.beaten_by, card)
    cdef int best = card if wins else scene.winning_card
    cdef int standing = 2 if wins else scene.is_partner_winning
    cdef int higher = rest >> rank << rank, lower = rest ^ higher
    cdef int ceiling = first(higher | 1 << 13), floor = last(2 * lower + 1)
    cdef int touching = count(mine & (1 << ceiling) - (1 << floor))
    cdef int over_me = count(mine >> ceiling), under_me = count(mine) - touching - over_me
    cdef notes_t notes
    start_notes(&notes, features, first_row)
    note(&notes, scene.position + 4 * role_of(scene, suit) + 12 * kind, 96)
    note(&notes, min(above(unseen, rank), 4) + 5 * min(above(other, rank), 2) + 15 * seen, 240)
    note(&notes, min(count(unseen) - above(unseen, rank), 5) + 6 * kind, 48)
    note(&notes, min(count(other) - above(other, rank), 3) + 4 * seen, 64)
    note(&notes, min(touching - 1, 2) + 3 * min(over_me, 2) + 9 * (under_me > 0) + 18 * kind, 144)
    note(&notes, min(above(rest | mine, rank), 6) + 7 * scene.position + 28 * scene.side, 112)
    note(&notes, rank + 13 * act, 52)
    note(&notes, wins + 2 * scene.is_partner_winning + 4 * scene.position + 16 * kind, 128)
    cdef int left = threat(scene, 1, best), right = threat(scene, 3, best)
    cdef int aid = threat(scene, 2, best)
    note(&notes, max(left, right) + 4 * aid + 16 * standing + 48 * scene.side, 192)
    note(&notes, left + 4 * right + 16 * scene.side, 64)
    # Whether a cheaper card would also take the lead, and how much more this one shuts out.
    cdef int cheaper = holding_in(view.tricks.beaten_by & view.hand, suit) & (1 << floor) - 1
    cdef int shut_out = count(lower >> last(2 * cheaper + 1))
    note(&notes, (wins and cheaper != 0) + 2 * min(shut_out, 2) + 6 * scene.position, 24)
    end_notes(&notes)


cdef void list_choices(const view_t* view, play_features_t* features) noexcept nogil:
    cdef cardset_t rivals = ~(view.hand | view.tricks.played) | ~FRENCH_PACK
    cdef cardset_t rest = view.legal & FRENCH_PACK, winners = view.tricks.beaten_by, group
    cdef int card
    features.count = 0
    while rest and features.count < 13:
        card = first(rest)
        group = rest & bit(first(rivals >> card << card)) - 1
        group &= winners if holds(winners, card) else ~winners
        rest &= ~group
        # People expect the top of a sequence to be led, and the bottom to be played.
        features.choices[features.count].card = card if view.tricks.count & 3 else last(group)
        features.count += 1


cdef void describe_play(const view_t* view, play_features_t* features) noexcept nogil:
    cdef scene_t scene
    cdef choice_t* choice
    cdef int at
    set_scene(view, &scene)
    for at in range(4):
        see_suit(view, &scene, at, &features.suits[at])
    describe_table(view, &scene, &features.whole, SUIT_ROWS)
    for at in range(features.count):
        choice = &features.choices[at]
        describe_card(view, &scene, choice.card, &choice.features, features.whole.end)


cdef int feature_rows() noexcept nogil:
    cdef view_t view
    cdef play_features_t features
    memset(&view, 0, sizeof(view))
    view.hand = view.legal = 1
    bridge_of(&view).bid = FIRST_BID
    list_choices(&view, &features)
    describe_play(&view, &features)
    return features.choices[0].features.end


def _features(view):
    """For training: the rows of each suit and the table, those of each card, and their number."""
    if not isinstance(view, PlayView) or (<View>view).data.phase != PLAY:
        raise TypeError("expected a view during the play")
    cdef play_features_t features
    list_choices(&(<View>view).data, &features)
    describe_play(&(<View>view).data, &features)
    cards = {
        features.choices[at].card: rows_of(&features.choices[at].features)
        for at in range(features.count)
    }
    cdef features_t of_suit
    rows = []
    for suit in range(4):
        describe_suit(&features.suits[suit], &of_suit)
        rows.append(rows_of(&of_suit))
    return [*rows, rows_of(&features.whole)], cards, feature_rows()
