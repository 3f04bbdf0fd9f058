"""Writes a new robot and its test from a template."""

import keyword
import re
import sys
from pathlib import Path
from string import Template

from trickwise.core.errors import UsageError, brief
from trickwise.core.game import game_named
from trickwise.robots import __all__ as imported_names

TEST = Path(__file__).with_name("new_robot_test.py.tmpl")


def write_robot(name: str, game: str, *, cython: bool) -> tuple[Path, Path]:
    """Write a robot and its test, overwriting nothing. `name` may be a path."""
    robots = game_named(game).robots
    suffix = ".pyx" if cython or name.endswith(".pyx") else ".py"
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
        "game": game,
        "placeholder": robots.placeholder,
    }
    robot.parent.mkdir(parents=True, exist_ok=True)
    for path, template in ((robot, robots.folder / f"new_robot{suffix}.tmpl"), (test, TEST)):
        path.write_text(Template(template.read_text("utf-8")).substitute(words), encoding="utf-8")
    return robot, test
