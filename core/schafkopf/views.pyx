"""What a Python Schafkopf robot sees."""

from trickwise.core.schafkopf.cards import GermanCard, SchafkopfCall
from trickwise.core.seats import SEATS

cimport cython

from trickwise.core.bits cimport count, first, holds
from trickwise.core.schafkopf.contracts cimport (
    PASS, RAMSCH, is_declaring, known_allies, ranking_of, schafkopf_of, schafkopf_t, suspects_for
)
from trickwise.core.schafkopf.hand cimport GERMAN_PACK
from trickwise.core.view cimport View


cdef dict CALLS = SchafkopfCall._members
cdef dict CARDS = GermanCard._members


cdef tuple seats_in(int seats):
    return tuple([SEATS[seat] for seat in range(4) if holds(seats, seat)])


cdef class SchafkopfView(View):
    """What is known from the start of the bidding."""

    @property
    def auction(self):
        """The calls so far, from forehand's. Only the winner's suit is told, at the end."""
        cdef const schafkopf_t* game = schafkopf_of(&self.data)
        return tuple([CALLS[game.calls[i]] for i in range(game.length)])

    @property
    def contract(self):
        """The game being played, or the highest named so far. None before any."""
        cdef int contract = schafkopf_of(&self.data).contract
        return None if contract == PASS else CALLS[contract]

    @property
    def declarer(self):
        """Who named `contract`. None before any, and in a Ramsch."""
        cdef const schafkopf_t* game = schafkopf_of(&self.data)
        return None if game.contract in (PASS, RAMSCH) else SEATS[game.declarer & 3]


@cython.final
cdef class SchafkopfBidView(SchafkopfView):
    """A view during the bidding."""


@cython.final
cdef class SchafkopfPlayView(SchafkopfView):
    """A view during the play."""

    @property
    def called_ace(self):
        """The ace that was called, or None unless the game is a Sauspiel."""
        cdef const schafkopf_t* game = schafkopf_of(&self.data)
        return CARDS[first(game.called_ace)] if game.called_ace else None

    @property
    def is_declaring(self):
        """Whether this seat is declarer or declarer's partner."""
        return is_declaring(&self.data)

    @property
    def allies(self):
        """The other seats known to be on this seat's side."""
        return seats_in(known_allies(&self.data))

    @property
    def partner(self):
        """In a Sauspiel, this seat's partner once it can be known. Otherwise None."""
        allies = self.allies
        return allies[0] if len(allies) == 1 else None

    @property
    def suspects(self):
        """The seats that, for all this seat knows, may have been dealt the called ace."""
        return seats_in(suspects_for(&self.data))

    @property
    def points_won(self):
        """The card points in each seat's tricks, from North."""
        return tuple([schafkopf_of(&self.data).points[seat] for seat in range(4)])

    @property
    def trick_points(self):
        """The card points in the trick in progress."""
        return schafkopf_of(&self.data).trick_points

    @property
    def unseen(self):
        """The cards that the other seats hold."""
        return self.no_cards.with_bits(GERMAN_PACK & ~(self.data.tricks.played | self.data.hand))

    def strength(self, card):
        """A key that sorts cards by their power in this game, trumps highest."""
        cdef int code = GermanCard(card).code & 63
        return 32 - count(ranking_of(schafkopf_of(&self.data).contract).beaten_by[code])
