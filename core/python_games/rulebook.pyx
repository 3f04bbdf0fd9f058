"""Makes a game in Python the same small state machine that the compiled games are.

A generator cannot be copied, so a state holds only the deal and the events. The table that has
reached it is kept aside. A copy that finds that table gone, or moved on, replays the hand.
"""

from operator import index

from trickwise.core.errors import GameError, UsageError, brief
from trickwise.core.python_games.mistakes import failed_hand
from trickwise.core.python_games.outline import MAX_SCORE
from trickwise.core.python_games.views import GameView

cimport cython
from cpython.object cimport PyObject
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport int8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from trickwise.core.boards cimport deal_of
from trickwise.core.dealing cimport deal_t
from trickwise.core.python_games.events cimport (
    DECLARE, DECLARES, MAX_EVENTS, PASS, code_of, events_of, kind_of, link_of, link_t,
    seen_of, seen_t,
)
from trickwise.core.python_games.places cimport Kit
from trickwise.core.python_games.table cimport CardTable
from trickwise.core.rulebook cimport MAX_OPENING, MAX_TABLES, Rulebook, players_t, state_t
from trickwise.core.tricks cimport MAX_PLAYS, MAX_TRICKS
from trickwise.core.view cimport BID, GAME_WORDS, OVER, PLAY, is_legal, view_t


cdef extern from "Python.h":
    int PyThreadState_SetAsyncExc(unsigned long thread, PyObject* kind)

cdef enum:
    SLOTS = 4200  # Enough for the largest batch.

assert sizeof(seen_t) <= 8 * GAME_WORDS and sizeof(link_t) <= 32 and 2 * MAX_EVENTS == MAX_OPENING
assert MAX_PLAYS + MAX_TRICKS + 1 >= 64  # See `strengths_of`.

PHASES = {BID: "bid", PASS: "pass_card", DECLARE: "declare", PLAY: "play"}

cdef uint64_t stamps = 0, running = 0
cdef unsigned long running_thread = 0


def running_rules():
    """A number that differs each time that any rules are run, or 0 if none are running."""
    return running


def interrupt_rules(kind):
    """Raise an exception within the rules that are running."""
    if running and issubclass(kind, Exception):
        PyThreadState_SetAsyncExc(running_thread, <PyObject*>kind)


cdef inline void note_running() noexcept:
    global stamps, running, running_thread
    stamps += 1
    running, running_thread = stamps, PyThread_get_thread_ident()


