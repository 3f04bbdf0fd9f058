"""What Python robots of every game can read from a view. Each game adds its own part."""

from pkgutil import resolve_name

from trickwise.core.note_values import checked
from trickwise.core.seats import SEATS, Seat

from cpython.object cimport PyTypeObject
from cpython.type cimport PyType_Modified
from libc.string cimport memcmp

from trickwise.core.sets cimport ActionSet
from trickwise.core.tricks cimport trick_at


cdef extern from "structmember.h":
    """
    #define tw_legal_at(view) ((char*)&(view)->legal - (char*)(view))
    #define tw_rng_at(view) ((char*)&(view)->rng - (char*)(view))
    """
    ctypedef struct PyMemberDef:
        const char* name
        int type
        Py_ssize_t offset
        int flags
        const char* doc
    int T_OBJECT_EX, READONLY
    object PyDescr_NewMember(PyTypeObject* owner, PyMemberDef* member)
    Py_ssize_t legal_at "tw_legal_at"(View view)
    Py_ssize_t rng_at "tw_rng_at"(View view)

cdef ActionSet NOTHING = ActionSet()


cdef class View:
    """What one seat knows at one moment. It never changes, so a robot may keep it."""

    def __cinit__(self):
        self.legal = self.no_actions = self.no_cards = NOTHING

    def __init__(self):
        raise TypeError("views come from a table")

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

    def note(self, /, **values):
        """Keep some texts, numbers or bools with the move that follows."""
        self.noted = checked(values if self.noted is None else self.noted | values)

    def text(self):
        """All that this seat knows and may do, in plain words."""
        return resolve_name("trickwise.core.text.view_text:view_text")(self, self.data.phase)

    def to_dict(self):
        """The message that a program would get for this move."""
        return resolve_name("trickwise.robots.protocols.json_lines.messages:message_of")(self)

    def _repr_html_(self):
        return resolve_name("trickwise.analysis.report.notebook:of_view")(self)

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


# Nearly every move reads these two. Python reads a slot far faster than a property, and Cython
# has no syntax for one.
cdef View blank = View.__new__(View)
cdef PyMemberDef[2] SLOTS = [
    PyMemberDef(
        b"legal", T_OBJECT_EX, legal_at(blank), READONLY,
        b"The actions allowed now, in a fixed order.",
    ),
    PyMemberDef(b"rng", T_OBJECT_EX, rng_at(blank), READONLY, b"This seat's random numbers."),
]
for _at in range(2):
    (<dict>(<PyTypeObject*>View).tp_dict)[SLOTS[_at].name.decode()] = PyDescr_NewMember(
        <PyTypeObject*>View, &SLOTS[_at]
    )
PyType_Modified(View)
