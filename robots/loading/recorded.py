"""The robots that a position record names. A record may come from anyone, and from any machine."""

from collections.abc import Callable
from typing import TypeVar

from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.core.log import log
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.reference import read_reference
from trickwise.robots.loading.resolve import resolve

T = TypeVar("T")
CHOOSE_PROGRAMS = {"command", "python"}
"""Parameters that only the user may set, as by registering a name that records then use."""


def recorded_entrant(reference: str | None, game: Game, check: Callable[[Entrant], T]) -> T:
    """Find and `check` a record's robot. The usual one replaces a person or a missing robot."""
    usual = game.robots.usual
    try:
        mentions = read_reference(reference or usual).mentions
        if any(mention.parameters.keys() & CHOOSE_PROGRAMS for mention in mentions):
            raise UsageError("a record may not start a program")
        entrant = resolve(reference or usual, game.name)
        if any(p.starts_program for p in entrant.parts) and any(m.parameters for m in mentions):
            raise UsageError("a record may not give parameters to a program")
        if any(part.module in game.robots.guests for part in entrant.parts):
            raise UsageError("that was an outside program")
        return check(entrant)
    except UsageError as error:
        log.warning("%s stands in for %s: %s", usual, brief(reference), error)
        return check(resolve(usual, game.name))
