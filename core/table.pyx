"""A table that Python steps through one action at a time."""

from trickwise.core.boards import pack_deal
from trickwise.core.errors import IllegalActionError, UsageError
from trickwise.core.seats import SEATS, Seat

cimport cython
from cpython.object cimport Py_TPFLAGS_HEAPTYPE
from libc.stdint cimport int8_t, uint32_t
from libc.string cimport memset

from trickwise.core.bits cimport holds
from trickwise.core.boards cimport Boards, deal_of, read_deal, read_shuffle
from trickwise.core.randomness cimport Random
from trickwise.core.dealing cimport deal_t, streams_t
from trickwise.core.rulebook cimport MAX_DETAILS, Rulebook, state_t
from trickwise.core.sets cimport ActionSet
from trickwise.core.view cimport OVER, PLAY, View, view_t


cdef class HandInPlay:
    """Whose turn it is, what is legal, and what each seat sees, at a table or in a search."""

    def __cinit__(self):
        if type(self) is HandInPlay or type(self).__flags__ & Py_TPFLAGS_HEAPTYPE:
            raise TypeError("only a compiled subclass can hold a hand in play")

    cdef take(self, int action):
        raise NotImplementedError

    cdef View turns_view(self, int viewer):
        raise NotImplementedError

    @property
    def deal(self):
        """The cards as they were dealt."""
        return deal_of(self.rulebook, &self.state.deal)

    @property
    def hands(self):
        """What each seat holds now, from North."""
        cdef int at, seats = self.rulebook.seats
        no_cards = self.rulebook.no_cards
        return tuple([no_cards.with_bits(self.state.hands[at]) for at in range(seats)])

    @property
    def is_over(self):
        """Whether this hand has ended."""
        return self.state.view.phase == OVER

    @property
    def to_act(self):
        """The seat that decides next, or None. In bridge, declarer decides for dummy."""
        return None if self.is_over else SEATS[self.state.actor]

    @property
    def legal(self):
        """The actions allowed now, in a fixed order."""
        return self.rulebook.no_actions(self.state.view.phase or PLAY).with_bits(
            self.state.view.legal
        )

    @property
    def scores(self):
        """This hand's score for each seat from North, or None until it ends."""
        if not self.is_over or self.state.is_unplayed:
            return None
        return tuple([self.state.scores[seat] for seat in range(self.rulebook.seats)])

    def apply(self, action):
        """Take an action, given as a member of `legal` or as its text."""
        cdef ActionSet kind
        if self.state.view.phase == OVER:
            raise IllegalActionError("the hand is over")
        kind = self.rulebook.no_actions(self.state.view.phase)
        member = action if type(action) is kind.vocabulary.kind else kind.vocabulary.kind(action)
        cdef int code = kind.vocabulary.code_of(member)
        if code < 0 or not holds(self.state.view.legal, code):
            seat, legal = SEATS[self.state.view.seat], ", ".join(self.legal)
            raise IllegalActionError(f"{seat} may not choose {member}; legal: {legal}")
        self.take(code)

    def view(self, seat=None):
        """What `seat` knows: by default, the seat to act."""
        cdef int viewer = self.state.actor if seat is None else Seat(seat).code & 3
        if viewer >= self.rulebook.seats:
            raise UsageError(f"this table has no seat {SEATS[viewer]}")
        cdef View view = self.turns_view(viewer)
        if viewer != self.state.actor or self.state.view.phase == OVER:
            view.data.legal, view.legal = 0, view.no_actions
            self.rulebook.show(&self.state, viewer, &view.data)
        return view


