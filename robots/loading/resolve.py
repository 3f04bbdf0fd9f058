"""From the names that a user gives to entrants. Nothing here imports a robot."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from trickwise.core.errors import UsageError, brief
from trickwise.robots.base import Robot
from trickwise.robots.loading.command import folder_of, program_files
from trickwise.robots.loading.entrant import Entrant, Part
from trickwise.robots.loading.interpreters import (
    installed_at,
    installed_here,
    interpreter,
    names_python,
)
from trickwise.robots.loading.named_files import LITTER, WEIGHTS, module_files
from trickwise.robots.loading.reference import Mention, Reference, read_reference
from trickwise.robots.loading.registry import look_up
from trickwise.robots.loading.revision_checks import NotAsCommitted, check_program, with_libraries
from trickwise.robots.loading.revisions import Checkout, checkout_of, commit_of
from trickwise.robots.loading.snapshot import Snapshot
from trickwise.robots.loading.table_files import read_table_files, table_paths

RobotName = str | type[Robot] | tuple[str | type[Robot], str | type[Robot]] | Reference
PROGRAM = "program"
IN_MEMORY = "__main__"
"""Stands for the module of a class or a function that no file holds."""


def as_reference(robot: object, folder: Path = Path()) -> Reference:
    if isinstance(robot, Reference):
        return robot
    if isinstance(robot, str):
        return read_reference(robot, folder)
    if isinstance(robot, tuple) and len(robot) == 2:  # A bidder and a player.
        bidder, player = (as_reference(each, folder) for each in robot)
        return Reference((bidder.mentions[0], player.mentions[-1]), bidder.alias)
    if not (isinstance(robot, type) and issubclass(robot, Robot)):
        raise UsageError(
            f"{brief(robot)} is not a robot: give its name, its class, or a pair of those"
        )
    return _reference_to(robot)


def _reference_to(named: Any) -> Reference:
    """The reference to a class or a function: by its file, if it stands at the top of one."""
    module, name = getattr(named, "__module__", None) or "", getattr(named, "__qualname__", "<")
    file = getattr(home := sys.modules.get(module), "__file__", None)
    # A class made by `type()`, or defined twice, may bear a name that stands for another.
    if home and member(home, name) is not named:
        name = next((word for word, value in vars(home).items() if value is named), "<")
    if not file or not Path(file).is_file() or "<" in name:
        name = re.sub(r"\W", "", getattr(named, "__name__", "")) or "function"
        return Reference((Mention(f"{IN_MEMORY}:{name}", live=named),))
    place = file if file.endswith(".py") and not module.startswith("trickwise.") else module
    return Reference((Mention(f"{place}:{name}", live=named),))


def resolve_all(robots: Sequence[RobotName], game: str, folder: Path) -> list[Entrant]:
    """Entrants with distinct names. Paths are relative to `folder`."""
    references = [as_reference(robot, folder) for robot in robots]
    aliases = [reference.alias for reference in references if reference.alias]
    if twice := {alias for alias in aliases if aliases.count(alias) > 1}:
        raise UsageError(f"two robots are named {brief(min(twice))}")
    entrants: list[Entrant] = []
    for reference in references:
        entrant = resolve(reference, game, folder)
        if not reference.alias:
            taken = {*aliases, *(each.name for each in entrants)}
            entrant = replace(entrant, name=_free_name(reference, references, taken))
        entrants.append(entrant)
    return entrants


def _free_name(reference: Reference, entered: list[Reference], taken: set[str]) -> str:
    """The short name, or the whole text if another robot would have the same short name."""
    rivals = {each.alias or each.short for each in entered if each != reference}
    name = str(reference) if reference.short in rivals else reference.short
    numbered = (f"{name}#{number}" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each not in taken)


def resolve(robot: object, game: str | None, folder: Path = Path()) -> Entrant:
    """Find the class, parameters and files of a robot given as text or as a class.

    Paths are relative to `folder`. With no game, a registered name stands for its first robot.
    """
    reference = as_reference(robot, folder)
    try:
        entry = sha256(str(reference).encode()).hexdigest()[:16]
        parts = tuple(_part(*each, entry) for each in _spelled_out(reference, game, folder, ()))
    except OSError as error:
        raise UsageError(f"robot {reference}: {error.filename}: {error.strerror}") from None
    except NotAsCommitted as error:
        raise UsageError(f"robot {reference}: {error}") from None
    if parts[0].code and not parts[-1].code and "python" in parts[-1].parameters:
        raise UsageError(f"robot {reference}: python= belongs before the +, with your own robot")
    if len({part.python for part in parts if part.code}) > 1:
        raise UsageError(f"robot {reference}: two joined robots must run on the same Python")
    pinned = Reference(tuple(_pinned(each, game, folder) for each in reference.mentions))
    return Entrant(reference.alias or reference.short, str(pinned), parts)


def _pinned(mention: Mention, game: str | None, folder: Path) -> Mention:
    """The mention with its commit in place of a revision such as HEAD, which will move on."""
    if not mention.revision:
        return mention
    for each, at in _spelled_out(Reference((mention,)), game, folder, ()):
        if each.revision and (path := _versioned_path(each)):
            return replace(mention, revision=commit_of(at / path, each.revision))
    return mention


def _versioned_path(mention: Mention) -> Path | None:
    """What a revision applies to: the robot's file, a program's folder, or bidding tables."""
    place = mention.target
    if not place.endswith((".py", ".pyx")):
        place = place.rpartition(":")[0]
    if place.endswith((".py", ".pyx")):
        return Path(place).expanduser()
    if _is_program(mention):
        return Path(str(mention.parameters.get("folder", "."))).expanduser()
    tables = mention.parameters.get("tables")
    return None if tables is None else Path(str(tables)).expanduser()


def resolve_function(role: str, function: object, folder: Path) -> Entrant:
    """A filter or an assigner, given as a function or as `file.py:function`."""
    reference = read_reference(function) if isinstance(function, str) else _reference_to(function)
    if len(reference.mentions) > 1 or _is_name(reference.mentions[0].target):
        forms = "`standard` or FILE.py:function" if role == "assigner" else "FILE.py:function"
        raise UsageError(f"the {role} must be {forms}, not {brief(str(reference))}")
    if (entrant := resolve(reference, None, folder)).python:
        raise UsageError(f"the {role} runs on Trickwise's own Python: only a robot may name one")
    return replace(entrant, name=role)


def member(owner: Any, dotted_name: str) -> Any:
    """The attribute of a module or class that a name such as `Outer.Inner` leads to, or None."""
    return reduce(lambda at, word: getattr(at, word, None), dotted_name.split("."), owner)


def _is_name(target: str) -> bool:
    return ":" not in target and not target.endswith((".py", ".pyx"))


def _spelled_out(
    reference: Reference, game: str | None, folder: Path, within: tuple[str, ...]
) -> list[tuple[Mention, Path]]:
    """The bidder and any other player, with registered names replaced by what they stand for."""
    sides = []
    for mention in reference.mentions:
        if not _is_name(mention.target):
            sides.append([(mention, folder)])
            continue
        if mention.target in within:
            raise UsageError(f"the robot {mention.target} is registered as itself")
        entry = look_up(mention.target, game, folder)
        inner = read_reference(entry.reference, entry.folder)
        found = _spelled_out(inner, entry.game or game, entry.folder, (*within, entry.name))
        if mention.parameters and len(found) > 1:
            raise UsageError(f"{entry.name} joins two robots, so give parameters to those: {inner}")
        given = [
            (replace(each, parameters={**each.parameters, **mention.parameters}), at)
            for each, at in found
        ]
        # In a registered join, a revision is meant for the user's own half.
        is_meant = [len(given) == 1 or bool(_versioned_path(each)) for each, _ in given]
        sides.append(
            [
                (replace(each, revision=mention.revision), at)
                if mention.revision and (takes_it or not any(is_meant))
                else (each, at)
                for (each, at), takes_it in zip(given, is_meant, strict=True)
            ]
        )
    return sides[0] if len(sides) == 1 else [sides[0][0], sides[1][-1]]


def _is_program(mention: Mention) -> bool:
    place = mention.target.rpartition(":")[0]
    is_ours = place.startswith("trickwise.") and place.endswith(f".{PROGRAM}")
    return is_ours and "command" in mention.parameters


def _part(mention: Mention, folder: Path, entry: str) -> Part:
    target, checkout = mention.target, None
    place, class_name = target, ""  # A file's only robot needs no naming.
    if not target.endswith((".py", ".pyx")):
        place, _, class_name = target.rpartition(":")
    if mention.revision:
        if not (path := _versioned_path(mention)):
            raise UsageError(
                f"@{mention.revision} needs a robot's file, a program, or sayc with its tables"
            )
        checkout = checkout_of(folder / path, mention.revision)
    part = Part(place, class_name, mention.parameters, None, live=mention.live)
    if _is_program(mention):
        part = _as_program(part, folder, checkout)
    else:
        part = _with_parameters(_with_code(part, folder, checkout), folder, checkout)
    return replace(part, snapshot=part.snapshot and replace(part.snapshot, entry=entry))


def _as_program(part: Part, base: Path, checkout: Checkout | None) -> Part:
    folder = folder_of(part.parameters, base)
    if checkout:
        program = program_files(part.parameters, folder, checkout.locate)
        check_program(program, program_files(part.parameters, folder), checkout)
    else:
        program = program_files(part.parameters, folder)
    program.check_runnable()
    word = program.command.installed
    watched = {word: _stamp(Path(found))} if word and (found := shutil.which(word)) else {}
    return replace(part, snapshot=program.snapshot, command=program.command, watched=watched)


def _with_code(part: Part, folder: Path, checkout: Checkout | None) -> Part:
    """The part with its module and that module's files. So far `module` is as it was written."""
    place, here = part.module, os.getcwd()  # noqa: PTH109
    if place.endswith((".py", ".pyx")):
        file = folder / Path(place).expanduser()
        module, top = module_in(checkout.committed(file) if checkout else file)
        snapshot = Snapshot(str(top.parent), here)
        if checkout:
            home = checkout.locate(Path(here))
            snapshot = replace(snapshot, home=str(home), origin=checkout.origin)
            home.mkdir(parents=True, exist_ok=True)
        snapshot = snapshot.with_files([top])
        snapshot = with_libraries(snapshot, checkout) if checkout else snapshot
        return replace(part, module=module, snapshot=snapshot)
    if place == IN_MEMORY and part.live is not None:
        return replace(part, snapshot=Snapshot(here, here))
    if place.startswith("trickwise."):
        return part
    return replace(part, snapshot=snapshot_of_module(place, folder, part.parameters.get("python")))


