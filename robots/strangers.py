"""The robots that a position record names. A record may come from anyone, and from any machine."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.robots.entrant import Entrant
from trickwise.robots.occupant import roster
from trickwise.robots.reference import read_reference
from trickwise.robots.resolve import resolve

T = TypeVar("T")
GUEST = "trickwise.robots.bridge.bluechip.guest"
"""Stored results name this module, so it keeps its place."""

log = logging.getLogger("trickwise")


def recorded_entrant(reference: str | None, game: Game, check: Callable[[Entrant], T]) -> T:
    """What `check` makes of it. The usual robot stands in for a person, and for one not here."""
    usual = roster(game).USUAL
    try:
        entrant = resolve(read_reference(reference or usual), game.name, Path())
        if any("command" in part.parameters for part in entrant.parts):
            raise UsageError("a record may not start a program")
        if any(part.module == GUEST for part in entrant.parts):
            raise UsageError("that was an outside program")
        return check(entrant)
    except UsageError as error:
        log.warning("%s stands in for %s: %s", usual, brief(reference), error)
        return check(resolve(read_reference(usual), game.name, Path()))
