"""Writes a view as JSON. msgspec takes seven times as long, which is half a quick move's time."""

import json
from types import GetSetDescriptorType

from trickwise.core.game import game_with

cimport cython
from cpython.object cimport Py_TPFLAGS_HEAPTYPE
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.string cimport memcpy

from trickwise.core.bits cimport cardset_t, first
from trickwise.core.randomness cimport fraction, rng_t
from trickwise.core.sets cimport ActionSet, Vocabulary
from trickwise.core.tricks cimport MAX_TRICKS, Trick, tricks_t
from trickwise.core.view cimport OVER, View


cdef enum:
    MAX_BYTES = 32768  # The longest history takes two thirds of this.
    SHORT = 8  # Room for a card, its quotes and a comma.

cdef const char* SEAT_TEXT = b'"N""E""S""W"'
cdef dict FIELDS = {}


cdef list fields_of(type kind):
    """Each property of a class of view, after the text that comes before its value."""
    if kind not in FIELDS:
        names = [
            name
            for base in kind.__mro__[::-1][1:]
            for name, member in vars(base).items()
            if isinstance(member, GetSetDescriptorType) and name not in ("rules", "trick", "tricks")
        ]
        FIELDS[kind] = [(f',"{name}":'.encode(), name) for name in dict.fromkeys(names)]
    return FIELDS[kind]


def message_of(View view not None):
    """A move's message as a dict. Its `random` is the seat's next, which is not used up."""
    if view.rules is None:
        raise TypeError("views come from a table")
    game, seat = game_with(type(view.rules)), view.seat
    if getattr(view, "is_dummy", False) and view.legal:
        seat = view.declarer
    cdef rng_t rng = view.rng.rng
    head = {"type": "move" if view.data.phase else "hand_over", "game": str(game.name)}
    head["player"] = seat.code
    if view.data.phase:
        head |= {"phase": game.phases[view.data.phase], "random": fraction(&rng)}
    return json.loads(ViewWriter()._line(json.dumps(head).encode().removesuffix(b"}"), view))


