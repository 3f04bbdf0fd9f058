"""What Python robots of every game can read from a view. Each game adds its own part."""

from trickwise.core.seats import SEATS, Seat

from cpython.object cimport PyObject
from libc.string cimport memcmp

from trickwise.core.sets cimport ActionSet
from trickwise.core.tricks cimport trick_at


cdef extern from "Python.h":
    Py_ssize_t references "Py_REFCNT"(PyObject* value)

cdef ActionSet NOTHING = ActionSet()
cdef ActionSet last_legal = ActionSet(), last_legal_kind = NOTHING


cdef int renew_legal(ActionSet kind) except -1:
    global last_legal, last_legal_kind
    last_legal, last_legal_kind = kind.with_bits(0), kind
    return 0


cdef class View:
    """What one seat knows at one moment. It never changes, so a robot may keep it."""

    def __cinit__(self):
        self.no_actions = self.no_cards = NOTHING

    def __init__(self):
        raise TypeError("views come from a table")

    @property
    def legal(self):
        """The actions allowed now, in a fixed order."""
        # Making a set costs a quick robot a tenth of its move, so one that nobody kept is reused.
        if references(<PyObject*>last_legal) > 1 or last_legal_kind is not self.no_actions:
            renew_legal(self.no_actions)
        last_legal.bits = self.data.legal & last_legal.vocabulary.everything
        return last_legal

    @property
    def seat(self):
        """The seat whose call or card this is."""
        return SEATS[self.data.seat & 3]

    @property
    def hand(self):
        """The cards that `seat` has left."""
        return self.no_cards.with_bits(self.data.hand)

    @property
    def dealer(self):
        return SEATS[self.data.dealer & 3]

    @property
    def trick(self):
        """The trick in progress."""
        return trick_at(&self.data.tricks, self.data.tricks.count >> 2, self.no_cards)

    @property
    def tricks(self):
        """The finished tricks."""
        cdef int number
        return tuple([
            trick_at(&self.data.tricks, number, self.no_cards)
            for number in range(self.data.tricks.count >> 2)
        ])

    @property
    def tricks_won(self):
        """The number of tricks that each seat has won, from North."""
        return tuple([self.data.tricks.won[seat] for seat in range(4)])

    @property
    def played(self):
        """Every card played so far, this trick's too."""
        return self.no_cards.with_bits(self.data.tricks.played)

    @property
    def trumps(self):
        """Every trump of the pack."""
        return self.no_cards.with_bits(self.data.tricks.trumps)

    def shown_out(self, seat):
        """Every card of the suits that `seat` has failed to follow."""
        return self.no_cards.with_bits(self.data.tricks.lacks[<int>Seat(seat).code & 3])

    def __eq__(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return memcmp(&self.data, &(<View>other).data, sizeof(view_t)) == 0

    def __hash__(self):
        return hash((<char*>&self.data)[:sizeof(view_t)])

    def __copy__(self):
        return self

    def __deepcopy__(self, memo):
        return self

    def __reduce__(self):
        raise TypeError("a view cannot be pickled: keep the parts you need")

    def __repr__(self):
        return f"<{type(self).__name__} {self.seat} holding {self.hand}, legal {self.legal}>"
