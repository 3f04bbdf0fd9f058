"""What a user asks for. What is left unset comes from the folder being resumed, or a default."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from trickwise.core.errors import UsageError, brief
from trickwise.core.game import game_named
from trickwise.core.rules import Rules
from trickwise.robots.resolve import RobotName

MAX_ROBOTS = 100
MAX_SEED = 1000
LIMITS = {
    "boards": (1, 1_000_000_000),
    "move_time": (0.001, 1_000_000),
    "memory": (50, 100_000_000),
    "workers": (0, 100_000),
    "gpus": (0, 1000),
}


class SettingError(UsageError):
    """A bad value. `key` lets a spec file point at its line."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True, kw_only=True)
class Spec:
    robots: Sequence[RobotName]
    folder: Path = Path()
    """What robots' paths are relative to."""
    game: str = "bridge"
    rules: Mapping[str, object] = field(default_factory=dict)
    boards: int | None = None
    seed: str | None = None
    deals: Path | Sequence[object] | None = None
    filter: str | Callable[..., object] | None = None
    assigner: str | Callable[..., object] | None = None
    move_time: float | None = None
    memory: int | None = None
    isolate: bool | None = None
    out: Path | None = None
    workers: int | None = None
    address: str | None = None
    gpus: int | None = None

    def __post_init__(self) -> None:
        if not 2 <= len(self.robots) <= MAX_ROBOTS:
            count = len(self.robots)
            raise SettingError("robots", f"a tournament has 2 to {MAX_ROBOTS} robots, not {count}")
        for key, (low, high) in LIMITS.items():
            _check_number(key, getattr(self, key), low, high)
        seed = self.seed
        if not (seed is None or (isinstance(seed, str) and seed.isprintable())):
            raise SettingError("seed", f"the seed must be one line of text, not {brief(seed)}")
        if seed is not None and not 0 < len(seed) <= MAX_SEED:
            raise SettingError("seed", f"the seed must have 1 to {MAX_SEED} characters")
        if self.address is not None and self.workers == 0:
            raise SettingError("address", "0 workers play in this process, so not on a cluster")
        if self.address is not None and self.gpus:
            raise SettingError("gpus", "gpus is for a local run: a cluster knows its own")
        if self.deals is not None and self.filter is not None:
            raise SettingError("filter", "deals are either given or filtered, not both")
        rules = self.checked_rules()
        game_named(self.game).adjudicator(rules)  # Its solver may be missing.

    def checked_rules(self) -> Rules:
        key = "game"
        try:
            rules = game_named(self.game).rules
            for key, value in self.rules.items():
                rules.read({key: value})
            key = "rules"
            return rules.read(self.rules)
        except UsageError as error:
            raise SettingError(key, str(error)) from None


def _check_number(key: str, value: object, low: float, high: float) -> None:
    kinds = (int,) if isinstance(low, int) else (int, float)
    if value is None:
        return
    number = value if isinstance(value, kinds) and not isinstance(value, bool) else math.nan
    if not low <= number <= high:
        kind = "a whole number" if isinstance(low, int) else "a number"
        raise SettingError(key, f"{key} must be {kind} from {low} to {high:,}, not {brief(value)}")