def _with_parameters(part: Part, folder: Path, checkout: Checkout | None) -> Part:
    """The part with the interpreter, the tables and the files that its parameters name."""
    parameters, here = dict(part.parameters), os.getcwd()  # noqa: PTH109
    python = parameters.get("python")
    if part.code and python is not None and names_python(python, part.code.code, folder):
        part = replace(part, has_python=True, python=interpreter(parameters.pop("python"), folder))
    tables = folder / Path(str(parameters.get("tables", ""))).expanduser()
    if "tables" in parameters and (not part.code or table_paths(tables)):
        del parameters["tables"]
        part = replace(
            part, tables=read_table_files(checkout.committed(tables) if checkout else tables)
        )
    snapshot, inputs, watched = part.snapshot or Snapshot(here, here), {}, {}
    for name, value in parameters.items():
        if not (isinstance(value, str) and value):
            continue
        path = Path(os.path.normpath(folder.absolute() / value))
        if checkout and os.path.exists(checkout.locate(path)):  # noqa: PTH110
            path = checkout.locate(path)  # A file that git does not keep is taken as it is today.
        if not os.path.exists(path):  # noqa: PTH110
            continue
        if _is_input(value, path):
            snapshot, inputs[name] = snapshot.with_files([path]), snapshot.name_of(path)
            continue
        watched[name] = _stamp(path)
        if part.code and not Path(value).is_absolute() and path.suffix not in LITTER:
            snapshot = replace(snapshot.with_files([path], spare=True), needs_home=True)
    has_files = part.snapshot or inputs
    return replace(part, snapshot=snapshot if has_files else None, inputs=inputs, watched=watched)


