"""A table that Python steps through one action at a time."""

from trickwise.core.deal import Deal
from trickwise.core.errors import IllegalActionError, UsageError
from trickwise.core.seats import SEATS, Seat

cimport cython
from libc.stdint cimport int8_t, uint32_t
from libc.string cimport memset

from trickwise.core.bits cimport holds
from trickwise.core.chance cimport Random
from trickwise.core.dealing cimport Dealer, deal_t, streams_t
from trickwise.core.rulebook cimport MAX_DETAILS, Rulebook, state_t
from trickwise.core.sets cimport ActionSet
from trickwise.core.view cimport OVER, PLAY, View


@cython.final
cdef class Table:
    """Whose turn it is, what is legal, and what each seat sees."""

    cdef readonly Rulebook rulebook
    cdef readonly View first_view
    cdef Dealer dealer
    cdef state_t state
    cdef list randoms, taken

    def __cinit__(self, Rulebook rulebook not None, str seed not None=""):
        self.rulebook = rulebook
        self.dealer = Dealer(seed, rulebook.pack)
        self.start_board(1)

    def start_board(self, uint32_t board, uint32_t hand_no=1):
        """Deal what a tournament with this seed deals. Later hands keep the running score."""
        cdef deal_t deal
        self.dealer.deal(board, hand_no, &deal)
        self.rulebook.draw_conditions(&deal, board)
        self.begin(&deal, board, hand_no)

    def start(self, deal, int conditions=0, uint32_t hand_no=1, uint32_t board=0):
        """Start on a given deal. In bridge, `conditions` is the vulnerability's code.

        `board` only chooses the robots' random numbers.
        """
        cdef deal_t given
        memset(&given, 0, sizeof(given))
        deal = Deal(deal.hands, deal.dealer)
        if type(deal.hands[0]) is not type(self.rulebook.no_cards):
            raise UsageError("this deal is from another game's pack")
        for seat in range(4):
            given.hands[seat] = (<ActionSet?>deal.hands[seat]).bits
        if given.hands[0] | given.hands[1] | given.hands[2] | given.hands[3] != self.rulebook.pack:
            raise UsageError("this deal and the rules differ about jokers")
        given.dealer = deal.dealer.code & 3
        given.conditions = conditions & 3
        self.begin(&given, board, hand_no)

    cdef begin(self, const deal_t* deal, uint32_t board, uint32_t hand_no):
        cdef streams_t streams
        if hand_no == 1:
            memset(&self.state, 0, sizeof(state_t))
        elif not self.plays_on or hand_no != <uint32_t>self.state.view.hand_no + 1:
            raise UsageError(f"hand {hand_no} is not due at this table")
        self.dealer.streams(board, hand_no, &streams)
        self.randoms = [
            [Random(streams.rng[seat][stream].state) for stream in range(2)] for seat in range(4)
        ]
        self.rulebook.start_hand(&self.state, deal)
        self.taken = []
        self.first_view = self.view()

    @property
    def deal(self):
        hands = [self.rulebook.no_cards.with_bits(self.state.deal.hands[seat]) for seat in range(4)]
        return Deal(hands, SEATS[self.state.view.dealer])

    @property
    def conditions(self):
        return self.state.deal.conditions

    @property
    def hand_no(self):
        return self.state.view.hand_no

    @property
    def moves(self):
        """This hand's actions, secret ones too, each after its seat and its phase."""
        return tuple(self.taken)

    @property
    def detail_codes(self):
        """The values of `Game.details` so far. A negative one is not known."""
        cdef int8_t details[MAX_DETAILS]
        memset(details, -1, sizeof(details))
        self.rulebook.describe(&self.state, details)
        return tuple([details[i] for i in range(MAX_DETAILS)])

    @property
    def is_over(self):
        """Whether this hand has ended."""
        return self.state.view.phase == OVER

    @property
    def plays_on(self):
        """Whether this hand has ended and the game goes on to another."""
        return self.is_over and self.rulebook.plays_on(&self.state)

    @property
    def phase(self):
        """The key of `Game.phases` for the next action."""
        return self.state.view.phase

    @property
    def to_act(self):
        """The seat whose robot decides next, or None."""
        return None if self.is_over else SEATS[self.state.actor]

    @property
    def legal(self):
        return self.rulebook.no_actions(self.state.view.phase or PLAY).with_bits(
            self.state.view.legal
        )

    @property
    def scores(self):
        """This hand's score for each seat, or None until it ends."""
        if not self.is_over or self.state.is_unplayed:
            return None
        return tuple([self.state.scores[seat] for seat in range(4)])

    @property
    def totals(self):
        """Each seat's score over the finished hands."""
        return tuple([self.state.view.totals[seat] for seat in range(4)])

    def apply(self, action):
        """Take an action, given as a member of `legal` or as its text."""
        cdef ActionSet legal = self.legal
        if self.is_over:
            raise IllegalActionError("the hand is over")
        member = legal.vocabulary.kind(action)
        cdef int code = legal.vocabulary.code_of(member)
        if code < 0 or not holds(self.state.view.legal, code):
            raise IllegalActionError(
                f"{SEATS[self.state.view.seat]} may not choose {member}; legal: {', '.join(legal)}"
            )
        self.taken.append((SEATS[self.state.view.seat], self.state.view.phase, member))
        self.rulebook.apply(&self.state, code)

    def view(self, seat=None):
        """What `seat` knows: by default, the seat to act."""
        cdef int viewer = self.state.actor if seat is None else Seat(seat).code & 3
        cdef int phase = self.state.view.phase
        cdef View view = self.rulebook.view_of(
            &self.state.view, self.randoms[viewer][phase == PLAY]
        )
        if viewer != self.state.actor or phase == OVER:
            view.data.legal = 0
            self.rulebook.show(&self.state, viewer, &view.data)
        return view
