"""Tournaments from Python."""

import os
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import trickwise
from trickwise.analysis.stats.verdict import MatchResult
from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.log import log
from trickwise.robots.base import Robot
from trickwise.tournament.config.options import OPTIONS, MatchOptions, Options
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.config.spec_file import read_spec
from trickwise.tournament.progress import is_watched
from trickwise.tournament.running.run import Run, run_tournament
from trickwise.tournament.store.manifest import read_manifest

if TYPE_CHECKING:
    from trickwise.results import Results

NOTICED_SECONDS, SLOW_BOARD_SECONDS = 2.0, 0.002
P = ParamSpec("P")
_Robot = str | type[Robot] | tuple[str | type[Robot], str | type[Robot]]
_Entry = str | os.PathLike[str] | Iterable[_Robot]


# These two tell type checkers and editors that the keywords are those of `Options`.
def _as_match(
    _: Callable[P, object],
) -> Callable[[Any], Callable[Concatenate[_Robot, _Robot, P], MatchResult]]:
    return lambda function: function


def _as_run(_: Callable[P, object]) -> Callable[[Any], Callable[Concatenate[_Entry, P], "Results"]]:
    return lambda function: function


@_as_match(MatchOptions)
def match(robot: _Robot, opponent: _Robot, /, **options: Any) -> MatchResult:
    """Play two robots against each other, or each `against` a third, from the first one's side."""
    third = options.pop("against", None)
    robots = [robot, opponent] if third is None else [robot, opponent, third]
    folder, names, seconds = _play(robots, options, is_paired=third is not None)
    from trickwise.analysis.matches.head_to_head import match_in

    result = match_in(folder, *names[:2])
    alike = 1 - (result.boards if result.differed is None else result.differed) / result.boards
    is_slow = seconds > max(NOTICED_SECONDS, SLOW_BOARD_SECONDS * result.boards)
    if is_slow and alike >= 0.5 and third is None and read_manifest(folder).definition is None:
        text = "%.0f%% of the boards were bid alike, and --skip-ties would spare their play."
        log.info(text, 100 * alike)
    return result


@_as_run(Options)
def run(entry: _Entry, /, **options: Any) -> "Results":
    """Play a round robin of some robots, or a TOML spec, whose keys `options` override.

    If a broken robot is set aside, the others play first, and `TrickwiseError` is then raised.
    """
    return trickwise.Results(_play(entry, options).folder)


def import_files(
    *files: str | os.PathLike[str], out: str | os.PathLike[str], strict: bool = False
) -> "Results":
    """Make a results folder from PBN and LIN files. Unsound records are logged and left out."""
    from trickwise.analysis.bridge.importing import import_into

    for file in files:
        if not isinstance(file, str | os.PathLike):
            raise UsageError(f"give each file's path as an argument, not {brief(file)}")
    return trickwise.Results(import_into(out, files, strict=strict))


def _play(entry: object, options: Mapping[str, Any], *, is_paired: bool = False) -> Run:
    if unknown_names := options.keys() - OPTIONS.keys():
        raise UsageError(unknown("option", unknown_names.pop(), sorted(OPTIONS)))
    settings: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    settings.setdefault("progress", is_watched())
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
        spec = Spec(robots=list(entry), is_paired=is_paired, **settings)
    else:
        raise UsageError(f"give a list of robots or the path of a spec, not {brief(entry)}")
    return run_tournament(spec, meanwhile=_import_analysis)


def _import_analysis() -> None:
    """DuckDB is slow to import, so that is left until the run has to wait for another process."""
    import_module("trickwise.analysis.matches.head_to_head")
