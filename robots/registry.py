"""The names that robots go by: built in, registered for a project, or offered by a package."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from trickwise.core.errors import TrickwiseError, UsageError, brief, unknown
from trickwise.core.game import GAME_NAMES
from trickwise.core.text import read_text

FILE = "trickwise-robots.toml"
ENTRY_POINTS = "trickwise.robots"
BUILT_IN = "built in"
_HEADER = "# Robots registered with `trickwise robots add`. Paths are relative to this file.\n"

Entries = dict[str, dict[str, str]]
"""By game, then by name: the text that enters a robot."""


class Registration(NamedTuple):
    name: str
    game: str | None
    """A package's entry point does not say."""
    reference: str
    folder: Path
    """What the reference's paths are relative to."""
    origin: str


def built_in(game: str) -> dict[str, str]:
    """Each built-in robot's `module:Class`, by name."""
    package = f"trickwise.robots.{game}"
    return {name: f"{package}.{at}" for name, at in import_module(package).BUILT_IN.items()}


def revision_of(robot: Any) -> int:
    """That of the built-in robot which this class is, or from which it most nearly inherits."""
    package = f"trickwise.robots.{robot.game}"
    revisions: dict[str, int] = import_module(package).REVISIONS
    ours = [base.__name__ for base in robot.__mro__ if base.__module__.startswith(f"{package}.")]
    return next((revisions[name] for name in ours if name in revisions), 1)


def registrations(folder: Path) -> Iterator[Registration]:
    """Of two with one name and game, the earlier counts, so no new built-in displaces one."""
    for path in dict.fromkeys(filter(None, (project_file(folder), project_file(Path())))):
        for game, entries in _read(path).items():
            for name, reference in entries.items():
                yield Registration(name, game, reference, path.parent, reference)
    for game in GAME_NAMES:
        for name, reference in built_in(game).items():
            yield Registration(name, game, reference, folder, BUILT_IN)
    from importlib.metadata import entry_points

    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        origin = f"package {point.dist.name}" if point.dist else point.value
        yield Registration(point.name, None, f"{point.module}:{point.attr or ''}", folder, origin)


def look_up(name: str, game: str | None, folder: Path) -> Registration:
    """With no game, the first robot of that name."""
    seen = []
    for entry in registrations(folder):
        if entry.name == name and (game is None or entry.game in (game, None)):
            return entry
        seen.append(entry)
    if games := [entry.game for entry in seen if entry.name == name and entry.game]:
        raise UsageError(f"{name} plays {' and '.join(games)}, not {game}: see --game")
    known = dict.fromkeys(entry.name for entry in seen if not game or entry.game in (game, None))
    what = f"{game or ''} robot".strip()
    raise UsageError(f"{unknown(what, name, known)} Or give FILE.py:Class.")


def project_file(folder: Path) -> Path | None:
    """The registry in `folder`, or in the nearest folder above it."""
    folder = folder.absolute()
    return next((at / FILE for at in (folder, *folder.parents) if (at / FILE).is_file()), None)


def register(path: Path, name: str, game: str, reference: str, *, replace: bool) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name) or name.endswith((".py", ".pyx", ".toml")):
        raise UsageError(f"{brief(name)} cannot be registered: use letters, digits and _ . -")
    if name in built_in(game):
        raise UsageError(f"{name} is a built-in robot: choose another name")
    earlier = (_read(path) if path.exists() else {}).get(game, {}).get(name, reference)
    if earlier != reference and not replace:
        raise UsageError(f"{name} is already {earlier}: choose another name, or add --replace")
    with _editing(path) as document:
        document.setdefault(game, {})[name] = reference


def unregister(folder: Path, name: str, game: str | None) -> None:
    path = project_file(folder)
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
    text = read_text(path, "the registry", 1)
    try:
        entries = tomllib.loads(text)
        for game, table in entries.items():
            if game not in GAME_NAMES or not isinstance(table, dict):
                raise UsageError(unknown("table", game, GAME_NAMES))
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
    draft = path.with_name(f".{path.name}.tmp")
    try:
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        draft.replace(path)
    except OSError as error:
        raise TrickwiseError(f"cannot write {path}: {error.strerror}") from None