def _stamp(path: Path) -> str:
    facts = path.stat()
    return f"{facts.st_size} {facts.st_mtime_ns}"


def _is_input(value: str, path: Path) -> bool:
    """Whether a parameter's path is an input, as weights are. Any other may be for output."""
    if not path.is_file() or path.suffix in LITTER:
        return False
    return path.suffix in WEIGHTS if Path(value).is_absolute() else "." in value or "/" in value


def rebased(reference: Reference, source: Path, target: Path) -> Reference:
    """The reference that means from the folder `target` what this one means from `source`."""

    def moved(path: str) -> str:
        is_fixed = Path(path).expanduser().is_absolute()
        return path if is_fixed else os.path.relpath(source / path, target)

    def mention(given: Mention) -> Mention:
        place, colon, class_name = given.target.partition(":")
        if place.endswith((".py", ".pyx")):
            place = moved(place)
        elif colon and (local := module_files(source, place.replace(".", "/"))):
            file = local[0] / "__init__.py" if local[0].is_dir() else local[0]
            place = moved(str(file.relative_to(source)))
        parameters = dict(given.parameters)
        if place == PROGRAM and "command" in parameters:
            if (folder := moved(str(parameters.pop("folder", ".")))) != ".":
                parameters["folder"] = folder
            return Mention(place, parameters, revision=given.revision)
        for name, value in parameters.items():
            with suppress(OSError, ValueError):
                path = source / str(value)
                is_environment = name == "python" and (path / "bin" / "python").exists()
                is_folder = is_environment or (name == "tables" and table_paths(path))
                if isinstance(value, str) and (is_folder or _is_input(value, path)):
                    parameters[name] = moved(value)
        return Mention(place + colon + class_name, parameters, revision=given.revision)

    return Reference(tuple(map(mention, reference.mentions)))


