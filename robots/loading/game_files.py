"""Finds and imports a game in Python, whose files travel as a robot's snapshot does."""

import os
import pickle
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NamedTuple

from trickwise.core.errors import GameError, TrickwiseError, UsageError, brief, unknown
from trickwise.core.files import cache_folder
from trickwise.core.game import COMPILED_GAMES, GAME_NAMES, PYTHON_GAMES, SHIPPED_GAMES
from trickwise.core.python_games.contract import CardGame
from trickwise.core.python_games.name import GameName
from trickwise.core.python_games.outline import Outline, outline_of
from trickwise.core.python_games.watchdog import watch_rules
from trickwise.robots.loading import reads
from trickwise.robots.loading.admission import with_files
from trickwise.robots.loading.entrant import Part
from trickwise.robots.loading.importer import import_from
from trickwise.robots.loading.instances import cause_of
from trickwise.robots.loading.resolve import member, module_in, snapshot_of_module
from trickwise.robots.loading.snapshot import Snapshot, current_digest

ENTRY_POINTS = "trickwise.games"
MAX_BYTES = 4 << 20
"""A game's files go with every task and to every robot's process."""

_from_memory: dict[str, GameName] = {}
"""The latest class of each name that was given as itself, so that a position record can find it."""


class _Files(NamedTuple):
    snapshot: Snapshot
    module: str
    class_name: str
    data: dict[str, bytes]
    """By digest, the files that are not code. The snapshot holds the rest."""


def installed_games() -> dict[str, Any]:
    """Packages' entry points for games, by name."""
    from importlib.metadata import entry_points  # It is slow to import.

    return {point.name: point for point in entry_points(group=ENTRY_POINTS)}


def load_game(given: object) -> GameName:
    """The game that a built-in name, a path, an entry point or a class stands for."""
    if isinstance(given, type) and issubclass(given, CardGame):
        return _of_class(given)
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"a game is a name, a file or a subclass of CardGame, not {brief(given)}")
    if (text := os.fspath(given)) in SHIPPED_GAMES:
        code = resolve_name(SHIPPED_GAMES[text])
        return _named(code, f"version {code.version}", text, None)
    place, _, class_name = (text, "", "") if text.endswith(".py") else text.rpartition(":")
    if place.endswith(".py"):
        if not os.path.isfile(file := Path(place).expanduser()):  # noqa: PTH113
            raise UsageError(f"there is no game file {brief(place, 200)}")
        module, top = module_in(file)
        snapshot = Snapshot(str(top.parent), str(top.parent)).with_files([top])
        origin = os.path.abspath(file) + (class_name and f":{class_name}")  # noqa: PTH100
        return _of_files(snapshot, module, class_name, origin)
    if text in _from_memory:
        return _from_memory[text]
    if not (point := (installed := installed_games()).get(text)):
        hint = unknown("game", text, [*GAME_NAMES, *installed])
        raise UsageError(f"{hint} A game of your own is given as FILE.py.")
    snapshot = snapshot_of_module(point.module, Path(), None)
    return _of_files(replace(snapshot, home=snapshot.root), point.module, point.attr or "", text)


def received_game(outline: Outline, digest: str, origin: str, files: _Files | bytes | None) -> Any:
    """The game that another process has sent, loaded in this one."""
    name = GameName(outline, digest, origin)
    if name.code:
        return name
    if files is None:
        return load_game(origin)
    if isinstance(files, bytes):
        return _named(pickle.loads(files), digest, origin, files)
    code = _class_in(_imported(_at_hand(files), files.module, origin), files.class_name, origin)
    return _named(code, digest, origin, files)


def _of_class(code: type[CardGame]) -> GameName:
    for name, place in SHIPPED_GAMES.items():
        if place == f"{code.__module__}:{code.__qualname__}":
            return load_game(name)
    from trickwise.robots.loading.from_memory import pickled_class  # Few games need it.

    content, digest = pickled_class(code)
    name = _from_memory[str(code.name)] = _named(code, digest, "", content)
    return name


def _of_files(snapshot: Snapshot, module: str, class_name: str, origin: str) -> GameName:
    # A data file that has changed makes another entry, which is imported afresh.
    snapshot = replace(snapshot, entry=sha256(repr(snapshot.digests).encode()).hexdigest()[:16])
    code = _class_in(_imported(snapshot, module, origin), class_name, origin)
    # What it merely mentions may be a robot's secret, and these files go into every sandbox.
    read = [Path(each.path) for each in reads.noted_for(snapshot) if each.stamp]
    read = [path for path in read if snapshot.name_of(path) in snapshot.digests]
    part = with_files(Part(module, "", {}, snapshot.with_files(read)), code.files)
    assert part.snapshot
    snapshot = replace(part.snapshot.without(part.snapshot.spare), spare=frozenset())
    contents = {name: snapshot.content(name) for name in snapshot.digests}
    if sum(map(len, contents.values())) > MAX_BYTES:
        raise UsageError(f"the game {origin} may have {MAX_BYTES >> 20} MiB of files")
    data = {snapshot.digests[n]: each for n, each in contents.items() if n not in snapshot.code}
    # Its own file's name is left out, so that a copy under another name is the same game.
    digest = sha256(repr([code.__qualname__, sorted(snapshot.digests.values())]).encode())
    files = _Files(snapshot, module, code.__qualname__, data)
    return _named(code, digest.hexdigest()[:16], origin, files)


def _imported(snapshot: Snapshot, module: str, origin: str) -> ModuleType:
    try:
        return import_from(snapshot, module)
    except (Exception, SystemExit) as error:
        raise GameError(f"the game {origin} cannot be imported:\n{cause_of(error)}") from None


def _class_in(module: ModuleType, class_name: str, origin: str) -> type[CardGame]:
    games = {
        name: each
        for name, each in vars(module).items()
        if isinstance(each, type) and issubclass(each, CardGame)
        if each.__module__ == module.__name__
    }
    found = member(module, class_name) if class_name else None
    if not class_name and len(games) == 1:
        [found] = games.values()
    if not (isinstance(found, type) and issubclass(found, CardGame)):
        if not games:
            raise UsageError(f"{origin} has no subclass of CardGame")
        raise UsageError(f"add :Class to choose a game of {origin}: {', '.join(games)}")
    return found


def _named(code: type[CardGame], digest: str, origin: str, files: object) -> GameName:
    try:
        if code.name in (*COMPILED_GAMES, PYTHON_GAMES):
            raise UsageError(f"the name {code.name} is taken")
        name = GameName(outline_of(code), digest, origin)
        _ = name.game  # Making it checks the house rules.
    except (TrickwiseError, TypeError, ValueError, KeyError) as error:
        place = f"{origin or code.__module__}, class {code.__name__}"
        raise GameError(f"the game in {place} has a mistake: {error}") from None
    name.code, name.origin, name.files = code, origin, files
    if files:
        watch_rules()
    return name


def _at_hand(files: _Files) -> Snapshot:
    """The snapshot where it lies, if this process can see it there, or else a copy in the cache."""
    snapshot = files.snapshot
    if all(current_digest(snapshot.path_of(n)) == each for n, each in snapshot.digests.items()):
        return snapshot
    tree = cache_folder() / "games" / sha256(snapshot.place.encode()).hexdigest()[:16]
    if not tree.is_dir():
        tree.parent.mkdir(exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=tree.parent))
        snapshot.copy("/", draft, files.data.__getitem__)
        with suppress(OSError):  # Another process has made the same copy meanwhile.
            draft.rename(tree)
        shutil.rmtree(draft, ignore_errors=True)
    return snapshot.under(str(tree))
