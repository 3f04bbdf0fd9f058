"""Sampled worlds, for Python."""

from functools import lru_cache
from operator import index
from pkgutil import resolve_name

from trickwise.core.errors import IllegalActionError, UsageError, brief
from trickwise.core.game import game_named, game_with
from trickwise.robots.base import is_compiled
from trickwise.robots.search.players import seat_players

cimport cython
from cpython.exc cimport PyErr_CheckSignals

from trickwise.core.bits cimport cardset_t, first
from trickwise.core.randomness cimport Random, next_word, pick, rng_t
from trickwise.core.rulebook cimport Rulebook
from trickwise.core.table cimport HandInPlay
from trickwise.core.view cimport OVER, PLAY, View, is_legal
from trickwise.robots.base cimport Robot, choose
from trickwise.robots.search.evidence cimport Drawer, Inference
from trickwise.robots.search.sampler cimport apply_t, sample_world, sampler_t


MOST_WORLDS = 100_000


@cython.final
cdef class World(HandInPlay):
    """One way that the hidden cards may lie, as a table that can be played on."""

    cdef apply_t take_action  # Unlike the rulebook's, it plays the cards under any rules. Or NULL.
    cdef Random random
    cdef tuple convention_cards

    def __cinit__(self, Rulebook rulebook=None):
        if rulebook is None:
            raise TypeError("worlds come from sample_worlds")
        self.rulebook = rulebook
        self.random = Random()

    def __init__(self, *_):
        raise TypeError("worlds come from sample_worlds")

    cdef take(self, int action):
        if self.take_action:
            self.take_action(&self.state, action)
        else:
            self.rulebook.apply(&self.state, action)

    cdef View turns_view(self, int viewer):
        cdef View view = self.rulebook.view_of(&self.state.view, self.random)
        view.convention_cards = self.convention_cards
        return view

    @property
    def actions(self):
        """Every action since the deal. Those that the view kept secret are made up to fit it."""
        return self.rulebook.actions_of(&self.state)

    def copy(self):
        """A world that goes on separately, with the same random numbers to come."""
        cdef World twin = World.__new__(World, self.rulebook)
        twin.take_action, twin.convention_cards = self.take_action, self.convention_cards
        twin.state = self.state
        twin.random.rng = self.random.rng
        return twin

    def play_out(self, robots=None):
        """Finish the hand and return `scores`. Each robot decides on its own view of this world.

        `robots` is a robot, a built-in robot's name, or four of these from North. Without it,
        every action is random.
        """
        if robots is None:
            while self.state.view.phase != OVER:
                self.take(pick(&self.random.rng, self.state.view.legal))
            return self.scores
        cdef list players = seat_players(self.rulebook.game, robots, self.rulebook.seats)
        cdef Robot robot
        cdef int action
        while self.state.view.phase != OVER:
            robot = <Robot?>players[self.state.actor][self.state.view.phase == PLAY]
            if is_compiled(type(robot)):
                robot.see_conventions(self.convention_cards)
                action = choose(robot, &self.state.view, &self.random.rng)
                if not is_legal(&self.state.view, action):
                    raise IllegalActionError(robot.failure(action, self.view())[1])
                self.take(action)
            else:
                method = game_named(self.rulebook.game).phases[self.state.view.phase]
                self.apply(getattr(robot, method)(self.view()))
        return self.scores

    def __copy__(self):
        return self.copy()

    def __deepcopy__(self, memo):
        return self.copy()

    def __reduce__(self):
        raise TypeError("a world cannot be pickled: keep its deal and actions")

    def __repr__(self):
        return f"<World {' / '.join(map(str, self.hands))}>"


@lru_cache(maxsize=16)
def _rulebook_and_inference(rules):
    game = game_with(type(rules))
    return game.rulebook(rules), resolve_name(game.robots.inference)


cdef check_view(view):
    if not isinstance(view, View) or (<View>view).rules is None:
        raise UsageError(f"{brief(view)} is not a view from a table")
    if (<View>view).data.phase == OVER:
        raise UsageError("this view is of a hand that is over")


def move_of(robot, view):
    """What a built-in robot, given by name, chooses in a view."""
    check_view(view)
    game, phase = _rulebook_and_inference((<View>view).rules)[0].game, (<View>view).data.phase
    player = seat_players(game, robot)[0][phase == PLAY]
    move = getattr(player, game_named(game).phases[phase])(view)
    return (<View>view).no_actions.vocabulary.kind(move)


cdef tuple start_from(object view, bint weighted, sampler_t* sampler, bidders=None):
    check_view(view)
    rulebook, inference = _rulebook_and_inference((<View>view).rules)
    if (<Rulebook>rulebook).in_python:
        sampler.apply = NULL
        return rulebook, inference(rulebook, view)
    (<Inference?>inference).start(sampler, &(<View>view).data, weighted)
    cards = (<View>view).convention_cards
    if bidders is not None:
        players = seat_players((<Rulebook>rulebook).game, bidders)
        cards = tuple([getattr(bidder, "convention_card", None) for bidder, _ in players])
    if (<Inference>inference).see_conventions:
        return rulebook, (<Inference>inference).see_conventions(sampler, cards)
    return rulebook, None


def sample_worlds(view, count, rng=None, *, weighted=True, bidders=None):
    """`count` equally likely worlds that fit all that `view` shows, and nothing else.

    Deals that suit the bidding come up more often, unless `weighted` is false. The random numbers
    come from `view.rng`, or from `rng`, which may also be a `random.Random`. In bridge, calls are
    read by the table's convention cards, or by those of `bidders`, given as for `World.play_out`.
    """
    cdef sampler_t sampler
    cdef Rulebook rulebook
    rulebook, kept = start_from(view, weighted, &sampler, bidders)
    if not hasattr(count, "__index__") or not 0 <= index(count) <= MOST_WORLDS:
        raise UsageError(f"ask for 0 to {MOST_WORLDS:,} worlds at a time, not {brief(count)}")
    rng = view.rng if rng is None else rng
    if not hasattr(rng, "getrandbits"):
        raise UsageError(f"rng is a Random, such as view.rng, not {brief(rng)}")
    cdef rng_t chance = rng_t(state=rng.getrandbits(64))
    cdef World world
    worlds = []
    for _ in range(index(count)):
        world = World.__new__(World, rulebook)
        world.take_action, world.convention_cards = sampler.apply, (<View>view).convention_cards
        if rulebook.in_python:
            (<Drawer?>kept).draw(&chance, &world.state)
        else:
            sample_world(&sampler, &chance, &world.state)
        world.random.rng.state = next_word(&chance)
        worlds.append(world)
        PyErr_CheckSignals()
    return worlds


def equivalent_actions(view):
    """`view.legal` in groups, each of cards that do the same wherever the hidden ones lie.

    Each call is a group of its own. The groups are in the order of their first members.
    """
    cdef sampler_t sampler
    check_view(view)
    if game_with(type(view.rules)).in_python:  # Its rules may treat any card specially.
        return tuple([view.legal & [action] for action in view.legal])
    cdef Rulebook rulebook = start_from(view, False, &sampler)[0]
    cdef cardset_t group, rest = sampler.view.legal
    groups = []
    while rest:
        group = sampler.equals(&sampler.view, first(rest))
        groups.append(rulebook.no_actions(sampler.view.phase).with_bits(group))
        rest &= ~group
    return tuple(groups)
