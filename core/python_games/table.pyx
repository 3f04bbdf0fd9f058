"""The table that a game's rules are given. It runs each step that they yield, and resumes them."""

from trickwise.core.errors import UsageError, brief
from trickwise.core.seats import SEATS

cimport cython
from libc.string cimport memcpy

from trickwise.core.bits cimport bit, cardset_t, count as count_of, first, holds, prefer
from trickwise.core.dealing cimport deal_t, unpack_order
from trickwise.core.python_games.events cimport (
    ARRIVES, DECLARE, EVERYBODY, IN_TRANSIT, NOBODY, PASS, PICKS, PLAYS, STOCK, event_of, events_of,
    seen_of, seen_t,
)
from trickwise.core.tricks cimport Trick, tricks_t
from trickwise.core.view cimport BID, OVER, PLAY, view_t


cdef object STEP = type("Step", (), {"__repr__": lambda _: "<a step that must be yielded>"})()


@cython.final
cdef class CardTable(Places):
    """One hand. The methods that ask robots are steps: yield one, and its answer comes back."""

    @property
    def tricks_won(self):
        """The number of tricks that each seat has won."""
        return [self.state.view.tricks.won[seat] for seat in range(self.kit.seat_count)]

    @property
    def taken(self):
        """The cards in the tricks that each seat has won."""
        cdef int seat
        return [
            self.kit.no_cards.with_bits(self.won_cards[seat]) for seat in range(self.kit.seat_count)
        ]

    def bid(self, seat, options):
        """A step: the seat chooses one of some `bids`, aloud. Its answer is that call."""
        return self.offer(BID, seat, options, self.kit.bids, "bids")

    def declare(self, seat, options):
        """A step: the seat makes one of some `declarations`, or none. Its answer is that, or None.

        It is asked even with no options, so that nobody learns whether it had any.
        """
        step = self.offer(DECLARE, seat, options, self.kit.declarations, "declarations")
        self.offered |= bit(self.kit.nothing_to_declare)
        return step

    def pass_cards(self, int count, routes, among=None):
        """A step: each seat of the dict `routes` picks cards for the seat or pile given there.

        They arrive when all have picked. Its answer is each giver's cards, in a list.
        """
        if not self.kit.has_passing:
            raise UsageError("a game that uses table.pass_cards must set `passing = True`")
        if not (isinstance(routes, dict) and 0 < len(routes) <= 4 and 0 < count <= 64):
            raise UsageError("table.pass_cards takes a number, and a dict of seats and receivers")
        codes = {self.seat_code(seat): self.place_code(to) for seat, to in routes.items()}
        if STOCK in codes.values():
            raise UsageError('cards never return to the stock: pass them to "aside"')
        cdef cardset_t offered = self.kit.cards if among is None else self.cards_in(among)
        step = self.ask(PASS, next(iter(codes)))
        for at, (giver, to) in enumerate(codes.items()):
            self.givers[at], self.receivers[at] = giver, to
        self.giver, self.giver_count, self.pass_size, self.offered = 0, len(codes), count, offered
        return step

    def play_trick(self, leader, **options):
        """A step: one trick, with the options of `play_tricks`. Its answer is the `Trick`."""
        step = self.play_tricks(leader, 1, **options)
        self.is_one_trick = True
        return step

    def play_tricks(
        self, leader, count=None, *, bint follow=True, bint must_trump=False, bint must_head=False,
        first_lead=None, not_led=None, until_played=None, not_on_first_trick=None, legal=None,
        winner=None,
    ):
        """A step: `count` tricks, or all until the cards run out. Its answer is `taken`.

        A duty holds only as far as the hand allows. docs/new-games.md explains each.
        """
        cdef duties_t duties = duties_t(follow, must_trump, must_head, 0, 0, 0, 0)
        if first_lead is not None:
            duties.first_lead = self.cards_in(first_lead)
        if not_led is not None:
            duties.not_led = self.cards_in(not_led)
            duties.until_played = self.cards_in(not_led if until_played is None else until_played)
        if not_on_first_trick is not None:
            duties.not_on_first_trick = self.cards_in(not_on_first_trick)
        if not (count is None or 0 < count <= 64):
            raise UsageError(f"cannot play {brief(count)} tricks")
        if count_of(self.seen[0].sitting_out) > self.kit.seat_count - 2:
            raise UsageError("a trick needs two seats that are not sitting out")
        step = self.ask(PLAY, self.next_in_play(self.seat_code(leader)))
        self.duties, self.legal_rule, self.winner_rule = duties, legal, winner
        self.tricks_left, self.is_one_trick = -1 if count is None else count, False
        return step

    cdef object offer(self, int phase, seat, options, cardset_t allowed, str listing):
        cdef tuple given = (options,) if isinstance(options, str) else tuple(options)
        cdef cardset_t call, calls = 0
        for option in given:
            call = self.kit.bit_of_call(option)
            if not call & allowed:
                raise UsageError(f"{brief(option)} is offered, so add it to the game's `{listing}`")
            calls |= call
        if not (calls if phase == BID else allowed):
            raise UsageError(f"this step needs some of the game's `{listing}`")
        step = self.ask(phase, self.seat_code(seat))
        self.offered, self.options = calls, given
        return step

    cdef object ask(self, int phase, int seat):
        self.check_running()
        if self.step:
            raise UsageError("the step before this one was not yielded")
        self.step, self.state.actor = phase, seat
        return STEP

    cdef int start(self, game, const deal_t* deal, int hand_no, const int* totals) except -1:
        self.state.deal = deal[0]
        self.state.view.dealer, self.state.view.hand_no = deal.dealer, hand_no
        memcpy(self.state.view.totals, totals, sizeof(self.state.view.totals))
        unpack_order(deal, self.kit.cards, self.order)
        self.held[STOCK] = self.kit.cards
        for seat in range(4):
            self.seen[seat].seats = self.kit.seat_count
        self.script = game.play_hand(self)
        self.frame = self.script.gi_frame
        return self.resume(None)

    cdef int resume(self, answer) except -1:
        """Run the rules to their next step, or to the end of the hand."""
        self.step, self.is_running = 0, True
        try:
            yielded = self.script.send(answer)
        except StopIteration as stop:
            if self.step:
                raise UsageError("the last step was not yielded") from None
            self.result, self.state.view.phase, self.state.view.legal = stop.value, OVER, 0
            self.show_to(self.state.actor, &self.state.view)
            return 0
        finally:
            self.is_running = False
        if yielded is not STEP or not self.step:
            hint = "Only bid, declare, pass_cards, play_trick and play_tricks are steps"
            raise UsageError(f"{brief(yielded)} was yielded. {hint}")
        return self.turn_to(self.state.actor)

    cdef int turn_to(self, int seat) except -1:
        cdef view_t* view = &self.state.view
        self.state.actor, view.phase, view.legal = seat, self.step, self.offered
        if self.step == PLAY:
            view.legal = self.playable(self.held[seat])
        elif self.step == PASS:
            view.legal &= self.held[seat]
            self.seen[seat].cards_to_pass = self.pass_size - count_of(self.held[IN_TRANSIT + seat])
            self.seen[seat].passing_to = self.receivers[self.giver]
        if not view.legal:
            raise UsageError(self.why_no_card(seat))
        self.show_to(seat, view)
        return 0

    cdef str why_no_card(self, int seat):
        name, verb = SEATS[seat].name.title(), "play" if self.step == PLAY else "pass"
        if self.held[seat]:
            option = "legal" if self.step == PLAY else "among"
            return f"{name} has no card that it may {verb}: `{option}` allows none of its hand"
        sizes = ", ".join([f"{each} {len(self.cards(each))}" for each in self.kit.seats])
        return f"{name} has no card to {verb}. The seats' numbers of cards are {sizes}"

    cdef void show_to(self, int seat, view_t* view) noexcept:
        view.seat, view.hand = seat, self.held[seat]
        memcpy(seen_of(view), &self.seen[seat], sizeof(seen_t))
        memcpy(self.state.hands, self.held, sizeof(self.state.hands))

    cdef int take(self, int action) except -1:
        if self.step == PLAY:
            return self.play(action)
        if self.step == PASS:
            return self.pick(action)
        self.note(event_of(self.step - 1, self.state.actor, 0, action, False), EVERYBODY)
        for option in self.options:
            if self.kit.bit_of_call(option) == bit(action):
                return self.resume(option)
        return self.resume(None)

    cdef int pick(self, int card) except -1:
        cdef int at, to = self.receivers[self.giver], seat = self.state.actor
        cdef cardset_t rest
        self.held[seat] ^= bit(card)
        self.held[IN_TRANSIT + seat] |= bit(card)
        self.note(event_of(PICKS, seat, to, card, False), 1 << seat)
        self.seen[seat].cards_to_pass = self.seen[seat].passing_to = 0
        self.giver += count_of(self.held[IN_TRANSIT + seat]) == self.pass_size
        if self.giver < self.giver_count:
            return self.turn_to(self.givers[self.giver])
        passed = []
        for at in range(self.giver_count):
            seat, to = self.givers[at], self.receivers[at]
            rest, self.held[IN_TRANSIT + seat] = self.held[IN_TRANSIT + seat], 0
            passed.append(self.kit.no_cards.with_bits(rest))
            self.held[to] |= rest
            if to < STOCK:
                self.state.view.tricks.lacks[to] = 0
            while rest:
                self.note(event_of(ARRIVES, seat, to, first(rest), 0), self.audience_of(seat, to))
                rest &= rest - 1
        return self.resume(passed)

    cdef int play(self, int card) except -1:
        cdef tricks_t* tricks = &self.state.view.tricks
        cdef int seat = self.state.actor, following = self.next_in_play(seat + 1)
        self.held[seat] ^= bit(card)
        tricks.played |= bit(card)
        tricks.count += 1
        if not self.trick_size:
            tricks.led, self.duties.first_lead = self.ranks.ranking.suit[card], 0
        elif self.duties.follow and not holds(tricks.led, card):
            tricks.lacks[seat] |= tricks.led
        if holds(tricks.beaten_by, card):
            tricks.winner, tricks.beaten_by = seat, self.ranks.ranking.beaten_by[card]
        self.trick_seats[self.trick_size], self.trick_cards[self.trick_size] = seat, card
        self.trick_size += 1
        self.note(event_of(PLAYS, seat, NOBODY, card, False), EVERYBODY)
        return self.end_trick() if following == self.trick_seats[0] else self.turn_to(following)

    cdef int end_trick(self) except -1:
        cdef tricks_t* tricks = &self.state.view.tricks
        cdef int at, last = self.state.opening_length // 2 - 1, size = self.trick_size
        cdef Trick trick = None
        if self.winner_rule is not None:
            chosen = self.winner_rule(self.trick_so_far())
            if chosen not in [SEATS[self.trick_seats[at]] for at in range(size)]:
                raise UsageError(f"`winner` gave {brief(chosen)}, which is no seat in this trick")
            tricks.winner = self.seat_code(chosen)
        if self.is_one_trick:
            trick = self.trick_so_far()
            trick.takers, trick.is_over = self.kit.no_cards, True
        events_of(&self.state)[last] = event_of(
            PLAYS, self.trick_seats[size - 1], tricks.winner, self.trick_cards[size - 1], False
        )
        for at in range(4):
            self.seen[at].events[last] = events_of(&self.state)[last]
            self.seen[at].trick_start = last + 1
        for at in range(size):
            self.won_cards[tricks.winner] |= bit(self.trick_cards[at])
        tricks.won[tricks.winner] += 1
        tricks.led, tricks.beaten_by, self.trick_size = 0, self.kit.cards, 0
        self.tricks_left -= 1
        if self.tricks_left > 0 or (self.tricks_left < 0 and self.held[tricks.winner]):
            return self.turn_to(tricks.winner)
        return self.resume(trick if self.is_one_trick else self.taken)

    cdef int next_in_play(self, int seat) noexcept:
        """This seat or, if it is sitting out, the next that is not."""
        for _ in range(4):
            seat = 0 if seat == self.kit.seat_count else seat
            if not self.seen[0].sitting_out >> seat & 1:
                break
            seat += 1
        return seat & 3

    cdef cardset_t playable(self, cardset_t hand) except? 0:
        cdef const tricks_t* tricks = &self.state.view.tricks
        cdef const duties_t* duties = &self.duties
        cdef cardset_t cards = hand
        if not self.trick_size:
            cards = prefer(cards, duties.first_lead)
            if not tricks.played & duties.until_played:
                cards = prefer(cards, ~duties.not_led)
        else:
            if duties.follow and hand & tricks.led:
                cards &= tricks.led
            elif duties.must_trump:
                cards = prefer(cards, tricks.trumps)
            if duties.must_head:
                cards = prefer(cards, tricks.beaten_by)
        if tricks.count == self.trick_size:
            cards = prefer(cards, ~duties.not_on_first_trick)
        if self.legal_rule is None or not cards:
            return cards
        return cards & self.cards_in(
            self.legal_rule(self.kit.no_cards.with_bits(cards), self.trick_so_far())
        )

    cdef cardset_t excluded_by(self, int card) except? 0:
        cdef int other, seat = self.state.actor
        cdef cardset_t excluded = 0, hand = self.held[seat]
        try:
            for other in range(64):
                if holds(self.kit.cards & ~self.state.view.tricks.played, other):
                    self.held[seat] = bit(card) | bit(other)  # A rule may read the hand itself.
                    excluded |= 0 if holds(self.playable(self.held[seat]), card) else bit(other)
        except Exception:  # The rule expects a real hand, so it tells nothing of these.
            return 0
        finally:
            self.held[seat] = hand
        return 0 if holds(excluded, card) else excluded

    cdef Trick trick_so_far(self):
        cdef Trick trick = Trick.__new__(Trick)
        memcpy(trick.players, self.trick_seats, 4)
        memcpy(trick.codes, self.trick_cards, 4)
        trick.size, trick.winner_code = self.trick_size, self.state.view.tricks.winner
        trick.takers = self.kit.no_cards.with_bits(self.state.view.tricks.beaten_by)
        if not trick.size:
            trick.players[0] = self.state.actor
        return trick
