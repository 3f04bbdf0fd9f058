"""Makes a robot whole: a sound built-in robot answers for each method that it lacks."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache

from trickwise.core.game import Game, game_named
from trickwise.robots.loading.entrant import Entrant, Part, Supplier
from trickwise.robots.loading.inspection import ClassInfo, inspect_class
from trickwise.robots.loading.placeholder import is_placeholder

Idle = Callable[[Collection[str]], Collection[str]]
"""From the methods that a robot has, those that it will never be asked."""


def nothing_idle(_: Collection[str]) -> Collection[str]:
    return ()


def suppliers_for(game: Game, methods: Collection[str]) -> dict[str, str]:
    """By method, the name of the robot that answers for one that has only `methods`."""
    named = game.robots.suppliers
    return {
        method: named.get(method, named["bid"])
        for method in game.phases.values()
        if method not in methods and (method in named or "bid" not in methods)
    }


def made_whole(entrant: Entrant, game: Game, idle: Idle = nothing_idle) -> Entrant:
    """The entrant with its suppliers. One that is joined to the placeholder asks for none."""
    if any(is_placeholder(part, game) for part in entrant.parts):
        return entrant
    methods = (entrant.parts[0].methods - {"play"}) | (entrant.parts[-1].methods & {"play"})
    names = suppliers_for(game, {*methods, *idle(methods)})
    supplied = {method: _supplier(game.name, name)[0] for method, name in names.items()}
    if "bid" in names and entrant.convention_card is None:
        card = _supplier(game.name, names["bid"])[1].convention_card
        entrant = replace(entrant, convention_card=card)
    return replace(entrant, supplied=supplied)


@cache
def _supplier(game: str, name: str) -> tuple[Supplier, ClassInfo]:
    module, _, class_name = game_named(game).robots.built_in[name].partition(":")
    part = Part(module, class_name, {}, None)
    info = inspect_class(part, game)
    part = replace(part, revision=info.revision, methods=frozenset(info.methods))
    return Supplier(name, part), info