@cython.final
cdef class PythonRulebook(Rulebook):
    def __cinit__(self, rules):
        self.game = name = rules._name
        layout = name.layout(rules)
        self.kit = Kit(name.outline, layout, name.game.call)
        self.in_python, self.seats, self.pack = True, self.kit.seat_count, self.kit.cards
        self.width = len(name.outline.pack)
        self.max_hands, self.forfeit = layout.hand_limit, layout.forfeit
        self.no_cards, self.tables = self.kit.no_cards, [None] * SLOTS
        calling, choosing = (GameView, self.kit.no_calls), (GameView, self.no_cards)
        self.phases = {BID: calling, DECLARE: calling, PASS: choosing, PLAY: choosing}
        seatings = layout.seatings[:MAX_TABLES]
        for table, sides in enumerate(seatings):
            for seat, side in enumerate(sides[:4]):
                self.weights[4 * table + seat] = (1 - 2 * side) * 6 // sides.count(side)

    cdef void draw_conditions(self, deal_t* deal, uint32_t board) noexcept nogil:
        deal.dealer, deal.conditions = deal.dealer % self.seats, 0

    cdef int start_hand(self, state_t* state, const deal_t* deal) except -1 with gil:
        cdef deal_t dealt = deal[0]
        if state.view.hand_no:
            dealt.dealer = (state.view.dealer + 1) % self.seats
        return self.keep(self.begin(&dealt, state.view.hand_no + 1, state.view.totals), state)

    cdef int apply(self, state_t* state, int action) except -1 with gil:
        cdef CardTable table = self.table_of(state)
        self.advance(table, action)
        return self.keep(table, state)

    cdef int play_out(self, state_t* state, players_t* players) except -1 with gil:
        cdef int seat, card
        while state.view.phase == PLAY:
            seat = players.deciding[0] = state.actor
            players.moves[seat] += 1
            card = players.choose_card[seat](players.robot[seat], &state.view, &players.rng[seat])
            if not is_legal(&state.view, card | players.raised[0]):
                players.choice = card | players.raised[0]
                return False
            players.deciding[0] = -1
            table = self.table_of(state)
            self.advance(table, card)
            self.keep(table, state)
        return True

    cdef int show(self, const state_t* state, int seat, view_t* view) except -1 with gil:
        cdef CardTable table = self.table_of(state)
        table.stamp = link_of(state).stamp
        self.tables[link_of(state).slot % SLOTS] = table
        table.show_to(seat, view)
        return 0

    cdef bint plays_on(self, const state_t* state) noexcept nogil:
        return link_of(state).plays_on

    cdef tuple actions_of(self, const state_t* state):
        cdef const uint16_t* events = events_of(state)
        cdef int at
        return tuple([
            self.no_actions(kind_of(events[at]) + 1).vocabulary.member(code_of(events[at]))
            for at in range(state.opening_length // 2)
            if kind_of(events[at]) <= DECLARES
        ])

    cdef int moves_made(self, const state_t* state) noexcept nogil:
        cdef int at, moves = 0
        for at in range(state.opening_length // 2):
            moves += kind_of(events_of(state)[at]) <= DECLARES
        return moves

    cdef carry_in(self, view_t* view, int dealer, tuple carried):
        view.dealer = (dealer + self.seats - 1) % self.seats

    cdef void describe(self, const state_t* state, int8_t* details) noexcept nogil:
        details[0] = seen_of(&state.view).trump_suit

    cdef double margin(self, const int* totals) noexcept nogil:
        # The weights are whole sixths, so that equal play cancels exactly.
        cdef double lead = 0, tables = 0
        cdef int table, seat
        for table in range(MAX_TABLES):
            tables += self.weights[4 * table] != 0
            for seat in range(self.seats if self.weights[4 * table] else 0):
                lead += self.weights[4 * table + seat] * totals[4 * table + seat]
        return lead / (6 * tables)

    cdef CardTable begin(self, const deal_t* deal, int hand_no, const int* totals):
        global running
        cdef CardTable table = CardTable.__new__(CardTable, self.kit)
        if self.instance is None:
            self.instance = self.game.instance(self.rules)
        note_running()
        try:
            table.start(self.instance, deal, hand_no, totals)
            if table.state.view.phase == OVER:
                self.close_hand(table)
        except (Exception, SystemExit) as error:
            raise self.mistake(table, error, -1) from None
        finally:
            running = 0
        return table

    cdef int advance(self, CardTable table, int action) except -1:
        global running
        cdef int length = table.state.opening_length, phase = table.state.view.phase
        note_running()
        try:
            table.take(action)
            if table.state.view.phase == OVER:
                self.close_hand(table)
        except (Exception, SystemExit) as error:
            table.state.opening_length, table.state.view.phase = length, phase
            raise self.mistake(table, error, action) from None
        finally:
            running = 0
        return 0

    cdef int close_hand(self, CardTable table) except -1:
        cdef state_t* state = &table.state
        cdef int seat
        cdef list scores = None
        try:
            if not isinstance(table.result, dict):
                scores = [index(score) for score in table.result]
        except TypeError:
            pass
        if scores is None or len(scores) != self.seats or max(map(abs, scores)) > MAX_SCORE:
            raise UsageError(
                f"play_hand must return a list of {self.seats} whole numbers, each within "
                f"{MAX_SCORE:,} of 0, not {brief(table.result)}"
            )
        totals = tuple([state.view.totals[seat] + scores[seat] for seat in range(self.seats)])
        plays_on = state.view.hand_no < self.max_hands and not self.instance.is_over(totals)
        if not plays_on and max(totals) - min(totals) > self.forfeit:
            raise UsageError(
                f"a game ended at {list(totals)}, so a fault could pay: raise the game's `forfeit`"
            )
        for seat in range(self.seats):
            state.scores[seat], state.view.totals[seat] = scores[seat], totals[seat]
        link_of(state).plays_on, table.frame = plays_on, None
        return 0

    cdef int keep(self, CardTable table, state_t* state) except -1:
        global stamps
        cdef link_t* link = link_of(&table.state)
        link.slot, link.search = link_of(state).slot % SLOTS, link_of(state).search
        if not link.slot:
            self.next_slot = link.slot = self.next_slot % (SLOTS - 1) + 1
        stamps += 1
        link.stamp = table.stamp = stamps
        cdef size_t before_events = <char*>state.opening - <char*>state
        memcpy(state, &table.state, before_events + table.state.opening_length)
        self.tables[link.slot] = table
        return 0

    cdef CardTable table_of(self, const state_t* state):
        """The table that stands at a state. Nobody else can have it until it is kept again."""
        cdef unsigned int slot = link_of(state).slot % SLOTS
        cdef CardTable table = self.tables[slot]
        cdef int at, totals[4]
        cdef uint16_t event
        if table is not None and table.stamp == link_of(state).stamp:
            self.tables[slot] = None
            return table
        for at in range(4):
            totals[at] = state.view.totals[at] - state.scores[at]
        table = self.begin(&state.deal, state.view.hand_no, totals)
        for at in range(state.opening_length // 2):
            event = events_of(state)[at]
            if kind_of(event) <= DECLARES and is_legal(&table.state.view, code_of(event)):
                self.advance(table, code_of(event))
        if (
            table.state.opening_length != state.opening_length
            or memcmp(table.state.opening, state.opening, state.opening_length)
            or table.state.view.legal != state.view.legal
        ):
            cause = "the same deal and actions led elsewhere a second time. Rules may not draw "
            raise self.mistake(table, UsageError(f"{cause}random numbers, or keep state"), -1)
        return table

    cdef object mistake(self, CardTable table, error, int action):
        """The error to raise for a mistake in the rules, on this action or else on none."""
        global running
        cdef const state_t* state = &table.state
        running = 0
        if isinstance(error, GameError):
            return error
        actions = list(self.actions_of(state))
        if action >= 0:
            actions.append(self.no_actions(state.view.phase).vocabulary.member(action))
        script, frame = table.script, table.frame
        while getattr(getattr(script, "gi_yieldfrom", None), "gi_frame", None):
            script = script.gi_yieldfrom
            frame = script.gi_frame
        return failed_hand(
            self.game, error, frame, rules=self.rules, deal=deal_of(self, &state.deal),
            actions=tuple(actions), hand_no=state.view.hand_no,
            totals=tuple([state.view.totals[at] - state.scores[at] for at in range(self.seats)]),
        )
