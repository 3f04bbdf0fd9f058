"""Lists what is public, a line for each name. Run it to rewrite the list of unreleased names.

A release's list is never rewritten. To freeze a new one, give its number as an argument.
"""

import dataclasses
import inspect
import re
import sys
from pathlib import Path

import click

import trickwise
import trickwise.games
import trickwise.gymnasium
import trickwise.openspiel
import trickwise.pettingzoo
import trickwise.robots
from trickwise.commands.main import SUMMARIES, command_named
from trickwise.tournament.config.options import OPTIONS

UNRELEASED = Path(__file__).parents[1] / "fixtures" / "public" / "unreleased.txt"
RELEASES = sorted(UNRELEASED.parent.glob("[0-9]*.txt"))
STRUCTS = "view_t", "tricks_t", "bridge_t", "spades_t", "options_t", "schafkopf_t", "tariff_t"


def parameters(function):
    try:
        declared = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # Cython puts the signature in the docstring.
        written = (
            re.match(r"[\w.]+\((.*)\)", function.__doc__ or "") if callable(function) else None
        )
        names = re.findall(r"(\w+)(?:=[^,]*)?(?:,|$)", written[1]) if written else []
        return [name for name in names if name not in ("self", "cls")]
    return [each.name for each in declared if each.name not in ("self", "cls", "_text")]


def members(kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("trickwise")]
    names = {name for base in own for name in vars(base)}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    return sorted(name for name in names if not name.startswith("_"))


def python_names(module):
    for name in module.__all__:
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.isclass(value):
            yield path, members(value)
            for member in ("__init__", *members(value)):
                function = getattr(value, member, None)
                is_own = inspect.isfunction(function) or member != "__init__"
                if is_own and inspect.isroutine(function) and parameters(function):
                    yield f"{path}.{member}()", parameters(function)
        else:
            yield f"{path}()" if callable(value) else path, parameters(value)


def flags(command, path):
    yield path, [flag for each in command.params for flag in each.opts if flag.startswith("-")]
    for name, inner in command.commands.items() if isinstance(command, click.Group) else ():
        yield from flags(inner, f"{path} {name}")


def cimports():
    for path in sorted(Path(trickwise.robots.__file__).parent.glob("*/compiled.pxd")):
        lists = re.findall(r"cimport (\([^)]*\)|.*)", path.read_text().partition("\n")[2])
        yield f"cimport {path.parent.name}", sorted(re.findall(r"\w+", " ".join(lists)))


def struct_fields():
    package = Path(trickwise.robots.__file__).parents[1]
    text = "\n".join(path.read_text() for path in sorted((package / "core").rglob("*.pxd")))
    for name, body in re.findall(r"ctypedef struct (\w+):\n((?:    .*\n)+)", text):
        if name in STRUCTS:
            lines = re.sub(r" *#.*|\[.*?\]", "", body)
            yield f"struct {name}", sorted(re.findall(r"(\w+)(?:,|$)", lines, re.MULTILINE))


def surface():
    """Each public thing, with its members, parameters or flags."""
    found = [*python_names(trickwise), ("options of match and run", [*OPTIONS])]
    found += [*python_names(trickwise.robots), *cimports(), *struct_fields()]
    found += [*python_names(trickwise.games), *python_names(trickwise.gymnasium)]
    found += [*python_names(trickwise.openspiel), *python_names(trickwise.pettingzoo)]
    found += [
        each for name in SUMMARIES for each in flags(command_named(name), f"trickwise {name}")
    ]
    return dict(found)


def listed(path):
    lines = (line.partition(":") for line in path.read_text().splitlines())
    return {name: parts.split() for name, _, parts in lines}


def as_text(names):
    return "".join(" ".join([f"{name}:", *parts]) + "\n" for name, parts in names.items())


def unreleased():
    """What is public now, and is in no release's list."""
    releases = list(map(listed, RELEASES))
    new = {}
    for name, parts in surface().items():
        earlier = [release[name] for release in releases if name in release]
        added = [part for part in parts if not any(part in each for each in earlier)]
        if added or not earlier:
            new[name] = added
    return new


if __name__ == "__main__":
    if sys.argv[1:]:
        with UNRELEASED.with_name(f"{sys.argv[1]}.txt").open("x") as file:
            file.write(as_text(surface()))
    UNRELEASED.write_text("" if sys.argv[1:] else as_text(unreleased()))
