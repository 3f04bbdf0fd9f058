"""The robot that bids the Yellow Card, and explains it."""

from functools import lru_cache
from pathlib import Path

from trickwise.core.cards import Suit
from trickwise.core.conventions import ConventionCard
from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.seats import SEATS, Seat
from trickwise.robots.bridge.meaning import MOST_CARDS, MOST_HCP, Meaning
from trickwise.robots.bridge.sayc.auctions import book_of
from trickwise.robots.bridge.sayc.sources import checked_source
from trickwise.robots.bridge.systems import SAYC_CARD, describe_openings
from trickwise.robots.loading.instances import parameters_of
from trickwise.robots.loading.table_files import TableFiles, read_table_files

from libc.stdint cimport uint8_t

from trickwise.core.bits cimport holds
from trickwise.core.bridge.auction cimport FIRST_BID, bridge_of, bridge_t
from trickwise.core.notes cimport note_text
from trickwise.core.randomness cimport rng_t
from trickwise.core.view cimport View, view_t
from trickwise.robots.bridge.robot cimport BridgeRobot, replay
from trickwise.robots.bridge.sayc.auctions cimport (
    BUILT_IN_BOOK, TOO_MANY_ROWS, Book, next_call, read_last_call
)
from trickwise.robots.bridge.sayc.matcher cimport MAX_OPTIONS
from trickwise.robots.bridge.sayc.measures cimport (
    HCP, LENGTH, MEASURES, either, measure, ranges_t
)
from trickwise.robots.bridge.sayc.position cimport in_game_force, position_t, reading_t
from trickwise.robots.bridge.sayc.simulation cimport simulate
from trickwise.robots.bridge.sayc.system cimport FORCING


cdef enum:
    TOP_LEVEL = 6
    FEWEST_WORLDS = 32  # At level 1. Each further level has four times as many.


cdef meaning_of(str text, const ranges_t* shown, int suits, bint is_forcing):
    lengths = {}
    for suit in Suit:
        span = shown.low[LENGTH + suit.code], min(shown.high[LENGTH + suit.code], MOST_CARDS)
        if holds(suits, suit.code) and span != (0, MOST_CARDS):
            lengths[suit] = span
    return Meaning(text, (shown.low[HCP], min(shown.high[HCP], MOST_HCP)), lengths, is_forcing)


@lru_cache(maxsize=32)
def _card_of(str folder, tuple files, tuple numbers):
    name, text = checked_source(folder, files, {name: value for name, _, value in numbers})
    if text == BUILT_IN_BOOK.text and name is None:
        return SAYC_CARD
    cdef SAYC bidder = SAYC()
    bidder.book = book_of(text)
    return ConventionCard(name or "SAYC variant", (), describe_openings(bidder), tables=text)


def _card_for_tables(tables, numbers):
    if tables is None:
        if numbers:
            raise UsageError(unknown("parameter", next(iter(numbers)), ["level", "tables"]))
        return SAYC_CARD
    if not isinstance(tables, TableFiles):
        tables = read_table_files(Path(tables).expanduser())
    # The cache key includes each type, since True and 1.0 would otherwise match a cached 1.
    typed = tuple([(name, type(value), value) for name, value in numbers.items()])
    return _card_of(str(tables), tables.texts, typed)


def _as_played_by(robot_class, card):
    """A subclass with calls of its own cannot promise to make the tables' calls."""
    has_own_calls = robot_class.bid is not SAYC.bid or hasattr(robot_class, "bid_batch")
    if not has_own_calls and robot_class.__init__ is SAYC.__init__:
        return card
    return ConventionCard(card.system, card.accepts, f"{card.notes}, with changes of its own")


class _Card:
    """The convention card of `SAYC`, which follows each robot's tables."""

    def __get__(self, robot, owner):
        return _as_played_by(owner, SAYC_CARD if robot is None else (<SAYC?>robot).card)


