"""Lets the tree search play a game in Python, whose rules need the GIL and may raise."""

from functools import lru_cache

from trickwise.core.python_games.rulebook import PythonRulebook as Rulebook
from trickwise.robots.python_games.sampler import NoWorldFound

cimport cython
from libc.math cimport fabs
from libc.string cimport memset

from trickwise.core.bits cimport bit, cardset_t, count
from trickwise.core.boards cimport Boards
from trickwise.core.dealing cimport deal_t
from trickwise.core.python_games.events cimport link_of
from trickwise.core.python_games.rulebook cimport PythonRulebook
from trickwise.core.randomness cimport pick, rng_t
from trickwise.core.rulebook cimport state_t
from trickwise.core.view cimport OVER, View, view_t
from trickwise.robots.base cimport Robot
from trickwise.robots.python_games.sampler cimport WorldMaker
from trickwise.robots.search.sampler cimport sampler_t
from trickwise.robots.search.tree cimport plan_t, playouts_at, search_worlds


cdef Robot AT_RANDOM = Robot()


@cython.final
cdef class Setting:
    """A game under some rules, as one search or another needs it."""

    cdef PythonRulebook rulebook
    cdef bint has_partners
    cdef double usual_lead

    def __cinit__(self, rules):
        cdef state_t state
        cdef deal_t deal
        cdef rng_t rng = rng_t(0)
        cdef double leads = 0
        self.rulebook = Rulebook(rules)
        self.has_partners = self.rulebook.game.game.has_partners(rules)
        cdef Boards boards = Boards(self.rulebook)
        memset(&state, 0, sizeof(state))
        for board in range(1, 33):
            state.view.hand_no = 0
            memset(state.view.totals, 0, sizeof(state.view.totals))
            boards.deal(board, 1, &deal)
            self.rulebook.start_hand(&state, &deal)
            while state.view.phase != OVER:
                self.rulebook.apply(&state, pick(&rng, state.view.legal))
            leads += fabs(self.lead_of(&state, 0))
        self.usual_lead = max(leads / 32, 1.0)

    cdef double lead_of(self, const state_t* state, int seat) noexcept nogil:
        """A seat's score for the hand, less the mean of its opponents'."""
        cdef double ours = 0, theirs = 0
        cdef int other, size = 1 + self.has_partners
        for other in range(self.rulebook.seats):
            if other == seat or (self.has_partners and other == seat ^ 2):
                ours += state.scores[other]
            else:
                theirs += state.scores[other]
        return ours / size - theirs / (self.rulebook.seats - size)


@cython.final
cdef class Search:
    cdef Setting setting
    cdef WorldMaker maker
    cdef state_t world
    cdef object error  # Once there is one, every world is over at once.


cdef void draw_world(sampler_t* sampler, rng_t* rng, state_t* world) noexcept with gil:
    cdef Search search = <Search><void*>sampler.notes[0]
    try:
        if search.error is None:
            search.maker.draw(rng, &search.world)
    except BaseException as error:
        search.error = error
    world[0] = search.world


cdef void take_action(state_t* world, int action) noexcept with gil:
    cdef Search search = <Search>link_of(world).search
    try:
        if search.error is None:
            search.setting.rulebook.apply(world, action)
            return
    except BaseException as error:
        search.error = error
    world.view.phase = OVER


cdef void payoff(const state_t* world, double* worth) noexcept with gil:
    cdef Setting setting = (<Search>link_of(world).search).setting
    for seat in range(4):
        worth[seat] = setting.lead_of(world, seat) / (2 * setting.usual_lead)


cdef cardset_t only_itself(const view_t* view, int action) noexcept nogil:
    """No two cards are taken for equal, since the rules may treat any card specially."""
    return bit(action)


_setting_for = lru_cache(16)(Setting)


def playouts_for(level):
    return playouts_at(level)


def best_action(View view not None, int playouts):
    """The action that does best over sampled worlds, or any one if no world can be found."""
    cdef Search search = Search()
    cdef sampler_t sampler
    cdef plan_t plan = plan_t(start_sampler=NULL, payoff=payoff, playouts=max(playouts, 8))
    cdef int action = 0
    if count(view.data.legal) < 2:
        return view.legal[0]
    search.setting = _setting_for(view.rules)
    link_of(&search.world).search, sampler.notes[0] = <void*>search, <size_t><void*>search
    sampler.apply, sampler.equals = take_action, only_itself
    try:
        search.maker = WorldMaker(search.setting.rulebook, view)
        action = search_worlds(
            &plan, &sampler, draw_world, AT_RANDOM, &view.data, view.data.legal, &view.rng.rng
        )
        if search.error is not None:
            raise search.error
    except NoWorldFound:
        action = pick(&view.rng.rng, view.data.legal)
    return view.no_actions.vocabulary.member(action)
