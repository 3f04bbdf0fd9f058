"""Describing and registering robots. Their code is imported only in a child process."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import (
    GAME_NAMES,
    PYTHON_GAMES,
    SHIPPED_GAMES,
    Game,
    family_of,
    game_named,
    plays,
    robots_of,
)
from trickwise.robots.loading import registry
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.robots.loading.game_files import installed_games
from trickwise.robots.loading.reference import Mention, Reference, read_reference
from trickwise.robots.loading.resolve import PROGRAM, RobotName, as_reference, rebased, resolve
from trickwise.tournament.workers.inspector import Inspector, naming


class Listing(NamedTuple):
    name: str
    game: str | None
    parameters: str
    origin: str
    description: str


class GameListing(NamedTuple):
    name: str
    seats: int | None
    origin: str
    rules: str


def catalogue(folder: Path, game: str | None) -> Iterator[Listing]:
    """Describe every named robot. One that cannot be loaded is listed with the reason."""
    wanted, seen = game and game_named(game).name, set()
    with closing(Inspector(in_process=False)) as inspector:
        for entry in registry.registrations(folder):
            if wanted and entry.game not in (family_of(wanted), None):
                continue
            listing = _listing(entry, inspector)
            games = SHIPPED_GAMES if listing.game == PYTHON_GAMES else [listing.game]
            if wanted:
                games = [listing.game and wanted] if plays(listing.game or wanted, wanted) else []
            for each in games:
                if (listing.name, each) not in seen:
                    seen.add((listing.name, each))
                    yield listing._replace(game=each)


def game_catalogue() -> Iterator[GameListing]:
    """Describe every named game. One that cannot be loaded is listed with the reason."""
    installed = installed_games()
    for name in dict.fromkeys((*GAME_NAMES, *installed)):
        origin = registry.BUILT_IN if name in GAME_NAMES else installed[name].value
        try:
            game = game_named(name)
            seats = len(game.seats(game.rules()))
        except TrickwiseError as error:
            yield GameListing(name, None, origin, f"Broken: {str(error).splitlines()[-1]}")
        else:
            yield GameListing(name, seats, origin, ", ".join(game.rules().as_dict()))


def _listing(entry: registry.Registration, inspector: Inspector) -> Listing:
    try:
        entrant = resolve(entry.reference, entry.game, entry.folder)
        found = [inspector.inspect_class(part, entry.game, check=False) for part in entrant.parts]
    except TrickwiseError as error:
        cause = str(error).splitlines()[-1]
        return Listing(entry.name, entry.game, "", entry.origin, f"Broken: {cause}")
    parameters = " + ".join(filter(None, (each.parameters for each in found)))
    summary = " ".join(each.summary for each in found).strip()
    return Listing(entry.name, found[0].game, parameters, entry.origin, summary)


def entered(
    robot: RobotName, game: str | None, *, in_process: bool = False
) -> tuple[Entrant, Game]:
    """A robot, and the game that it plays: its own, if none is given."""
    reference = as_reference(robot)
    with closing(Inspector(in_process=in_process)) as inspector:
        if not game:
            names = {mention.target for mention in reference.mentions}
            games = {each.game for each in registry.registrations(Path()) if each.name in names}
            is_program = names == {PROGRAM}  # It plays any game, so it takes the default.
            if len(names) == 1 and len(games - {None}) > 1 and not is_program:
                raise UsageError(f"several games have a robot named {names.pop()}: set --game")
            parts = resolve(reference, None).parts
            first = next((part for part in parts if not part.program), parts[0])
            with naming(f"robot {reference}"):
                game = inspector.inspect_class(first, None).game
            game = game if game in GAME_NAMES else PYTHON_GAMES
        found = game_named(game)
        return inspector.admit(resolve(reference, found.name), found.name), found


def add_robot(
    name: str | None, text: str, game: str | None, python: str | None = None, *, replace: bool
) -> tuple[str, str]:
    """Check and register a robot. Returns the name that it now has, and its game."""
    if os.path.isfile(Path(text, "__init__.py")):  # noqa: PTH113
        text = str(Path(text, "__init__.py"))
    reference = read_reference(text)
    if python:
        reference = _on_python(reference, python)
    entrant, found = entered(reference, game)
    if python and not any(part.has_python for part in entrant.parts):
        raise UsageError("--python is for a robot of your own that has no parameter of that name")
    name = name or reference.alias or "-".join(map(_default_name, entrant.parts))
    path = registry.project_file(Path()) or Path(registry.FILE)
    stored = rebased(reference, Path(), path.parent)
    if any(mention.target == name for mention in stored.mentions):
        raise UsageError(f"{name} cannot stand for itself: choose another name")
    registry.register(path, name, found.name, str(stored), replace=replace)
    return name, "the games in Python" if found.in_python else found.name


def _on_python(reference: Reference, python: str) -> Reference:
    built_in = {name for game in GAME_NAMES for name in robots_of(game).built_in}
    mentions = [
        each
        if each.target in built_in
        else Mention(each.target, {**each.parameters, "python": python}, revision=each.revision)
        for each in reference.mentions
    ]
    return Reference(tuple(mentions), reference.alias)


def _default_name(part: Part) -> str:
    if part.command:
        return Path((*part.command.entries.values(), part.command.words[0])[0]).stem
    return part.class_name.lower()
