"""Where a board's cards come from: the seed, the seed through a filter, or a list."""

from struct import Struct

from trickwise.core.deal import Deal
from trickwise.core.errors import IllegalActionError, TrickwiseError, UsageError
from trickwise.core.python_games.shuffle import Shuffle
from trickwise.core.seats import SEATS

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from trickwise.core.bits cimport bit, cardset_t, count, holds
from trickwise.core.dealing cimport Dealer, deal_t, pack_order, unpack_order
from trickwise.core.rulebook cimport Rulebook, state_t

MAX_TRIES = 1_000_000
NO_CHOSEN_DEALS = "{} is written in Python, so its deals can be neither listed nor filtered"

# Four hands, the dealer, and the conditions or -1 to draw them.
PACKED = Struct("<4Qbb")


def pack_deal(Rulebook rulebook not None, deal, conditions=None):
    """A checked deal as PACKED bytes. `deal` is a `Deal`, or anything that makes one."""
    cdef deal_t checked
    if rulebook.in_python:
        raise UsageError(NO_CHOSEN_DEALS.format(rulebook.game))
    deal = Deal(deal)
    if type(deal.hands[0]) is not type(rulebook.no_cards):
        raise UsageError("this deal is from another game's pack")
    masks = [hand.mask for hand in deal.hands]
    packed = PACKED.pack(*masks, deal.dealer.code, -1 if conditions is None else conditions & 3)
    read_deal(rulebook, packed, 0, &checked)
    return packed


cdef int read_deal(Rulebook rulebook, bytes packed, Py_ssize_t at, deal_t* deal) except -1:
    cdef cardset_t dealt = 0
    cdef int seat
    *hands, dealer, conditions = PACKED.unpack_from(packed, at * PACKED.size)
    for seat in range(4):
        deal.hands[seat] = hands[seat]
        if 4 * count(deal.hands[seat]) == count(rulebook.pack):
            dealt |= deal.hands[seat]
    if dealt != rulebook.pack:
        raise UsageError("this deal is not the pack that the rules call for: check the jokers")
    deal.dealer = dealer & 3
    if conditions >= 0:
        deal.conditions = conditions & 3
    return 0


cdef int read_shuffle(Rulebook rulebook, given, deal_t* deal) except -1:
    cdef uint8_t order[64]
    cdef cardset_t rest = rulebook.pack
    cdef int code, at = 0
    shuffle = Shuffle(given)
    if shuffle.dealer.code >= rulebook.seats:
        raise UsageError(f"this table has no seat {shuffle.dealer}, so that cannot deal")
    for card in shuffle.cards:
        code = rulebook.no_cards.vocabulary.kind(card).code & 63
        if not holds(rest, code):
            raise UsageError(f"{card} is in the deal twice, or is not in this pack")
        order[at], at, rest = code, at + 1, rest ^ bit(code)
    if rest:
        raise UsageError(f"the deal lacks {' '.join(rulebook.no_cards.with_bits(rest))}")
    pack_order(deal, rulebook.pack, order)
    deal.dealer, deal.conditions = shuffle.dealer.code & 3, 0
    return 0


cdef object deal_of(Rulebook rulebook, const deal_t* deal):
    cdef uint8_t order[64]
    if rulebook.in_python:
        unpack_order(deal, rulebook.pack, order)
        codes = [order[at] for at in range(count(rulebook.pack))]
        cards = [rulebook.no_cards.vocabulary.member(code) for code in codes]
        return Shuffle(cards, SEATS[deal.dealer & 3])
    hands = tuple([rulebook.no_cards.with_bits(deal.hands[seat]) for seat in range(4)])
    return Deal._unchecked(hands, SEATS[deal.dealer & 3])


@cython.final
cdef class Boards:
    """A source of deals: `given` holds packed deals from board `first_given`; `keep` is a filter.

    Both apply only to a board's first hand. `opening` gives a deal's assigned calls.
    """

    def __cinit__(
        self, Rulebook rulebook not None, str seed not None="",
        bytes given not None=b"", uint32_t first_given=1, keep=None, opening=None,
    ):
        self.rulebook = rulebook
        if rulebook.in_python and (given or keep is not None):
            raise UsageError(NO_CHOSEN_DEALS.format(rulebook.game))
        self.dealer = Dealer(seed, rulebook.pack, rulebook.in_python)
        self.given = given or None
        self.first_given = first_given
        self.seed, self.keep, self.opening = seed, keep, opening

    cdef int deal(self, uint32_t board, uint32_t hand_no, deal_t* deal) except -1 nogil:
        if self.rulebook.in_python:
            self.dealer.shuffle(board, hand_no, deal)
        else:
            self.dealer.deal(board, hand_no, 0, deal)
        self.rulebook.draw_conditions(deal, board)
        if hand_no == 1 and (self.given is not None or self.keep is not None):
            with gil:
                self.choose_deal(board, deal)
        return 0

    cdef int choose_deal(self, uint32_t board, deal_t* deal) except -1:
        cdef Py_ssize_t at = <Py_ssize_t>board - self.first_given
        cdef uint32_t attempt
        if self.given is not None:
            if not 0 <= at < len(self.given) // PACKED.size:
                raise UsageError(f"no deal was given for board {board}")
            return read_deal(self.rulebook, self.given, at, deal)
        for attempt in range(1, MAX_TRIES + 1):
            if self.keep(deal_of(self.rulebook, deal)):
                return 0
            self.dealer.deal(board, 1, attempt, deal)
            self.rulebook.draw_conditions(deal, board)
        raise TrickwiseError(f"the filter kept none of {MAX_TRIES:,} deals for board {board}")

    def tries_for(self, uint32_t board, cardset_t low, cardset_t high):
        """How many deals a filter saw for a board, given the `holders` of the one that it kept."""
        cdef deal_t deal
        cdef uint32_t attempt
        for attempt in range(MAX_TRIES):
            self.dealer.deal(board, 1, attempt, &deal)
            if deal.hands[1] | deal.hands[3] == low and deal.hands[2] | deal.hands[3] == high:
                break
        return attempt + 1

    cdef int start_hand(self, state_t* state, const deal_t* deal) except -1 nogil:
        self.rulebook.start_hand(state, deal)
        return 0 if self.opening is None else assign(self, state, deal)


# Separate from `start_hand`, which would otherwise take the GIL for every hand.
cdef int assign(Boards boards, state_t* state, const deal_t* deal) except -1 with gil:
    cdef int code
    for action in boards.opening(deal_of(boards.rulebook, deal)):
        code = action.code & 63
        if not holds(state.view.legal, code):
            raise IllegalActionError(f"{action} cannot be assigned here")
        boards.rulebook.apply(state, code)
        state.view.is_assigned = True
    return 0
