"""The half of a game's table that holds the cards. Every change is noted for those who see it."""

from trickwise.core.errors import UsageError, brief
from trickwise.core.python_games.history import PLACES as PLACE_NAMES
from trickwise.core.python_games.outline import NOTHING_TO_DECLARE
from trickwise.core.python_games.views import place_code as read_place
from trickwise.core.seats import SEATS

cimport cython
from libc.stdint cimport uint16_t
from libc.string cimport memcpy

from trickwise.core.bits cimport bit, cardset_t, count as count_of, first, holds
from trickwise.core.python_games.events cimport (
    EVERYBODY, IN_TRANSIT, MAX_DRAWN, MAX_EVENTS, MOVES, SHOWS, SITS_OUT, STOCK, TURNED, event_of,
    events_of, kind_of, seen_t, source_of, strengths_of, to_of,
)
from trickwise.core.sets cimport call_set


cdef enum:
    MAX_RANKINGS = 4096

cdef dict PLACE_CODES = {place: code for code, place in enumerate(PLACE_NAMES)}


@cython.final
cdef class Ranks:
    def __cinit__(self, ranking, cardset_t pack):
        cdef int card, other
        self.ranking.pack, self.ranking.trumps = pack, ranking.trumps & pack
        self.strengths, self.trump_suit = ranking.strengths, ranking.trump_suit
        for card in range(64):
            self.ranking.suit[card] = ranking.suits[card] & pack
            if not holds(self.ranking.trumps, card):
                self.ranking.beaten_by[card] = self.ranking.trumps
            for other in range(64):
                if self.strengths[other] > self.strengths[card]:
                    self.ranking.beaten_by[card] |= bit(other) & self.ranking.suit[card]


@cython.final
cdef class Kit:
    def __cinit__(self, outline, layout, call_kind):
        self.pack, self.rankings = outline.pack, {}
        self.no_cards, self.no_calls = self.pack.cards(), call_set(call_kind)
        self.cards = (self.pack.cards(self.pack) - layout.left_out).mask
        self.seat_count, self.has_passing = layout.seats, layout.passing
        if not 2 <= self.seat_count <= 4 or not self.cards:
            raise UsageError("a game needs two to four seats, and some cards")
        self.seats = SEATS[:self.seat_count]
        self.call_bits = {
            int(call) if call.isdecimal() else call: bit(call.code)
            for call in call_kind._members.values()
        }
        self.bids = self.no_calls.bits_of(outline.bids)
        self.declarations = self.no_calls.bits_of(outline.declarations)
        self.nothing_to_declare = self.no_calls.vocabulary.code_of(NOTHING_TO_DECLARE) & 63

    cdef cardset_t bit_of_call(self, call) except? 0:
        """0 if the game has no such call."""
        if (known := self.call_bits.get(call)) is None:
            member = self.no_calls.vocabulary.kind._find(call)
            return bit(member.code) if member else 0
        return known

    cdef Ranks ranks_for(self, trumps, ranks):
        key = tuple([tuple(each) if type(each) is list else each for each in (trumps, ranks)])
        if isinstance(trumps, set) or key not in self.rankings:  # The pack refuses a set.
            if len(self.rankings) >= MAX_RANKINGS:
                self.rankings.clear()
            ranking = self.pack._ranking(trumps, ranks)
            self.rankings[key] = Ranks(ranking, self.cards)
        return self.rankings[key]


