"""What a robot sees in a game that is written in Python."""

from trickwise.core.errors import NotationError, brief
from trickwise.core.python_games.history import PLACES as PLACE_NAMES, read_events
from trickwise.core.python_games.outline import NOTHING_TO_DECLARE
from trickwise.core.seats import SEATS, Seat

cimport cython
from libc.stdint cimport uint16_t

from trickwise.core.bits cimport bit, cardset_t, count
from trickwise.core.python_games.events cimport (
    ARRIVES, BIDS, DECLARES, NOBODY, PICKS, PLACES, PLAYS, STOCK, TURNED, MAX_DRAWN, code_of,
    find_known, is_hidden, kind_of, length_of, moves_cards, place_after, place_before, seen_of,
    seen_t, source_of, strengths_of, to_of,
)
from trickwise.core.tricks cimport Trick
from trickwise.core.view cimport View


def place_code(place):
    """The number of a seat's hand or of a pile."""
    if place in PLACE_NAMES:
        return PLACE_NAMES.index(place)
    try:
        return Seat(place).code
    except NotationError:
        piles = ", ".join(PLACE_NAMES[STOCK:])
        raise NotationError(f"{brief(place)} is neither a seat nor a pile: {piles}") from None


@cython.final
cdef class GameView(View):
    """One seat's view, in any phase. Whatever is kept by seat has an item for each of `seats`."""

    cdef object game(self):
        if self.rules is None:
            raise TypeError("views come from a table")
        return self.rules._name.game

    @property
    def seats(self):
        return SEATS[:seen_of(&self.data).seats]

    @property
    def partner(self):
        """The seat opposite in a game of partnerships, and otherwise None."""
        return SEATS[self.data.seat & 3 ^ 2] if self.game().has_partners(self.rules) else None

    @property
    def sitting_out(self):
        cdef int seat, absent = seen_of(&self.data).sitting_out
        return tuple([SEATS[seat] for seat in range(4) if absent >> seat & 1])

    @property
    def hand_no(self):
        """This hand's number within the game, from 1."""
        return self.data.hand_no

    @property
    def scores(self):
        """Each seat's score over the finished hands, from North."""
        return tuple([self.data.totals[seat] for seat in range(4)][:seen_of(&self.data).seats])

    @property
    def tricks_won(self):
        """The number of tricks that each seat has won, from North."""
        return tuple([self.data.tricks.won[seat] for seat in range(4)][:seen_of(&self.data).seats])

    @property
    def trump_suit(self):
        """The letter of the suit whose cards are all trumps, or None."""
        cdef int suit = seen_of(&self.data).trump_suit
        return None if suit < 0 else self.game().name.outline.suits[suit]

    @property
    def trick(self):
        """The trick in progress."""
        cdef Trick trick = self.tricks_from(seen_of(&self.data).trick_start).pop()
        trick.winner_code = self.data.tricks.winner & 3
        trick.takers = self.no_cards.with_bits(self.data.tricks.beaten_by)
        if not trick.size and self.data.legal:
            trick.players[0] = self.data.seat & 3
        return trick

    @property
    def tricks(self):
        """The finished tricks."""
        found = self.tricks_from(0)
        found.pop()
        return tuple(found)

    @property
    def auction(self):
        """The bids and declarations so far, in order."""
        return tuple([call for _, call in self.calls_made()])

    @property
    def calls(self):
        """The same, each as a seat and its call."""
        return tuple(self.calls_made())

    @property
    def bids(self):
        """Each seat's latest call, from North; None for one that has made none."""
        latest = dict(self.calls_made())
        return tuple([latest.get(seat) for seat in self.seats])

    @property
    def passed(self):
        """The cards that this seat has passed."""
        return self.own_cards(PICKS)

    @property
    def received(self):
        """The cards that have been passed to this seat."""
        return self.own_cards(ARRIVES)

    @property
    def cards_to_pass(self):
        """How many cards this seat has still to pass, this one included."""
        return seen_of(&self.data).cards_to_pass

    @property
    def passing_to(self):
        """The seat or pile to which they go, or None."""
        cdef const seen_t* seen = seen_of(&self.data)
        return PLACE_NAMES[seen.passing_to & 7] if seen.cards_to_pass else None

    @property
    def turned(self):
        """The cards that lie face up."""
        return self.known(PLACE_NAMES[TURNED])

    @property
    def unseen(self):
        """The cards whose place this seat does not know for sure."""
        cdef cardset_t known[PLACES]
        cdef cardset_t rest = self.game().pack(self.rules) & ~self.data.tricks.played
        find_known(&self.data, known)
        for place in range(PLACES):
            rest &= ~known[place]
        return self.no_cards.with_bits(rest)

    @property
    def history(self):
        """Every `Event` of this hand, as this seat saw it."""
        cdef const seen_t* seen = seen_of(&self.data)
        game = self.game()
        words = [seen.events[at] for at in range(length_of(seen))]
        drawn = [seen.drawn[at] for at in range(min(<int>seen.drawn_count, <int>MAX_DRAWN))]
        return read_events(words, game.card._members, game.call._members, drawn, self.seat)

    def known(self, place):
        """The cards that this seat has seen in a hand or a pile, and that must still be there."""
        cdef cardset_t known[PLACES]
        find_known(&self.data, known)
        return self.no_cards.with_bits(known[<int>place_code(place) & 7])

    def size_of(self, place):
        """The number of cards in a hand or a pile."""
        cdef const seen_t* seen = seen_of(&self.data)
        cdef int at, cards, wanted = place_code(place)
        cdef int size = count(self.game().pack(self.rules)) if wanted == STOCK else 0
        cdef uint16_t event
        for at in range(length_of(seen)):
            event = seen.events[at]
            cards = code_of(event) if is_hidden(event) else 1
            if moves_cards(event) or kind_of(event) == PLAYS:
                size -= cards * (place_before(event) == wanted)
                size += cards * (moves_cards(event) and place_after(event) == wanted)
        return size

    def strength(self, card):
        """A number that orders the cards of a suit as they rank now. Trumps have 64 or more."""
        return strengths_of(&self.data)[<int>self.no_cards.vocabulary.kind(card).code & 63]

    cdef list tricks_from(self, int start):
        """The tricks from an event on. The last is unfinished, and may be empty."""
        cdef const seen_t* seen = seen_of(&self.data)
        cdef Trick trick = Trick.__new__(Trick)
        cdef list found = [trick]
        cdef uint16_t event
        cdef int at
        for at in range(start, length_of(seen)):
            event = seen.events[at]
            if kind_of(event) != PLAYS or trick.size == 4:
                continue
            trick.players[trick.size] = source_of(event) & 3
            trick.codes[trick.size] = code_of(event)
            trick.size += 1
            if to_of(event) != NOBODY:
                trick.winner_code, trick.is_over = to_of(event) & 3, True
                trick.takers = self.no_cards
                trick = Trick.__new__(Trick)
                found.append(trick)
        if not trick.size:
            trick.players[0] = self.data.tricks.winner & 3
        return found

    cdef list calls_made(self):
        cdef const seen_t* seen = seen_of(&self.data)
        cdef uint16_t event
        cdef list made = []
        calls = self.game().call._members
        for at in range(length_of(seen)):
            event = seen.events[at]
            if kind_of(event) == BIDS or (
                kind_of(event) == DECLARES and calls[code_of(event)] != NOTHING_TO_DECLARE
            ):
                made.append((SEATS[source_of(event) & 3], calls[code_of(event)]))
        return made

    cdef object own_cards(self, int kind):
        cdef const seen_t* seen = seen_of(&self.data)
        cdef cardset_t cards = 0
        cdef uint16_t event
        for at in range(length_of(seen)):
            event = seen.events[at]
            if kind_of(event) == kind and self.data.seat == (
                source_of(event) if kind == PICKS else to_of(event)
            ):
                cards |= bit(code_of(event))
        return self.no_cards.with_bits(cards)
