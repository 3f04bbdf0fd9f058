"""Worlds that fit a view, in any game that is written in Python.

The unseen cards are first laid out as they may lie now, every way as likely as another. Undoing the
view's events from there gives a shuffle and the hidden moves. A layout that could have come about
in fewer ways is kept less often. The rules then play that hand again, and it is kept only if it
leads to the very same view. Where they forbid a card that was played, the cards that made it
illegal are ruled out for that seat, as a void is at the table.
"""

from trickwise.core.errors import TrickwiseError

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint16_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcmp, memset

from trickwise.core.bits cimport bit, cardset_t, count, first, holds
from trickwise.core.dealing cimport deal_t, pack_order
from trickwise.core.python_games.events cimport (
    DECLARES, IN_TRANSIT, MAX_DRAWN, PLACES, PLAYS, SHOWS, STOCK, code_of, is_hidden, kind_of,
    length_of, moves_cards, place_after, place_before, seen_of, seen_t, source_of,
)
from trickwise.core.python_games.table cimport CardTable
from trickwise.core.randomness cimport fraction, pick, rng_t
from trickwise.core.view cimport OVER, View, is_legal, view_t


cdef enum:
    PLAYED = -1  # The `to` of a card that has left every place.
    MOST_WAYS = 1 << 22
    MOST_LAYOUTS = 200_000
    MOST_REPLAYS = 5000
    FIRST_LAYOUTS = 16  # These only show how many histories a layout can have.
    PATIENCE = 500  # After so many layouts with few histories, the next is taken as it is.


class NoWorldFound(TrickwiseError):
    """The view's actions are legal in too few deals for one to turn up."""