cdef class Places:
    def __cinit__(self, Kit kit not None):
        self.kit = kit
        self.use_ranks(kit.ranks_for(None, None))

    @property
    def seats(self):
        """The seats, from North."""
        return self.kit.seats

    @property
    def dealer(self):
        return SEATS[self.state.view.dealer]

    @property
    def hand_no(self):
        """This hand's number within the game, from 1."""
        return self.state.view.hand_no

    @property
    def totals(self):
        """Each seat's score over the earlier hands."""
        return [self.state.view.totals[seat] for seat in range(self.kit.seat_count)]

    def left(self, seat, int steps=1):
        """The seat so many places clockwise, whether or not it is sitting out."""
        cdef int size = self.kit.seat_count
        return SEATS[(self.seat_code(seat) + steps % size + size) % size]

    def cards(self, place):
        """The cards in a seat's hand, or in the pile "stock", "turned", "kitty" or "aside"."""
        return self.kit.no_cards.with_bits(self.held[self.place_code(place)])

    def holder(self, card):
        """The seat that holds a card, or None."""
        cdef cardset_t wanted = self.cards_in([card])
        for seat in range(self.kit.seat_count):
            if self.held[seat] & wanted:
                return SEATS[seat]

    def deal(self, int count, to=None):
        """Deal from the top of the stock, and return the cards.

        They go `to` a seat or a pile, or else that many go to each seat, from the dealer's left.
        """
        cdef cardset_t cards = 0
        cdef int turn, size = self.kit.seat_count
        self.check_running()
        if to is not None:
            cards = self.draw(count, self.place_code(to))
        else:
            for turn in range(size):
                cards |= self.draw(count, (self.state.view.dealer + 1 + turn) % size)
        return self.kit.no_cards.with_bits(cards)

    def move(self, cards, to):
        """Move cards, from wherever they are, to a seat or a pile.

        Their holder and their receiver see them. All do if they leave or enter "turned".
        """
        cdef cardset_t rest = self.cards_in(cards)
        cdef int card, source, goal = self.place_code(to)
        self.check_running()
        if goal == STOCK or rest & self.held[STOCK]:
            raise UsageError("cards leave the stock only by table.deal, and never return to it")
        for source in range(IN_TRANSIT):  # By place, or their order would hint at hidden cards.
            while rest & self.held[source]:
                card = first(rest & self.held[source])
                rest ^= bit(card)
                self.held[source] ^= bit(card)
                self.held[goal] |= bit(card)
                self.note(event_of(MOVES, source, goal, card, 0), self.audience_of(source, goal))
        if rest:
            self.place_of(first(rest))
        if goal < STOCK:
            self.state.view.tricks.lacks[goal] = 0

    def show(self, cards):
        """Let every seat see cards, which stay where they are."""
        cdef cardset_t rest = self.cards_in(cards)
        self.check_running()
        if rest & self.held[STOCK]:
            raise UsageError('to show a card of the stock, deal it to "turned"')
        while rest:
            self.note(event_of(SHOWS, self.place_of(first(rest)), 0, first(rest), 0), EVERYBODY)
            rest &= rest - 1

    def sit_out(self, seat):
        """Leave a seat out of the rest of this hand's tricks."""
        cdef int code = self.seat_code(seat)
        self.check_running()
        for viewer in range(4):
            self.seen[viewer].sitting_out |= 1 << code
        self.note(event_of(SITS_OUT, code, 0, 0, 0), EVERYBODY)

    def set_trumps(self, trumps, ranks=None):
        """Make trumps a suit, None, or a list of cards from high to low, which leave their suits.

        `ranks` puts the pack's ranks in another order, from low to high.
        """
        self.check_running()
        self.use_ranks(self.kit.ranks_for(trumps, ranks))

    cdef int check_running(self) except -1:
        if not self.is_running:
            raise UsageError("only play_hand may change the table, and only between its steps")
        return 0

    cdef int seat_code(self, seat) except -1:
        cdef int code = self.place_code(seat)
        if code >= STOCK:
            raise UsageError(f"{brief(seat)} is a pile, and this needs a seat")
        return code

    cdef int place_code(self, place) except -1:
        found = PLACE_CODES.get(place) if isinstance(place, str) else None
        cdef int code = read_place(place) if found is None else found
        if self.kit.seat_count <= code < STOCK:
            raise UsageError(f"this table has no seat {place}: use table.left to go round it")
        return code

    cdef cardset_t cards_in(self, cards) except? 0:
        return self.kit.no_cards.bits_of(cards)

    cdef int note(self, uint16_t event, int audience) except -1:
        """Add an event. The seats outside `audience`, a mask, learn only that a card moved."""
        cdef int seat, at = self.state.opening_length // 2
        cdef uint16_t veiled = event_of(kind_of(event), source_of(event), to_of(event), 1, True)
        if at == MAX_EVENTS:
            raise UsageError(f"a hand may have {<int>MAX_EVENTS} moves and movements of cards")
        events_of(&self.state)[at] = event
        self.state.opening_length += 2
        for seat in range(4):
            self.seen[seat].events[at] = event if audience >> seat & 1 else veiled
            self.seen[seat].length = at + 1
        return 0

    cdef int audience_of(self, int source, int to) noexcept:
        return EVERYBODY if TURNED in (source, to) else (1 << source | 1 << to) & EVERYBODY

    cdef cardset_t draw(self, int count, int to) except? 0:
        cdef cardset_t rest, cards = 0
        cdef seen_t* seen = &self.seen[to & 3]
        cdef int card, left = count_of(self.held[STOCK])
        if not 0 <= count <= min(left, 63) or to == STOCK:
            raise UsageError(f"cannot deal {count} to {PLACE_NAMES[to]}: the stock has {left}")
        if to < STOCK and seen.drawn_count + count > MAX_DRAWN:
            raise UsageError(f"a seat may be dealt {<int>MAX_DRAWN} cards in a hand")
        for _ in range(count):
            card = self.order[self.dealt]
            self.dealt += 1
            cards |= bit(card)
            self.held[STOCK] ^= bit(card)
            self.held[to] |= bit(card)
            if to == TURNED:
                self.note(event_of(MOVES, STOCK, TURNED, card, False), EVERYBODY)
        if count and to != TURNED:
            self.note(event_of(MOVES, STOCK, to, count, True), EVERYBODY)
        if to < STOCK:
            self.state.view.tricks.lacks[to] = 0
            left, rest = seen.drawn_count, cards
            seen.drawn_count += count
            while rest:  # In the order of their codes, so that equal hands make equal views.
                seen.drawn[left] = first(rest)
                left += 1
                rest &= rest - 1
        return cards

    cdef int place_of(self, int card) except -1:
        for place in range(IN_TRANSIT):
            if holds(self.held[place], card):
                return place
        name = self.kit.no_cards.vocabulary.member(card)
        raise UsageError(f"{name} is in no hand or pile: it has been played, or is not in the pack")

    cdef void use_ranks(self, Ranks ranks) noexcept:
        self.ranks = ranks
        self.state.view.tricks.trumps = ranks.ranking.trumps
        self.state.view.tricks.beaten_by = ranks.ranking.pack
        memcpy(strengths_of(&self.state.view), ranks.strengths, 64)
        for seat in range(4):
            self.seen[seat].trump_suit = ranks.trump_suit