cdef class SAYC(BridgeRobot):
    """The Standard American Yellow Card: five-card majors, strong notrumps, weak twos."""

    cdef int worlds
    cdef Book book
    cdef object card
    convention_card = _Card()

    def __cinit__(self):
        self.book, self.card = BUILT_IN_BOOK, SAYC_CARD

    def __init__(self, level=0, tables=None, **numbers):
        if type(level) is not int or not 0 <= level <= TOP_LEVEL:
            raise ValueError(f"level must be from 0 to {TOP_LEVEL}, not {brief(level)}")
        self.worlds = FEWEST_WORLDS << 2 * (level - 1) if level else 0
        card = _card_for_tables(tables, numbers)
        if self.card.tables:
            raise TypeError("a robot keeps its tables: make another")  # A thread may be using them.
        self.book, self.card = book_of(card.tables) if card.tables else BUILT_IN_BOOK, card

    @classmethod
    def _card_for(cls, arguments):
        """The convention card of an instance that is given these arguments."""
        owner = [base for base in cls.__mro__ if "convention_card" in vars(base)][0]
        if owner is not SAYC or not (cls.__init__ is SAYC.__init__ or "tables" in arguments):
            return cls.convention_card
        named = {"level", "tables", *(parameters_of(cls) or ())}
        given = {name: value for name, value in arguments.items() if name not in named}
        return _as_played_by(cls, _card_for_tables(arguments.get("tables"), given))

    cdef int choose_call(self, const view_t* view, rng_t* rng) noexcept nogil:
        cdef uint8_t measures[MEASURES]
        measure(view.hand, measures)
        cdef int row, chosen
        cdef int call = next_call(&self.book.book, bridge_of(view), view.dealer, measures, &row)
        cdef const char* rule = b"no row applies"
        if call == TOO_MANY_ROWS:
            return call
        if row >= 0:
            rule = self.book.book.system.rows[row].rule
        if self.worlds:
            chosen = simulate(&self.book.book, view, self.bidders, call, self.worlds, rng)
            if chosen != call:
                call, rule = chosen, b"simulation"
        note_text(view, b"rule", rule)
        return call

    cdef tuple failure(self, int choice, View view):
        if choice != TOO_MANY_ROWS:
            return BridgeRobot.failure(self, choice, view)
        return "illegal", f"more than {MAX_OPTIONS - 1} of its rows apply to an auction"

    def explain(self, auction):
        """What the auction's last call means at any vulnerability, or None if it has no meaning."""
        cdef bridge_t bridge
        cdef position_t position
        cdef reading_t reading, whole
        cdef bint is_forcing = True
        replay(auction, &bridge)
        if not bridge.length:
            return None
        whole.row = -1
        for bridge.vulnerable in range(4):
            read_last_call(&self.book.book, &bridge, &position, &reading)
            if reading.row < 0 or (whole.row >= 0 and reading.is_heard > whole.is_heard):
                continue
            if whole.row < 0 or reading.is_heard < whole.is_heard:
                whole, is_forcing = reading, True
            whole.shown = either(&whole.shown, &reading.shown)
            whole.suits |= reading.suits
            is_forcing &= reading.tags & FORCING != 0 or (
                bridge.calls[bridge.length - 1] >= FIRST_BID
                and in_game_force(&position, position.bidder)
            )
        if whole.row < 0:
            return None
        text = self.book.system.texts[whole.row]
        return meaning_of(text, &whole.shown, whole.suits, is_forcing)

    def _shown(self, auction, dealer="N"):
        """What all of each seat's calls add up to, at any vulnerability."""
        cdef bridge_t bridge
        cdef position_t position
        cdef reading_t reading
        cdef ranges_t shown[4]
        cdef int at, first = Seat(dealer).code
        replay(auction, &bridge)
        if not bridge.length:
            return {seat: Meaning(seat.name.title()) for seat in SEATS}
        for bridge.vulnerable in range(4):
            read_last_call(&self.book.book, &bridge, &position, &reading)
            for at in range(4):
                if not bridge.vulnerable:
                    shown[at] = position.bidders[at].shown
                shown[at] = either(&shown[at], &position.bidders[at].shown)
        return {
            seat: meaning_of(seat.name.title(), &shown[(<int>seat.code - first) & 3], 15, False)
            for seat in SEATS
        }
