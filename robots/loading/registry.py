"""The names that robots go by: built in, registered for a project, or offered by a package."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.files import new_file, read_text
from trickwise.core.game import COMPILED_GAMES, PYTHON_GAMES, family_of, robots_of

FILE = "trickwise-robots.toml"
ENTRY_POINTS = "trickwise.robots"
BUILT_IN = "built in"
TABLES = (*COMPILED_GAMES, PYTHON_GAMES)
"""The games by which robots are registered. All the games in Python share one set of names."""
_HEADER = "# Robots registered with `trickwise robots add`. Paths are relative to this file.\n"

Entries = dict[str, dict[str, str]]
"""By game, then by name: the text that enters a robot."""


class Registration(NamedTuple):
    name: str
    game: str | None
    """None for a package's entry point, which does not say."""
    reference: str
    folder: Path
    """What the reference's paths are relative to."""
    origin: str


def registrations_with_game(folder: Path) -> Iterator[Registration]:
    """The project's robots, and then the built-in ones."""
    for path in dict.fromkeys(filter(None, (project_file(folder), project_file(Path())))):
        for game, entries in _read(path).items():
            for name, reference in entries.items():
                yield Registration(name, game, reference, path.parent, reference)
    for game in TABLES:
        for name, reference in robots_of(game).built_in.items():
            yield Registration(name, game, reference, folder, BUILT_IN)


def registrations(folder: Path) -> Iterator[Registration]:
    """Every named robot. Of two alike the first counts, so no new built-in displaces a user's."""
    yield from registrations_with_game(folder)
    from importlib.metadata import entry_points

    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        origin = f"package {point.dist.name}" if point.dist else point.value
        yield Registration(point.name, None, f"{point.module}:{point.attr or ''}", folder, origin)


def look_up(name: str, game: str | None, folder: Path) -> Registration:
    """The robot registered under a name. With no game, it is the first of that name."""
    seen, family = [], family_of(game)
    for entry in registrations(folder):
        if entry.name == name and (game is None or entry.game in (family, None)):
            return entry
        seen.append(entry)
    if games := [entry.game for entry in seen if entry.name == name and entry.game]:
        *others, last = [each.replace(PYTHON_GAMES, "the games in Python") for each in games]
        own = f"{', '.join(others)} and {last}" if others else last
        raise UsageError(f"{name} plays {own}, not {game}: see --game")
    known = dict.fromkeys(entry.name for entry in seen if not game or entry.game in (family, None))
    what = f"{game or ''} robot".strip()
    is_file = os.path.isfile(folder / name)  # noqa: PTH113
    hint = f'A program is entered as program,command="...{name}".' if is_file else ""
    raise UsageError(f"{unknown(what, name, known)} {hint or 'Or give FILE.py:Class.'}")


def project_file(folder: Path) -> Path | None:
    """The registry in `folder`, or in the nearest folder above it."""
    folder = folder.absolute()
    return next((at / FILE for at in (folder, *folder.parents) if (at / FILE).is_file()), None)


def register(path: Path, name: str, game: str, reference: str, *, replace: bool) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name) or name.endswith((".py", ".pyx", ".toml")):
        raise UsageError(f"{brief(name)} cannot be registered: use letters, digits and _ . -")
    if name in robots_of(game := family_of(game)).built_in:
        raise UsageError(f"{name} is a built-in robot: choose another name")
    earlier = (_read(path) if path.exists() else {}).get(game, {}).get(name, reference)
    if earlier != reference and not replace:
        raise UsageError(f"{name} is already {earlier}: choose another name, or add --replace")
    with _editing(path) as document:
        document.setdefault(game, {})[name] = reference


def unregister(folder: Path, name: str, game: str | None) -> None:
    path, game = project_file(folder), game and family_of(game)
    entries = _read(path) if path else {}
    games = [each for each in entries if name in entries[each] and game in (each, None)]
    if not path or not games:
        names = [known for each in entries if game in (each, None) for known in entries[each]]
        raise UsageError(unknown("registered robot", name, names))
    if len(games) > 1:
        raise UsageError(f"{name} is registered for {' and '.join(games)}: add --game")
    with _editing(path) as document:
        del document[games[0]][name]


def _read(path: Path) -> Entries:
    import tomllib  # Robots' processes start faster without.

    text = read_text(path, "the registry", 1)
    try:
        entries = tomllib.loads(text)
        for game, table in entries.items():
            if game not in TABLES or not isinstance(table, dict):
                raise UsageError(unknown("table", game, TABLES))
            for name, reference in table.items():
                if not isinstance(reference, str):
                    raise UsageError(f'{name} must be text such as "file.py:Class"')
    except (ValueError, RecursionError) as error:
        raise UsageError(f"cannot read the registry {path}: {error}") from None
    return entries


@contextmanager
def _editing(path: Path) -> Iterator[Any]:
    """The registry as a document, which is then saved with its comments and layout."""
    import tomlkit  # Robots' processes only read.

    document = tomlkit.parse(read_text(path, "the registry", 1) if path.exists() else _HEADER)
    yield document
    with new_file(path) as draft:
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
