"""Misuses every compiled class and function of the core and the robots. Run as a script.

It names each target before trying it, so after a crash the last line printed is the culprit.
"""

import copy
import operator
import pickle
import pkgutil
import random
from contextlib import suppress
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from itertools import product
from types import SimpleNamespace

from trickwise.core.game import COMPILED_GAMES, game_named
from trickwise.core.table import TableState
from trickwise.robots import Card, GermanHand, Hand, Seat

NUMBERS = [0, 1, -1, 2, 13, 64, 255, 2**31 - 1, -(2**31), 2**32 - 1, 2**63, 2**64 - 1, 10**40]
VARIANTS = {"spades": {"blind_nil_gap": 0, "pass_after_nil": True}}
# These would change the classes or the interpreter, rather than use them.
SKIPPED = {"__class__", "__init_subclass__", "__setattr__", "__delattr__", "__dir__", "__doc__"}
rng = random.Random(15)


class Liar:
    """Claims to be long, to be a huge index and to have any attribute."""

    def __len__(self):
        return 3

    def __index__(self):
        return 2**31 - 1

    def __iter__(self):
        return iter([self, None])

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments):
        return self


def forged_card(code):
    card = str.__new__(Card, "SA")
    object.__setattr__(card, "code", code)
    return card


def forged_rules(game, values):
    rules = game.rules()
    for name, value in values.items():
        object.__setattr__(rules, name, value)
    return rules


def attempt(function, *arguments):
    with suppress(Exception):
        return function(*arguments)
    return None


def compiled_members():
    for package in map(import_module, ("trickwise.core", "trickwise.robots", "trickwise.learning")):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if find_spec(found.name).origin.endswith(tuple(EXTENSION_SUFFIXES)):
                for member in vars(import_module(found.name)).values():
                    if callable(member) and getattr(member, "__module__", "") == found.name:
                        yield member


def live_objects():
    """Tables, and views from every phase of every game with their parts."""
    for name in COMPILED_GAMES:
        game = game_named(name)
        rules = game.rules.read(VARIANTS.get(name, {}))
        table, by_phase = TableState(game.rulebook(rules), "fuzz"), {}
        for board in range(1, 6):
            table.start_board(board)
            while not table.is_over:
                by_phase[table.phase] = table.view()
                table.apply(rng.choice(table.legal))
        view = by_phase[min(by_phase)]
        yield from (*by_phase.values(), table.view(), table.view().trick, table.view().tricks[0])
        yield from (rules, table.rulebook, table, table.deal, view.legal, view.rng)


def calls(pool):
    yield ()
    yield from product(pool)
    for size in (2, 2, 3, 5):
        for _ in range(15):
            yield rng.choices(rng.choice((pool, NUMBERS)), k=size)


def misuse(target, pool):
    for function in (repr, str, hash, list, reversed, copy.deepcopy, pickle.dumps):
        attempt(function, target)
    for name in sorted(set(dir(target)) - SKIPPED):
        print(type(target).__name__, name, flush=True)
        member = attempt(getattr, target, name)
        attempt(repr, member)
        if callable(member) and member != getattr(object, name, None):
            for arguments in calls(pool):
                attempt(repr, attempt(member, *arguments))
        elif not name.startswith("__"):
            attempt(setattr, target, name, None)
            attempt(delattr, target, name)
    for operation, other in product((operator.and_, operator.sub, operator.eq), pool):
        attempt(operation, other, target)


def play_forged_games(robots):
    for game in map(game_named, COMPILED_GAMES):
        print("forged rules of", game.name, flush=True)
        names = list(game.rules().as_dict())
        for name, value in product(names, [*NUMBERS, None, "ramsch", 0.5]):
            rules = forged_rules(game, VARIANTS.get(game.name, {}) | {name: value})
            forged = SimpleNamespace(**rules.as_dict(), as_dict=rules.as_dict, forfeit=1)
            if table := attempt(TableState, attempt(game.rulebook, forged)):
                while not table.is_over:
                    method = getattr(rng.choice(robots[game.name]), game.phases[table.phase])
                    table.apply(method(table.view()))


def main():
    members = list(compiled_members())
    classes = [member for member in members if isinstance(member, type)]
    heirs = [attempt(type, "Heir", (kind,), {}) for kind in classes]
    blanks = [attempt(kind.__new__, kind) for kind in classes + heirs if kind]
    objects = [*live_objects(), Hand("AK.Q.."), GermanHand("EO")]
    objects += [blank for blank in blanks if blank is not None]
    junk = [None, True, "", "N", "SA", "\ud800", b"SA", 1.5, float("nan"), [], [None], {}, (1, 2)]
    junk += [slice(-99, 99), Card, Seat.WEST, Liar(), *([forged_card(n)] for n in (13, 63, -1))]
    pool = [*NUMBERS, *junk, *objects]

    made = {}
    for member in members:
        print("calling", member.__name__, flush=True)
        for arguments in calls(pool):
            result = attempt(member, *arguments)
            made.setdefault(type(result), result)
    made = [value for kind, value in made.items() if kind in classes]
    for target in objects + made:
        misuse(target, pool)
    robots = [robot for robot in made if hasattr(robot, "bid")]
    play_forged_games({game: [r for r in robots if r.game == game] for game in COMPILED_GAMES})
    print("survived", *(kind.__name__ for kind in classes))


if __name__ == "__main__":
    main()