def holder_of(part: Part, value: object) -> ModuleType:
    """A module that holds just a part's class or function."""
    holder = module = ModuleType(part.module)
    *outer, name = part.class_name.split(".")
    for word in outer:
        setattr(holder, word, holder := ModuleType(word))
    setattr(holder, name, value)
    return module


def module_in(given: Path) -> tuple[str, Path]:
    """A file's module, and its outermost package or else the file itself."""
    if not given.is_file():
        raise UsageError(f"there is no robot file {given}")
    path = Path(os.path.normpath(given.absolute()))
    if "." in path.stem:
        raise UsageError(f"Python cannot import {given}: its name has a second dot")
    top = path
    while (top.parent / "__init__.py").is_file() and top.parent.name.isidentifier():
        top = top.parent
    module = ".".join(path.relative_to(top.parent).with_suffix("").parts)
    return module.removesuffix(".__init__"), top


def snapshot_of_module(module: str, folder: Path, python: object) -> Snapshot:
    top = module.partition(".")[0]
    root = folder.absolute()
    if not module_files(root, top):
        place = ""
        with suppress(UsageError):  # The parameter may be the robot's own.
            if python and (other := interpreter(python, folder)):
                place = installed_at(other, top)
        if not (place := place or installed_here(top)) or not Path(place).exists():
            raise UsageError(f"there is no module {brief(top)}, installed or in {root}")
        root = Path(place).absolute().parent
    return Snapshot(str(root), str(Path.cwd())).with_files(module_files(root, top) or [root / top])