@cython.final
cdef class WorldMaker(Drawer):
    def __cinit__(self, PythonRulebook rulebook not None, View view not None):
        if view.rules != rulebook.rules:
            raise TypeError("not a view of this game")
        self.rulebook, self.view, self.learns = rulebook, view.data, True
        self.list_movements()
        if not self.count_layouts():
            raise NoWorldFound("no deal fits this view")

    def __dealloc__(self):
        free(self.ways)

    cdef int draw(self, rng_t* rng, state_t* world) except -1:
        cdef cardset_t held[PLACES]
        cdef int replays = 0, passed_over = 0, early = 0
        cdef double histories
        for _ in range(MOST_LAYOUTS):
            early = early if self.most_histories else FIRST_LAYOUTS
            self.lay_cards(rng, held)
            histories = self.unplay(rng, held)
            if not histories:
                continue
            self.most_histories = max(self.most_histories, histories)
            early, passed_over = early - 1, passed_over + 1
            if early >= 0 or (
                passed_over < PATIENCE and fraction(rng) * self.most_histories >= histories
            ):
                continue
            if self.replay(world):
                return 0
            replays += 1
            if replays == MOST_REPLAYS:
                break
            PyErr_CheckSignals()
        raise NoWorldFound("no deal was found in which all of this view's actions are legal")

    cdef void list_movements(self) noexcept:
        cdef const seen_t* seen = seen_of(&self.view)
        cdef movement_t* movement
        cdef uint16_t event
        cdef int at, drawn = 0
        for at in range(length_of(seen)):
            event, movement = seen.events[at], &self.movements[self.movement_count]
            self.actions[at] = code_of(event)
            if not (moves_cards(event) or kind_of(event) in (PLAYS, SHOWS)):
                continue
            movement.source, movement.to, movement.event = place_before(event), PLAYED, at
            if kind_of(event) != PLAYS:
                movement.to = place_after(event) if moves_cards(event) else movement.source
            movement.seen, movement.size = bit(code_of(event)), 1
            if is_hidden(event):
                movement.seen, movement.size = 0, code_of(event)
            if is_hidden(event) and movement.source == STOCK and movement.to == self.view.seat:
                for _ in range(min(movement.size, MAX_DRAWN - drawn)):
                    movement.seen |= bit(seen.drawn[drawn] & 63)
                    drawn += 1
            # Like cards that move together are undone together, which is far likelier to fit.
            if at and is_hidden(event) and event == seen.events[at - 1] and not movement.seen:
                self.movements[self.movement_count - 1].size += movement.size
            else:
                self.movement_count += 1

    cdef bint count_layouts(self) except -1:
        """Find where each card may be, and count the ways to fill each set of gaps."""
        cdef cardset_t* may = self.possible
        cdef cardset_t several = 0, anywhere = 0, rest
        cdef movement_t* movement
        cdef int at, place, card, left
        cdef int gaps[PLACES]
        self.most_histories = 0
        memset(may, 0, sizeof(self.possible))
        memset(self.needs, 0, sizeof(self.needs))
        may[STOCK], self.needs[STOCK] = self.rulebook.pack, count(self.rulebook.pack)
        for at in range(self.movement_count):
            movement = &self.movements[at]
            may[movement.source] &= ~self.excluded[movement.event]
            movement.could_leave = may[movement.source]
            movement.could_stay = 0 if movement.to == PLAYED else may[movement.to]
            for place in range(PLACES):
                may[place] &= ~movement.seen
            self.needs[movement.source] -= movement.size
            if movement.to != PLAYED:
                may[movement.to] |= movement.seen or may[movement.source]
                self.needs[movement.to] += movement.size
            if not self.needs[movement.source]:
                may[movement.source] = 0
        for place in range(PLACES):
            several |= anywhere & may[place]
            anywhere |= may[place]
        self.open_cards, self.whole, left = several, 0, 0
        for place in range(PLACES):
            self.sure[place] = may[place] & ~several
            self.needs[place] -= count(self.sure[place])
            if self.needs[place] < 0:
                return False
            left += self.needs[place]
            self.strides[place] = self.whole + 1
            self.whole += self.needs[place] * self.strides[place]
            if self.whole > MOST_WAYS:
                raise NoWorldFound("the unseen cards lie in too many places to be sampled")
        if left != count(several):
            return False
        cdef double* ways = <double*>realloc(self.ways, (self.whole + 1) * sizeof(double))
        if not ways:
            raise MemoryError
        # `ways` is indexed by the gaps in each place. So many gaps take the first so many cards.
        self.ways, ways[0], left, rest = ways, 1, 0, several
        memset(gaps, 0, sizeof(gaps))
        for at in range(count(several)):
            self.order[at] = first(rest)
            rest &= rest - 1
        for at in range(1, self.whole + 1):
            place = 0
            while gaps[place] == self.needs[place]:
                left -= gaps[place]
                gaps[place] = 0
                place += 1
            gaps[place] += 1
            left += 1
            ways[at], card = 0, self.order[left - 1]
            for place in range(PLACES):
                if gaps[place] and holds(may[place], card):
                    ways[at] += ways[at - self.strides[place]]
        return ways[self.whole] > 0

    cdef void lay_cards(self, rng_t* rng, cardset_t* held) noexcept:
        cdef int gaps[PLACES]
        cdef int card, place, chosen, at = self.whole
        cdef double lot, ways
        for place in range(PLACES):
            held[place], gaps[place] = self.sure[place], self.needs[place]
        for card in range(63, -1, -1):
            if not holds(self.open_cards, card):
                continue
            lot, chosen = fraction(rng) * self.ways[at], 0
            for place in range(PLACES):
                if gaps[place] and holds(self.possible[place], card):
                    ways = self.ways[at - self.strides[place]]
                    chosen = place if ways else chosen  # The last stands, should rounding go past.
                    if lot < ways:
                        break
                    lot -= ways
            held[chosen] |= bit(card)
            gaps[chosen] -= 1
            at -= self.strides[chosen]

    cdef double unplay(self, rng_t* rng, cardset_t* held) noexcept:
        """Move the cards back into the stock, noting its order and the hidden picks.

        Returns the number of ways in which it could have chosen, or 0 if the cards do not fit.
        """
        cdef double histories = 1
        cdef const movement_t* movement
        cdef cardset_t cards, free_cards, rest = held[STOCK]
        cdef int at, step, card, top = count(self.rulebook.pack)
        while rest:
            top -= 1
            self.order[top] = pick(rng, rest)
            rest ^= bit(self.order[top])
        for at in range(self.movement_count - 1, -1, -1):
            movement = &self.movements[at]
            cards = movement.seen or held[movement.to] & ~movement.could_stay
            if cards & ~movement.could_leave:
                return False
            if movement.to != PLAYED:
                free_cards = held[movement.to] & movement.could_leave & ~cards
                while count(cards) < movement.size and free_cards:
                    histories *= count(free_cards) / <double>(movement.size - count(cards))
                    cards |= bit(pick(rng, free_cards))
                    free_cards &= ~cards
                if count(cards) != movement.size or cards & ~held[movement.to]:
                    return False
                held[movement.to] ^= cards
            held[movement.source] |= cards
            if movement.source == STOCK or movement.to >= IN_TRANSIT:
                for step in range(movement.size):
                    card = pick(rng, cards)
                    cards ^= bit(card)
                    if movement.source != STOCK:
                        self.actions[movement.event + step] = card
                    elif top:
                        top -= 1
                        self.order[top] = card
        return histories if held[STOCK] == self.rulebook.pack and not top else 0

    cdef bint replay(self, state_t* world) except -1:
        cdef const seen_t* seen = seen_of(&self.view)
        cdef deal_t deal
        cdef view_t shown
        cdef cardset_t excluded
        cdef uint16_t event
        cdef int at
        pack_order(&deal, self.rulebook.pack, self.order)
        deal.dealer, deal.conditions = self.view.dealer, 0
        cdef CardTable table = self.rulebook.begin(&deal, self.view.hand_no, self.view.totals)
        for at in range(length_of(seen)):
            event = seen.events[at]
            if kind_of(event) > DECLARES:
                continue
            if (
                table.state.view.phase != kind_of(event) + 1
                or table.state.actor != source_of(event) or table.state.opening_length != 2 * at
            ):
                return False
            if is_legal(&table.state.view, self.actions[at]):
                self.rulebook.advance(table, self.actions[at])
                continue
            if self.learns and kind_of(event) == PLAYS:
                excluded = table.excluded_by(self.actions[at])
                if excluded & ~self.excluded[at]:
                    self.excluded[at] |= excluded
                    if not self.count_layouts():  # So this rule is not one that a void explains.
                        memset(self.excluded, 0, sizeof(self.excluded))
                        self.learns = False
                        self.count_layouts()
            return False
        shown = table.state.view
        shown.legal = shown.legal if table.state.actor == self.view.seat else 0
        table.show_to(self.view.seat, &shown)
        if shown.phase == OVER or memcmp(&shown, &self.view, sizeof(view_t)):
            return False
        self.rulebook.keep(table, world)
        return True
