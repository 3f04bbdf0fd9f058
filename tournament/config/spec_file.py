"""Reads a tournament's spec from TOML."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from trickwise.core.errors import UsageError, unknown
from trickwise.core.files import read_text
from trickwise.robots.loading.reference import Parameter, Reference, read_reference
from trickwise.robots.loading.resolve import resolve
from trickwise.tournament.config.options import OPTIONS
from trickwise.tournament.config.spec import SettingError, Spec


class _Robot(Struct):
    robot: str
    name: str | None = None
    parameters: dict[str, Parameter] = {}
    python: str | None = None


_KEYS = [(name, option.kind | None, None) for name, option in OPTIONS.items() if option.kind]
_File: Any = msgspec.defstruct("_File", [("robots", list[str | _Robot]), *_KEYS])


def read_spec(path: Path, overrides: dict[str, Any]) -> Spec:
    """The spec in a TOML file. `overrides` are settings that take precedence over the file's."""
    text = read_text(path, "the spec", 1)
    try:
        content = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    try:
        settings = _settings(content, path.parent)
        rules = settings.get("rules", {}) | overrides.get("rules", {})
        spec = Spec(**settings | overrides | {"rules": rules}, file=path, overridden=set(overrides))
        _check_robots(spec)
        return spec
    except SettingError as error:
        if error.key in overrides.keys() - {"rules"} or error.key in overrides.get("rules", ()):
            raise
        raise UsageError(f"{path}{_line_of(error.key, text)}: {error}") from None


def _settings(content: dict[str, Any], folder: Path) -> dict[str, Any]:
    content = _known_keys(content, _File)
    if isinstance(robots := content.get("robots"), list):
        content["robots"] = [_known_keys(r, _Robot) if isinstance(r, dict) else r for r in robots]
    try:
        file = msgspec.convert(content, _File)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).replace("`", "").partition(" - at $.")
        problem = problem.replace(" | null", "").replace("Object missing required field", "no key")
        key = re.split(r"\W", place)[0]
        raise SettingError(key, f"{place}: {problem}".removeprefix(": ")) from None
    settings = {
        key: value for key, value in msgspec.structs.asdict(file).items() if value is not None
    }
    settings["robots"] = [_reference(robot) for robot in file.robots]
    if file.seed is not None:
        settings["seed"] = str(file.seed)
    for key in settings.keys() & {"out", "deals"}:
        settings[key] = folder / Path(settings[key]).expanduser()
    if file.rules:
        settings["rules"] = {name.replace("-", "_"): value for name, value in file.rules.items()}
    return settings | {"folder": folder}


def _known_keys(table: dict[str, Any], kind: type[Struct]) -> dict[str, Any]:
    known: dict[str, Any] = {}
    for written, value in table.items():
        key = written.replace("-", "_")  # As the command line spells it.
        if key not in kind.__struct_fields__:
            raise SettingError(written, unknown("key", written, kind.__struct_fields__))
        if key in known:
            raise SettingError(written, f"{key} is given twice")
        known[key] = value
    return known


def _reference(robot: str | _Robot) -> Reference:
    robot = _Robot(robot) if isinstance(robot, str) else robot
    try:
        reference = read_reference(robot.robot)
        parameters = robot.parameters | ({} if robot.python is None else {"python": robot.python})
        if parameters and len(reference.mentions) > 1:
            raise UsageError("give two joined robots their parameters in the text: a,x=1+b,y=2")
        first, *rest = reference.mentions
        first = replace(first, parameters={**first.parameters, **parameters})
        alias = reference.alias if robot.name is None else robot.name
        return replace(reference, mentions=(first, *rest), alias=alias)
    except UsageError as error:
        raise SettingError(robot.robot, str(error)) from None


def _check_robots(spec: Spec) -> None:
    for reference in spec.robots:
        assert isinstance(reference, Reference)
        try:
            resolve(reference, spec.game, spec.folder)
        except UsageError as error:
            raise SettingError(str(reference).partition(",")[0], str(error)) from None


def _line_of(key: str, text: str) -> str:
    """Text such as ", line 3" for where a key is set or a robot named. `tomllib` does not say."""
    spelled = re.escape(key).replace("_", "[_-]")
    pattern = rf"""(^|[{{,.])\s*{spelled}\s*[=.]|^\s*\[+{spelled}\]|["'=]{spelled}["',]"""
    for number, line in enumerate(text.split("\n"), 1):
        if key and not line.lstrip().startswith("#") and re.search(pattern, line):
            return f", line {number}"
    return ""
