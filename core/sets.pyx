"""Immutable sets of cards or calls that are also sequences, in a fixed order."""

from collections.abc import Sequence
from types import GenericAlias

from trickwise.core.errors import NotationError, brief
from trickwise.core.text.hand_text import read_cards
from trickwise.core.notation import Term

cimport cython
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyObject
from libc.stdint cimport uint8_t

from trickwise.core.bits cimport bit, cardset_t, count, first, highest, holds, lowest, nth

# A cache of codes, indexed by a hash of the member's address. It avoids most dict lookups.
cdef uint8_t GUESSES[4096]


@cython.final
cdef class Vocabulary:
    """Turns one kind of action into codes and back."""

    def __cinit__(self, kind):
        self.kind = kind
        self.members = tuple([kind._members.get(code) for code in range(64)])
        self.codes = {member: code for code, member in enumerate(self.members) if member}
        for code in self.codes.values():
            self.everything |= bit(code)

    cdef object member(self, int code):
        return self.members[code & 63]

    cdef int code_of(self, object value) except -2:
        """The code of a member or of its text, or -1."""
        cdef uint8_t* guess = &GUESSES[(<size_t><PyObject*>value >> 4) % sizeof(GUESSES)]
        if self.members[guess[0]] is value and value is not None:
            return guess[0]
        if type(value) is self.kind or type(value) is str:
            code = self.codes.get(value)
            if code is not None:
                guess[0] = code
                return code
        return self.codes.get(self.kind._find(value), -1)


cdef Vocabulary NOTHING = Vocabulary(type("Nothing", (Term,), {}, example=""))


@cython.collection_type("sequence")
cdef class ActionSet:
    """Some of a game's calls, lowest first. `in` takes a member or its text."""

    def __cinit__(self, *args, **kwargs):
        self.vocabulary = NOTHING

    cdef ActionSet with_bits(self, cardset_t bits):
        cdef ActionSet made = ActionSet.__new__(ActionSet)
        made.vocabulary = self.vocabulary
        made.bits = bits & self.vocabulary.everything
        return made

    cdef cardset_t bits_of(self, object other) except? 0:
        cdef cardset_t bits = 0
        cdef int code
        if isinstance(other, ActionSet) and (<ActionSet>other).vocabulary is self.vocabulary:
            return (<ActionSet>other).bits
        for value in [other] if isinstance(other, str) else other:
            code = self.vocabulary.code_of(value)
            if code < 0:
                raise NotationError(f"{brief(value)} is not a {self.vocabulary.kind.__name__}")
            bits |= bit(code)
        return bits

    @classmethod
    def __class_getitem__(cls, member):
        return GenericAlias(cls, member)

    @property
    def mask(self):
        """The members as bits of an integer, each at its `code`."""
        return self.bits

    def _with_mask(self, cardset_t mask):
        return self.with_bits(mask)

    def __len__(self):
        return count(self.bits)

    def __bool__(self):
        return self.bits != 0

    def __iter__(self):
        cdef cardset_t rest = self.bits
        cdef list members = []
        while rest:
            members.append(self.vocabulary.member(first(rest)))
            rest &= rest - 1
        return iter(members)

    def __getitem__(self, index):
        if isinstance(index, slice):
            return tuple(self)[index]
        cdef Py_ssize_t at = PyNumber_Index(index), size = count(self.bits)
        if not -size <= at < size:
            raise IndexError(f"no member {at} among {size}")
        return self.vocabulary.member(nth(self.bits, at + size if at < 0 else at))

    def __contains__(self, value):
        cdef int code = self.vocabulary.code_of(value)
        return code >= 0 and holds(self.bits, code)

    def index(self, value):
        if value not in self:
            raise ValueError(f"{brief(value)} is not in {self!r}")
        return count(self.bits & (bit(self.vocabulary.code_of(value)) - 1))

    def count(self, value):
        return int(value in self)

    def __and__(self, other):
        return self.with_bits(self.bits & self.bits_of(other))

    def __or__(self, other):
        return self.with_bits(self.bits | self.bits_of(other))

    def __xor__(self, other):
        return self.with_bits(self.bits ^ self.bits_of(other))

    def __sub__(self, other):
        return self.with_bits(self.bits & ~self.bits_of(other))

    def __rand__(self, other):
        return self & other

    def __ror__(self, other):
        return self | other

    def __rxor__(self, other):
        return self ^ other

    def __rsub__(self, other):
        return self.with_bits(self.bits_of(other) & ~self.bits)

    def __le__(self, other):
        return not self.bits & ~self.bits_of(other)

    def __ge__(self, other):
        return not self.bits_of(other) & ~self.bits

    def __lt__(self, other):
        return self <= other and not self >= other

    def __gt__(self, other):
        return self >= other and not self <= other

    def __eq__(self, other):
        if not isinstance(other, ActionSet):
            return NotImplemented
        cdef ActionSet twin = other
        return self.bits == twin.bits and self.vocabulary.kind is twin.vocabulary.kind

    def __hash__(self):
        return hash(self.bits)

    def __reduce__(self):
        return _restore_calls, (self.vocabulary.kind, tuple(self))

    def __str__(self):
        return ", ".join(self)

    def __repr__(self):
        return f"<{type(self).__name__} {self}>"


cdef class CardSet(ActionSet):
    """Some cards of one pack, from the lowest card of the lowest suit upwards."""

    cdef cardset_t bits_of(self, object other) except? 0:
        if isinstance(other, str):
            return read_cards(self.vocabulary.kind, other)
        return ActionSet.bits_of(self, other)

    def lowest(self):
        """The card of lowest rank; of two, the one in the lower suit."""
        if not self.bits:
            raise ValueError("no cards, so none is lowest")
        return self.vocabulary.member(lowest(self.bits))

    def highest(self):
        """The card of highest rank; of two, the one in the higher suit."""
        if not self.bits:
            raise ValueError("no cards, so none is highest")
        return self.vocabulary.member(highest(self.bits))

    def _repr_html_(self):
        from pkgutil import resolve_name
        return resolve_name("trickwise.analysis.report.notebook:of_hand")(self) if self else None

    def __reduce__(self):
        return type(self), (str(self),)

    def __repr__(self):
        return f"{type(self).__name__}({str(self)!r})"


cdef ActionSet call_set(object kind):
    """The empty set of one kind of call, from which `with_bits` makes the others."""
    cdef ActionSet made = ActionSet.__new__(ActionSet)
    made.vocabulary = Vocabulary(kind)
    return made


def _restore_calls(kind, members):
    return call_set(kind) | members


Sequence.register(ActionSet)
