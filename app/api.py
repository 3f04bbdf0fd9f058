"""Tournaments from Python."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any, TypedDict, Unpack

from trickwise.analysis.archive import Archive
from trickwise.analysis.matches import match_between
from trickwise.analysis.results import Results
from trickwise.analysis.verdict import MatchResult
from trickwise.core.deal import Deal
from trickwise.core.errors import UsageError, brief, unknown
from trickwise.robots.base import Robot
from trickwise.tournament.driver import run_tournament
from trickwise.tournament.spec import Spec
from trickwise.tournament.spec_file import read_spec

__all__ = ["import_files", "match", "run"]


class Options(TypedDict, total=False):
    """The options of the commands of the same names. None means unset."""

    game: str | None
    boards: int | None
    seed: str | int | None
    rules: Mapping[str, bool | int | str] | None
    deals: str | os.PathLike[str] | Iterable[Deal[Any] | str] | None
    filter: str | Callable[[Deal[Any]], object] | None
    assigner: str | Callable[[Deal[Any]], object] | None
    format: str | None
    rounds: int | None
    qualifiers: int | None
    knockout_boards: int | None
    sprt: tuple[float, float] | None
    alpha: float | None
    beta: float | None
    out: str | os.PathLike[str] | None
    workers: int | None
    address: str | None
    gpus: int | None
    move_time: float | None
    memory: int | None
    isolate: bool | None
    progress: bool | None


def match(
    robot: str | type[Robot], opponent: str | type[Robot], /, **options: Unpack[Options]
) -> MatchResult:
    """Play two robots against each other. The result is from the first one's side."""
    folder, names = _play([robot, opponent], options)
    with closing(Archive(folder, lean=True)) as archive:
        return match_between(archive, *names)


def run(
    entry: str | os.PathLike[str] | Iterable[str | type[Robot]], /, **options: Unpack[Options]
) -> Results:
    """Play a round robin of some robots, or a TOML spec, whose keys `options` override.

    If a broken robot is set aside, the others play first, and `TrickwiseError` is then raised.
    """
    folder, _ = _play(entry, options)
    return Results(folder)


def import_files(
    *files: str | os.PathLike[str], out: str | os.PathLike[str], strict: bool = False
) -> Results:
    """Make a results folder from PBN and LIN files. Unsound records are logged and left out."""
    from trickwise.analysis.importing import import_into

    for file in files:
        if not isinstance(file, str | os.PathLike):
            raise UsageError(f"give each file's path as an argument, not {brief(file)}")
    return Results(import_into(out, files, strict=strict))


def _play(entry: object, options: Options) -> tuple[Path, list[str]]:
    for name in options.keys() - Options.__optional_keys__:
        raise UsageError(unknown("option", name, sorted(Options.__optional_keys__)))
    settings: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    progress = settings.pop("progress", sys.stderr.isatty())
    if type(settings.get("seed")) is int:
        settings["seed"] = str(Decimal(settings["seed"]))  # `str` alone refuses a huge number.
    if "out" in settings:
        if not isinstance(settings["out"], str | os.PathLike):
            raise UsageError(f"out must be a path, not {brief(settings['out'])}")
        if not os.fspath(settings["out"]):
            raise UsageError("the results folder's name is empty")
        settings["out"] = Path(settings["out"]).expanduser()
    if not isinstance(rules := settings.get("rules", {}), Mapping):
        raise UsageError(f"rules must be a dict of names and values, not {brief(rules)}")
    if isinstance(entry, str | os.PathLike):
        spec = read_spec(Path(entry), settings)
    elif isinstance(entry, Iterable):
        spec = Spec(robots=list(entry), **settings)
    else:
        raise UsageError(f"give a list of robots or the path of a spec, not {brief(entry)}")
    return run_tournament(spec, progress=progress)
