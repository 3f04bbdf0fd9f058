"""The options of a tournament, declared once for Python, spec files and the command line."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import Any, NamedTuple

from trickwise.core.deal import Deal
from trickwise.core.game import DEFAULT_GAME, GAME_NAMES
from trickwise.core.rules import RuleValue

MAX_ROBOTS = 100
MAX_BOARDS = 1_000_000_000


class Declaration(NamedTuple):
    kind: Any
    """The value's type in a spec file. None if a file cannot set it."""
    limits: tuple[float, float] | None = None
    metavar: str | None = None
    help: str = ""
    """For the flag of the same name. There is no flag without it."""
    default: object = None
    """Only for the help: an unset option first takes the value of the folder being resumed."""


def option(*declaration: Any) -> Any:
    return field(default=None, metadata={"declaration": Declaration(*declaration)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """None leaves an option unset. docs/tournaments.md explains each."""

    game: str | PathLike[str] | type | None = option(
        str,
        None,
        "NAME|FILE.py",
        f"The game: {', '.join(GAME_NAMES)}, or your own.",
        f"the robots' own, or {DEFAULT_GAME}",
    )
    boards: int | None = option(int, (1, MAX_BOARDS), "N", "Boards a pairing.", 1000)
    seed: str | int | None = option(
        str | int, None, None, "Fixes the deals.", "the folder's own, or random"
    )
    rules: Mapping[str, object] | None = option(dict[str, RuleValue])
    deals: str | PathLike[str] | Iterable[Deal[Any] | str] | None = option(
        str,
        None,
        "FILE|DIR",
        "Play a file's deals (PBN, LIN or one a line), or a results folder's boards.",
    )
    filter: str | Callable[[Deal[Any]], object] | None = option(
        str, None, "FILE.py:FUNCTION", "Play only the deals that it keeps."
    )
    assigner: str | Callable[[Deal[Any]], object] | None = option(
        str, None, "standard|FILE.py:FUNCTION", "Assign contracts, to compare card play alone."
    )
    format: str | None = option(str)
    rounds: int | None = option(int, (1, MAX_ROBOTS))
    qualifiers: int | None = option(int, (2, MAX_ROBOTS))
    knockout_boards: int | None = option(int, (1, MAX_BOARDS))
    sprt: tuple[float, float] | None = option(
        tuple[float, float],
        None,
        "LOW HIGH",
        "Play until the boards decide between these margins a board. --boards is then the cap.",
    )
    alpha: float | None = option(float, (1e-9, 0.4), "P", "The chance of passing at LOW.", 0.05)
    beta: float | None = option(float, (1e-9, 0.4), "P", "The chance of failing at HIGH.", 0.05)
    out: str | PathLike[str] | None = option(
        str, None, "DIR", "The results folder.", "a new one under results/"
    )
    label: str | None = option(str, None, "TEXT", "What the run tries, for `trickwise history`.")
    workers: int | None = option(
        int, (0, 100_000), "N", "Shards played at once; 0 plays in this process.", "all cores"
    )
    address: str | None = option(
        str, None, "HOST:PORT|auto|local", "The Ray cluster to use.", "RAY_ADDRESS, or local"
    )
    gpus: int | None = option(int, (0, 1000), "N", "GPUs on this machine that robots may use.")
    move_time: float | None = option(float, (0.001, 10**6), "SECONDS", "The limit for a move.", 10)
    memory: int | None = option(
        int, (50, 10**8), "MB", "How much a playing process may grow.", 2000
    )
    isolate: bool | None = option(bool, None, None, "Give each seat a process of its own.")
    sandbox: bool | None = option(
        bool, None, None, "Isolate each seat in a sandbox, for strangers' code. Linux only."
    )
    audit: bool | None = option(
        bool, None, None, "Have a fresh process repeat some of each user's robot's moves.", "audit"
    )
    skip_ties: bool | None = option(
        bool, None, None, "Leave the cards unplayed where a board is certain to tie."
    )
    progress: bool | None = option(None)


@dataclass(frozen=True, kw_only=True)
class MatchOptions(Options):
    against: str | type[Any] | None = None
    """A third robot, which both meet on the same deals. The verdict is on the difference."""


OPTIONS: dict[str, Declaration] = {o.name: o.metadata["declaration"] for o in fields(Options)}
