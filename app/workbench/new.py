"""Writes a new robot from a template: in Python with a test, or as a program."""

import keyword
import os
import re
import shlex
import sys
from pathlib import Path
from string import Template

from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.game import DEFAULT_GAME, GAME_NAMES, PYTHON_GAMES, family_of, game_named
from trickwise.robots import __all__ as imported_names

TEMPLATES = Path(__file__).with_name("templates")
SUFFIXES = {"python": ".py", "cython": ".pyx", "javascript": ".js", "c++": ".cpp"}
OTHER_NAMES = {"js": "javascript", "node": "javascript", "cpp": "c++", "cxx": "c++"}


def language_of(name: str, given: str | None) -> str:
    """The language that was asked for, or else that of the name's ending."""
    if given is None:
        return next((each for each, end in SUFFIXES.items() if name.endswith(end)), "python")
    if (language := OTHER_NAMES.get(given.lower(), given.lower())) not in SUFFIXES:
        raise UsageError(unknown("language", given, SUFFIXES))
    return language


def write_program(name: str, game: str, language: str) -> tuple[Path, list[str]]:
    """Write a program, overwriting nothing. Returns it, and the commands that register it."""
    suffix = SUFFIXES[language]
    given = Path(name.removesuffix(suffix))
    if not re.fullmatch(r"[A-Za-z][\w-]{0,60}", given.name, re.ASCII):
        raise UsageError(f"{brief(name)} cannot name a robot: use letters, digits and _")
    if given.name in game_named(game).robots.built_in:
        raise UsageError(f"{given.name} is a built-in robot: choose another name")
    if (path := given.with_suffix(suffix)).exists():
        raise UsageError(f"{path} exists already")
    source, binary = shlex.quote(str(path)), shlex.quote(os.path.join(".", given))  # noqa: PTH118
    steps = [f"c++ -O2 -o {binary} {source}"] if language == "c++" else []
    command = binary if steps else f"node {source}"
    entry = shlex.quote(f'program,command="{command}"')
    flag = "" if game == DEFAULT_GAME else f" --game {shlex.quote(game)}"
    steps.append(f"trickwise robots add {given.name} {entry}{flag}")
    template = Template((TEMPLATES / f"robot{suffix}.tmpl").read_text("utf-8"))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(template.safe_substitute(steps="\n//   ".join(steps)), encoding="utf-8")
    return path, steps


def write_robot(name: str, game: str, *, cython: bool) -> tuple[Path, Path]:
    """Write a robot and its test, overwriting nothing. `name` may be a path."""
    found = game_named(game)
    robots, in_python = found.robots, found.in_python
    suffix = ".pyx" if cython or name.endswith(".pyx") else ".py"
    if in_python and suffix == ".pyx":
        raise UsageError(f"{found.name} is written in Python, and takes no robots in Cython")
    given = Path(name.removesuffix(suffix))
    module = given.name.replace("-", "_")
    if not re.fullmatch(r"[A-Za-z]\w{0,60}", module, re.ASCII) or keyword.iskeyword(module):
        raise UsageError(f"{brief(name)} cannot name a robot: use letters, digits and _")
    class_name = "".join(word[:1].upper() + word[1:] for word in module.split("_"))
    taken = {*sys.stdlib_module_names, *robots.built_in, "trickwise", "none", "true", "false"}
    if module.lower() in taken or class_name in imported_names:
        raise UsageError(f"{module} is taken, by Python or by Trickwise: choose another name")
    robot, test = given.with_name(module + suffix), given.with_name(f"test_{module}.py")
    for path in (robot.with_suffix(".py"), robot.with_suffix(".pyx"), test):
        if path.exists():
            raise UsageError(f"{path} exists already")
    words = {
        "Name": class_name,
        "file": robot.name,
        "game": found.reference,
        "game_name": found.name,
        "placeholder": robots.placeholder,
    }
    robot.parent.mkdir(parents=True, exist_ok=True)
    tests = "test_any_robot.py" if in_python else "test_robot.py"
    for path, name in ((robot, f"{family_of(game)}{suffix}"), (test, tests)):
        template = TEMPLATES / f"{name}.tmpl"
        path.write_text(Template(template.read_text("utf-8")).substitute(words), encoding="utf-8")
    return robot, test


def write_game(name: str) -> Path:
    """Write a game, overwriting nothing. `name` may be a path."""
    given = Path(name.removesuffix(".py"))
    module = given.name.replace("-", "_").lower()
    if not re.fullmatch(r"[a-z]\w{0,29}", module, re.ASCII) or keyword.iskeyword(module):
        raise UsageError(f"{brief(name)} cannot name a game: use up to 30 letters, digits and _")
    class_name = module.title().replace("_", "")
    taken = {*sys.stdlib_module_names, *GAME_NAMES, PYTHON_GAMES, "trickwise", "pack", "card_game"}
    if module in taken or keyword.iskeyword(class_name):
        raise UsageError(f"{module} is taken, by Python or by Trickwise: choose another name")
    if (path := given.with_name(f"{module}.py")).exists():
        raise UsageError(f"{path} exists already")
    path.parent.mkdir(parents=True, exist_ok=True)
    template = Template((TEMPLATES / "game.py.tmpl").read_text("utf-8"))
    path.write_text(template.substitute(Name=class_name, name=module), encoding="utf-8")
    return path


def write_tables(name: str) -> Path:
    """Copy `sayc`'s tables into a new or empty folder."""
    from trickwise.robots.bridge.sayc.sources import FOLDER

    folder = Path(name)
    if not name.strip() or not name.isprintable():
        raise UsageError(f"{brief(name)} cannot name a folder")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(f"{folder} exists already")
    folder.mkdir(parents=True, exist_ok=True)
    for path in FOLDER.glob("*.bids"):
        (folder / path.name).write_bytes(path.read_bytes())
    return folder