@cython.final
cdef class ViewWriter:
    cdef char text[MAX_BYTES]
    cdef Py_ssize_t size
    cdef object rules, cards
    cdef bytes ending
    cdef Vocabulary pack
    cdef char card_text[64][SHORT]
    cdef int card_size[64]

    def _line(self, bytes opening not None, View view not None):
        """A message: `opening`, which is an unclosed object, and then all that the view shows."""
        cdef int seat, seats = min(4, len(getattr(view, "seats", "NESW")))
        if type(view).__flags__ & Py_TPFLAGS_HEAPTYPE:  # Its properties could be anything.
            raise TypeError("views come from a table")
        if view.no_cards.vocabulary is not self.pack:
            self.cache_card_text(view.no_cards.vocabulary)
        self.size = 0
        if view.data.phase == OVER:
            self.add(b',"totals":')
            self.add_value(tuple([view.data.totals[seat] for seat in range(seats)]))
        else:
            self.add(b',"legal":')
            self.add_value(view.legal)
        for key, name in fields_of(type(view)):
            self.add(key)
            self.add_value(getattr(view, name))
        if hasattr(view, "history"):  # It keeps its tricks there.
            self.add(b',"trick":')
            self.add_value(view.trick)
            self.add(b',"tricks":')
            self.add_value(view.tricks)
        else:
            self.add_tricks(&view.data.tricks)
        self.add(b',"shown_out":')
        self.add_value(
            tuple([view.no_cards.with_bits(view.data.tricks.lacks[seat]) for seat in range(seats)])
        )
        body = self.text[:self.size]
        return opening + body + (b"}\n" if view.data.phase == OVER else self.ending_for(view))

    cdef int cache_card_text(self, Vocabulary pack) except -1:
        """Cache each card's JSON text, since most of a message is cards."""
        cdef int code
        for code in range(64):
            text = f'"{pack.member(code) or ""}",'.encode()[:SHORT]
            self.card_size[code] = len(text)
            memcpy(self.card_text[code], <char*>text, len(text))
        self.pack = pack
        return 0

    cdef bytes ending_for(self, View view):
        """The rules and convention cards, cached. Only these hold user text; `json` escapes it."""
        if not self.ending or view.rules is not self.rules or view.convention_cards != self.cards:
            fields = {"rules": view.rules.as_dict()}
            if hasattr(view, "convention_card"):
                fields["convention_cards"] = [
                    card and {"system": card.system, "accepts": card.accepts, "notes": card.notes}
                    for card in view.convention_cards or [None] * 4
                ]
            text = json.dumps(fields, separators=(",", ":"), default=vars)
            self.rules, self.cards = view.rules, view.convention_cards
            self.ending = f",{text[1:]}\n".encode()
        return self.ending

    cdef int add_value(self, value) except -1:
        if isinstance(value, str):
            self.add_word(value)
        elif isinstance(value, ActionSet):
            self.add_set((<ActionSet>value).vocabulary, (<ActionSet>value).bits)
        elif isinstance(value, Trick):
            keys = ["leader", "seats", "cards", "winner", "beaten_by"][:5 - value.is_over]
            seats = tuple([seat for seat, _ in value.plays])
            self.add_object(keys, (value.leader, seats, value.cards, value.winner, value.beaten_by))
        elif type(value) is not tuple and isinstance(value, tuple):
            self.add_object(value._fields, value)
        elif isinstance(value, tuple):
            self.add_char(c"[")
            for member in <tuple>value:
                self.add_value(member)
                self.add_char(c",")
            self.close_list()
        elif value is None:
            self.add(b"null")
        elif isinstance(value, bool):
            self.add(b"true" if value else b"false")
        elif isinstance(value, int):
            self.add(str(value).encode())
        else:
            raise TypeError(f"a view cannot hold a {type(value).__name__}")
        return 0

    cdef int add_object(self, keys, values) except -1:
        for at, (key, value) in enumerate(zip(keys, values)):
            self.add_char(c"," if at else c"{")
            self.add_word(key)
            self.add_char(c":")
            self.add_value(value)
        return self.add_char(c"}")

    cdef int add_set(self, Vocabulary vocabulary, cardset_t rest) except -1:
        self.add_char(c"[")
        while rest:
            if vocabulary is self.pack:
                self.add_card(first(rest))
            else:
                self.add_word(vocabulary.member(first(rest)))
                self.add_char(c",")
            rest &= rest - 1
        return self.close_list()

    cdef int add_tricks(self, const tricks_t* tricks) except -1:
        cdef int number, finished = min(tricks.count >> 2, <int>MAX_TRICKS)
        self.add(b',"trick":')
        self.open_trick(tricks, finished, tricks.count & 3, tricks.winner)
        self.add(b',"beaten_by":')
        self.add_set(self.pack, tricks.beaten_by & self.pack.everything)
        self.add(b'},"tricks":[')
        for number in range(finished):
            self.open_trick(tricks, number, 4, tricks.leaders[number + 1])
            self.add(b"},")
        return self.close_list()

    cdef int open_trick(self, const tricks_t* tricks, int number, int size, int winner) except -1:
        cdef int at
        self.add(b'{"leader":')
        self.add_bytes(SEAT_TEXT + 3 * (tricks.leaders[number] & 3), 3)
        self.add(b',"cards":[')
        for at in range(size):
            self.add_card(tricks.cards[4 * number + at])
        self.close_list()
        self.add(b',"winner":')
        return self.add_bytes(SEAT_TEXT + 3 * (winner & 3), 3) if size else self.add(b"null")

    cdef inline int add_card(self, int code) except -1:
        self.add_bytes(self.card_text[code & 63], SHORT)  # A fixed size is copied in one step.
        self.size -= SHORT - self.card_size[code & 63]
        return 0

    cdef int add_word(self, word) except -1:
        """A card, call, seat or the like, none of which needs escaping."""
        cdef Py_ssize_t size
        cdef const char* letters = PyUnicode_AsUTF8AndSize(word, &size)
        self.add_char(c'"')
        self.add_bytes(letters, size)
        return self.add_char(c'"')

    cdef inline int close_list(self) except -1:
        self.size -= self.text[self.size - 1] == c","
        return self.add_char(c"]")

    cdef inline int add(self, bytes text) except -1:
        return self.add_bytes(text, len(text))

    cdef inline int add_char(self, char character) except -1:
        return self.add_bytes(&character, 1)

    cdef inline int add_bytes(self, const char* letters, Py_ssize_t size) except -1:
        if size > MAX_BYTES - self.size:
            raise OverflowError("the view is too long")
        memcpy(self.text + self.size, letters, size)
        self.size += size
        return 0
