"""Views as rows of numbers, for batch robots. docs/robots.md has the layout, which is fixed."""

from functools import cache
from operator import index
from pkgutil import resolve_name
from types import MappingProxyType

import numpy as np

from trickwise.core.errors import UsageError, brief
from trickwise.core.game import game_named, game_with
from trickwise.robots.batch import Batch
from trickwise.robots.runtime.python_seat import awaited

from cpython.ref cimport PyObject, _Py_REFCNT
from libc.string cimport memset

from trickwise.core.bits cimport bit, cardset_t, count, first, nth
from trickwise.core.buffers cimport address, sized_address
from trickwise.core.randomness cimport fraction
from trickwise.core.sets cimport ActionSet, CardSet
from trickwise.core.view cimport View, view_t


cdef class Encoder:
    """The base of each game's encoder, with the fields that every game has."""

    def __cinit__(self, game=None):
        if type(self).__base__ is not Encoder:
            raise TypeError("each game has its own encoder")
        self.fields, self.offered = {}, {}
        self.layout = MappingProxyType(self.fields)

    cdef use_pack(self, cardset_t pack):
        self.pack, self.cards = pack, count(pack)
        for at in range(self.cards):
            self.column[nth(pack, at)] = at
        self.hand = self.field("hand", self.cards)
        self.played_by = self.field("played_by", 4 * self.cards)
        self.trick = self.field("trick", self.cards)
        self.order = self.field("order", self.cards)
        self.trumps = self.field("trumps", self.cards)
        self.dealer = self.field("dealer", 4)
        self.tricks_won = self.field("tricks_won", 4)

    cdef int field(self, str name, int size) except -1:
        self.fields[name] = slice(self.width, self.width + size)
        self.width += size
        return self.width - size

    cdef void put_cards(self, cardset_t cards, float* row) noexcept nogil:
        while cards:
            row[self.column[first(cards)]] = 1
            cards &= cards - 1

    cdef void encode(self, const view_t* view, float* row) noexcept nogil:
        cdef int i, at, seat
        self.put_cards(view.hand, row + self.hand)
        self.put_cards(view.tricks.trumps, row + self.trumps)
        for i in range(view.tricks.count):
            at = self.column[view.tricks.cards[i]]
            seat = relative(view, view.tricks.leaders[i >> 2] + i)
            row[self.played_by + seat * self.cards + at] = 1
            row[self.trick + at] = i >> 2 == view.tricks.count >> 2
            row[self.order + at] = (i + 1) / 64.0
        row[self.dealer + relative(view, view.dealer)] = 1
        for seat in range(4):
            row[self.tricks_won + relative(view, seat)] = view.tricks.won[seat]

    cdef void put_legal(self, const view_t* view, bint of_cards, uint8_t* mask) noexcept nogil:
        cdef cardset_t rest = view.legal
        while rest:
            mask[self.call_columns + self.column[first(rest)] if of_cards else first(rest)] = True
            rest &= rest - 1

    def fill(self, View view not None, observation, legal):
        """Write a view into `observation` and `legal`, which must be zeroed first."""
        cdef float* numbers = <float*>sized_address(observation, sizeof(float) * self.width, True)
        cdef uint8_t* mask = <uint8_t*>sized_address(legal, len(self.actions), True)
        if view.rules is None or encoder_for(type(view.rules)) is not self:
            raise TypeError("not a view of this game")
        self.encode(&view.data, numbers)
        self.put_legal(&view.data, isinstance(view.no_actions, CardSet), mask)

    cdef object blank_rows(self, int size):
        """Rows of zeros. Allocation is costly, so the array is reused unless a robot kept it."""
        if self.spare is None or len(self.spare) < size or _Py_REFCNT(<PyObject*>self.spare) > 1:
            self.spare = np.empty((size, self.width), np.float32)
        rows = self.spare[:size]
        memset(address(rows), 0, rows.nbytes)
        return rows

    cdef object ask(self, method, ActionSet kind, bint of_cards, question_t* rows, int size, views):
        """Call `method` with `rows` as a batch, set each row's choice, and return its result.

        `views` is a function that gives the rows as views.
        """
        cdef cardset_t rest, offered = self.pack if of_cards else kind.vocabulary.everything
        cdef int i, columns = count(offered)
        observations = self.blank_rows(size)
        legal, random = np.zeros((size, columns), np.bool_), np.empty(size)
        cdef float* numbers = <float*>address(observations)
        cdef uint8_t* masks = <uint8_t*>address(legal)
        cdef double* draws = <double*>address(random)
        for i in range(size):
            self.encode(rows[i].view, numbers + i * <Py_ssize_t>self.width)
            draws[i] = fraction(rows[i].rng)
            rest = rows[i].view.legal
            while rest:
                masks[i * columns + count(offered & (bit(first(rest)) - 1))] = True
                rest &= rest - 1
        if of_cards not in self.offered:
            self.offered[of_cards] = tuple(kind.with_bits(offered))
        start = self.call_columns if of_cards else 0
        place = slice(start, start + columns)
        actions = self.offered[of_cards]
        batch = Batch(observations, legal, random, actions, self.layout, place, views)
        answer = awaited(method(batch))
        choices = answer.tolist() if hasattr(answer, "tolist") else answer
        if not isinstance(choices, (list, tuple)) or len(choices) != size:
            choices = [None] * size
        for i in range(size):
            rows[i].choice = code_of(choices[i], kind, offered)
        return answer


cdef int code_of(choice, ActionSet kind, cardset_t offered) except -2:
    """The action's code for a choice, which is a column's number or an action itself; or -1."""
    if isinstance(choice, str):
        return kind.vocabulary.code_of(choice)
    if type(choice) is bool or not hasattr(choice, "__index__"):
        return -1
    choice = index(choice)
    return nth(offered, choice) if 0 <= choice < count(offered) else -1


def encoder_of(game):
    return encoder_for(game_named(game).rules)


@cache
def encoder_for(rules_class):
    found = game_with(rules_class)
    cdef Encoder encoder = resolve_name(found.robots.encoder)(found)
    calls, cards = found.call._members, found.card._members
    encoder.call_columns = len(calls)
    encoder.actions = (
        *[calls[code] for code in range(len(calls))],
        *[cards[nth(encoder.pack, at)] for at in range(encoder.cards)],
    )
    return encoder


def encode(view):
    """A view's observation and its mask of legal actions, as one row of a `VectorEnv` has them."""
    if not isinstance(view, View) or (<View>view).rules is None:
        raise UsageError(f"{brief(view)} is not a view from a table")
    cdef Encoder encoder = encoder_for(type((<View>view).rules))
    observation, legal = np.zeros(encoder.width, np.float32), np.zeros(len(encoder.actions), bool)
    encoder.fill(view, observation, legal)
    return observation, legal


class Unusable:
    """Wraps a batch answer that names no action, so that it is not mistaken for one."""

    def __init__(self, answer):
        self.answer = answer

    def __repr__(self):
        return f"{brief(self.answer, 40)} for one row, and not one column number"


def _answer_one(method, View view not None):
    """The action that a batch method chooses for one view."""
    if view.rules is None:
        raise TypeError("views come from a table")
    cdef question_t row = question_t(&view.data, &view.rng.rng, -1)
    cdef Encoder encoder = encoder_for(type(view.rules))
    of_cards = isinstance(view.no_actions, CardSet)
    answer = encoder.ask(method, view.no_actions, of_cards, &row, 1, lambda: (view,))
    return Unusable(answer) if row.choice < 0 else view.no_actions.vocabulary.member(row.choice)
