"""The robots that a position record names. A record may come from anyone, and from any machine."""

import logging
from pathlib import Path

from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.robots.entrant import Entrant
from trickwise.robots.occupant import Occupant, roster, seated
from trickwise.robots.reference import read_reference
from trickwise.robots.resolve import resolve

log = logging.getLogger("trickwise")


def recorded_entrant(reference: str | None, game: Game) -> Entrant:
    """The game's usual robot stands in for a person, and for a robot that is not here."""
    usual = roster(game).USUAL
    try:
        entrant = resolve(read_reference(reference or usual), game.name, Path())
        if any("command" in part.parameters for part in entrant.parts):
            raise UsageError("a record may not start a program")
        return entrant
    except UsageError as error:
        log.warning("%s stands in for %s: %s", usual, brief(reference), error)
        return resolve(read_reference(usual), game.name, Path())


def recorded_occupant(reference: str | None, game: Game) -> Occupant:
    return seated(recorded_entrant(reference, game), game)