@cython.final
cdef class TableState(HandInPlay):
    """Deals from a seed, keeps each seat's random numbers, and notes every move."""

    cdef readonly View first_view
    cdef readonly tuple dealt  # The hands at the first move.
    cdef readonly uint32_t board
    cdef readonly int assigned  # How many of `moves` were no player's choice.
    cdef public tuple convention_cards
    cdef Boards boards
    cdef list randoms, taken

    def __cinit__(self, Rulebook rulebook not None, str seed not None="", TableState twin=None):
        self.rulebook = rulebook
        if twin is None:
            self.boards = Boards(rulebook, seed)
            self.start_board(1)
            return
        self.rulebook, self.boards, self.state = twin.rulebook, twin.boards, twin.state
        self.first_view, self.board, self.assigned = twin.first_view, twin.board, twin.assigned
        self.convention_cards, self.taken = twin.convention_cards, list(twin.taken)
        self.randoms, self.dealt = twin.copy_randoms(), twin.dealt

    def copy(self):
        """The same table, robots' random numbers included."""
        return TableState(self.rulebook, "", self)

    def __deepcopy__(self, memo):
        return self.copy()

    def __reduce__(self):
        """As the deal and the actions, since the state itself could not be checked on loading."""
        start = self.deal, self.conditions, self.board, *self.standing
        actions = [action for _, _, action in self.taken]
        randoms = [(<Random>random).rng.state for random in self.randoms]
        state = self.boards.keep, start, actions, self.assigned, randoms, self.convention_cards
        return TableState, (self.rulebook, self.boards.seed), state

    def __setstate__(self, state):
        keep, start, actions, assigned, randoms, self.convention_cards = state
        self.reseed(self.boards.seed, keep)
        self.resume(*start)
        self.assign(actions[:assigned])
        for action in actions[assigned:]:
            self.apply(action)
        self.randoms = [Random(randoms[at]) for at in range(8)]

    def take_randoms(self, TableState other not None, seat):
        """Copy the state of one seat's random generators from another table."""
        cdef int at = 2 * Seat(seat).code
        self.randoms[at:at + 2] = other.copy_randoms()[at:at + 2]

    cdef list copy_randoms(self):
        return [Random((<Random>random).rng.state) for random in self.randoms]

    def reseed(self, str seed not None, keep=None):
        """Draw from another seed, and through the filter `keep`, from the next hand on."""
        self.boards = Boards(self.rulebook, seed, keep=keep)

    def start_board(self, uint32_t board, uint32_t hand_no=1):
        """Deal what a tournament with this seed deals. Later hands keep the running score."""
        cdef deal_t deal
        self.boards.deal(board, hand_no, &deal)
        self.make_ready(hand_no)
        self.begin(&deal, board)

    def start(self, deal, conditions=0, uint32_t hand_no=1, uint32_t board=0):
        """Start on a given deal. `conditions` is bridge's vulnerability, or None to draw it.

        `board` only chooses the random numbers.
        """
        cdef deal_t given = self.given(deal, conditions, board)
        self.make_ready(hand_no)
        self.begin(&given, board)

    def resume(self, deal, conditions, uint32_t board, hand_no, totals, carried):
        """Start on a given deal, restoring the game's state from a saved `standing`."""
        cdef deal_t given = self.given(deal, conditions, board)
        cdef view_t view
        if not 1 <= hand_no <= self.rulebook.max_hands:
            raise UsageError(f"under these rules a table has no hand {hand_no}")
        memset(&view, 0, sizeof(view))
        if hand_no > 1:
            view.hand_no = hand_no - 1
            view.totals = [*totals, 0, 0][:4]
            self.rulebook.carry_in(&view, given.dealer, tuple(carried))
        self.state.view = view
        self.begin(&given, board)

    cdef deal_t given(self, deal, conditions, uint32_t board) except *:
        cdef deal_t given
        if self.rulebook.in_python:
            read_shuffle(self.rulebook, deal, &given)
            return given
        self.boards.dealer.deal(board, 1, 0, &given)
        self.rulebook.draw_conditions(&given, board)
        read_deal(self.rulebook, pack_deal(self.rulebook, deal, conditions), 0, &given)
        return given

    cdef make_ready(self, uint32_t hand_no):
        if hand_no == 1:
            memset(&self.state, 0, sizeof(state_t))
        elif not self.plays_on or hand_no != <uint32_t>self.state.view.hand_no + 1:
            raise UsageError(f"hand {hand_no} is not due at this table")

    cdef begin(self, const deal_t* deal, uint32_t board):
        cdef streams_t streams
        self.boards.dealer.streams(board, self.state.view.hand_no + 1, &streams)
        self.randoms = [Random(streams.rng[at >> 1][at & 1].state) for at in range(8)]
        self.rulebook.start_hand(&self.state, deal)
        self.state.deal.dealer = self.state.view.dealer
        self.board, self.assigned, self.taken = board, 0, []
        self.first_view, self.dealt = self.view(), self.hands

    cdef take(self, int action):
        member = self.rulebook.no_actions(self.state.view.phase).vocabulary.member(action)
        move = SEATS[self.state.view.seat], self.state.view.phase, member
        self.rulebook.apply(&self.state, action)
        self.taken.append(move)

    cdef View turns_view(self, int viewer):
        random = self.randoms[2 * viewer + (self.state.view.phase == PLAY)]
        cdef View view = self.rulebook.view_of(&self.state.view, random)
        view.convention_cards = self.convention_cards
        return view

    @property
    def rulebook(self):
        return self.rulebook

    @property
    def standing(self):
        """This hand's number, each seat's score before it, and what else was carried in."""
        cdef const view_t* view = &self.first_view.data
        totals = tuple([view.totals[seat] for seat in range(self.rulebook.seats)])
        return view.hand_no, totals, self.rulebook.carried(view)

    @property
    def conditions(self):
        return self.state.deal.conditions

    @property
    def hand_no(self):
        return self.state.view.hand_no

    @property
    def moves(self):
        """This hand's actions, secret ones too, as (seat, phase, action)."""
        return tuple(self.taken)

    @property
    def detail_codes(self):
        """The values of `Game.details` so far. A negative one is not known."""
        cdef int8_t details[MAX_DETAILS]
        memset(details, -1, sizeof(details))
        self.rulebook.describe(&self.state, details)
        return tuple([details[i] for i in range(MAX_DETAILS)])

    @property
    def plays_on(self):
        """Whether this hand has ended and the game goes on to another."""
        return self.is_over and self.rulebook.plays_on(&self.state)

    @property
    def phase(self):
        """The key of `Game.phases` for the next action."""
        return self.state.view.phase

    @property
    def totals(self):
        """Each seat's score over the finished hands."""
        return tuple([self.state.view.totals[seat] for seat in range(self.rulebook.seats)])

    def assign(self, actions):
        """Take the hand's first actions on the players' behalf."""
        for action in actions:
            self.apply(action)
        self.assigned = len(self.taken)
        self.state.view.is_assigned = self.assigned > 0
