"""A tournament as asked for. What is unset comes from the folder being resumed, or a default."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from trickwise.core.boards import NO_CHOSEN_DEALS
from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.game import Game, game_named
from trickwise.core.rules import Rules
from trickwise.robots.loading.resolve import RobotName
from trickwise.tournament.config.game_choice import possible_games
from trickwise.tournament.config.options import MAX_ROBOTS, OPTIONS, Options
from trickwise.tournament.store.manifest import Schedule, Sprt

MAX_SEED, MAX_LABEL = 1000, 200
DEFAULT_ERROR_RATE = 0.05
INFERRED = "inferred from the robots"
FORMATS = ("round_robin", "gauntlet", "swiss", "knockout")


class SettingError(UsageError):
    """A setting has a bad value. `key` lets a spec file's error point at its line."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True, kw_only=True)
class Spec(Options):
    robots: Sequence[RobotName]
    folder: Path = Path()
    """What robots' paths are relative to."""
    file: Path | None = None
    """The spec's own file, if it has one."""
    overridden: Collection[str] = ()
    """Settings that override the spec file's. Their paths are relative to the working folder."""
    is_paired: bool = False
    """Whether the first two robots each meet the third, and are judged by the difference."""
    game: str = INFERRED
    other_games: Collection[str] = ()
    """The games that may yet be meant instead, if the robots' files say so."""
    seed: str | None = None
    rules: Mapping[str, object] = field(default_factory=dict)
    format: str = "round_robin"
    out: Path | None = None

    def __post_init__(self) -> None:
        if not 2 <= len(self.robots) <= MAX_ROBOTS:
            count = len(self.robots)
            raise SettingError("robots", f"a tournament has 2 to {MAX_ROBOTS} robots, not {count}")
        for key, option in OPTIONS.items():
            if option.limits:
                _check_number(key, getattr(self, key), *option.limits)
        for key in ("isolate", "sandbox", "audit", "skip_ties"):
            if (value := getattr(self, key)) not in (None, False, True):
                raise SettingError(key, f"{key} is true or false, not {brief(value)}")
        if self.sandbox:
            if self.isolate is not None and not self.isolate:
                raise SettingError("isolate", "a sandbox always isolates each seat")
            object.__setattr__(self, "isolate", True)
        seed = self.seed
        if not (seed is None or (isinstance(seed, str) and seed.isprintable())):
            raise SettingError("seed", f"the seed must be one line of text, not {brief(seed)}")
        if seed is not None and not 0 < len(seed) <= MAX_SEED:
            raise SettingError("seed", f"the seed must have 1 to {MAX_SEED} characters")
        label = "" if self.label is None else self.label
        if not (isinstance(label, str) and label.isprintable() and len(label) <= MAX_LABEL):
            message = f"a label is one line of up to {MAX_LABEL} characters, not {brief(label)}"
            raise SettingError("label", message)
        for key in ("out", "deals", "address"):
            if isinstance(value := getattr(self, key), str | PurePath) and "\0" in str(value):
                raise SettingError(key, f"{key} cannot hold a NUL character")
        if self.address not in (None, "local") and self.workers == 0:
            raise SettingError("address", "0 workers play in this process, so not on a cluster")
        if self.address not in (None, "local") and self.gpus:
            raise SettingError("gpus", "gpus is for a local run: a cluster knows its own")
        if self.deals is not None and self.filter is not None:
            raise SettingError("filter", "deals are either given or filtered, not both")
        if self.game == INFERRED:
            first, *others = possible_games(self.robots, self.folder, self.rules)
            object.__setattr__(self, "game", first)
            object.__setattr__(self, "other_games", others)
        game = self._found_game()
        object.__setattr__(self, "game", game.name)
        rules = self.checked_rules()
        game.adjudicator(rules, {})  # Raises if the rules need a solver that is not installed.
        for key in ("deals", "filter") if game.in_python else ():
            if getattr(self, key) is not None:
                raise SettingError(key, NO_CHOSEN_DEALS.format(game.name))
        if self.schedule.is_staged and game.is_field_scored(rules):
            raise SettingError(
                "format", "scoring against the field needs a round robin or gauntlet"
            )
        if self.is_paired and game.is_field_scored(rules):
            raise SettingError("against", "a paired match cannot be scored against the field")
        match_size = 3 if self.is_paired else 2
        if self.test and (len(self.robots) > match_size or self.schedule.is_staged):
            raise SettingError("sprt", "a sequential test is one match between two robots")

    def _found_game(self) -> Game:
        given: object = self.game
        if type(given) is str and ".py" in given:
            given = self.folder_of("game") / Path(given).expanduser()
        try:
            return game_named(given)
        except UsageError as error:
            raise SettingError("game", str(error)) from None

    def folder_of(self, key: str) -> Path:
        return Path() if key in self.overridden else self.folder

    @property
    def schedule(self) -> Schedule:
        name, count = str(self.format).lower().replace("-", "_").replace(" ", "_"), len(self.robots)
        if name not in FORMATS:
            raise SettingError("format", unknown("format", name, FORMATS))
        if self.is_paired and name != FORMATS[0]:
            raise SettingError("format", "a match against a third robot has no other format")
        owners = {"rounds": "swiss", "qualifiers": "knockout", "knockout_boards": "knockout"}
        for key, owner in owners.items():
            if getattr(self, key) and name != owner:
                raise SettingError(key, f'{key} is for the format "{owner}"')
        if name == "swiss":
            rounds, most = self.rounds or (count - 1).bit_length(), count - 1 + count % 2
            if rounds > most:
                raise SettingError("rounds", f"{count} robots have all met after {most} rounds")
            return Schedule(name, rounds)
        if name == "knockout":
            qualifiers = self.qualifiers or (4 if count >= 4 else 2)
            if qualifiers > count or qualifiers.bit_count() > 1:
                raise SettingError("qualifiers", f"qualifiers must be a power of 2, up to {count}")
            return Schedule(name, 0, qualifiers, self.knockout_boards or 0)
        return Schedule("paired" if self.is_paired else name)

    @property
    def test(self) -> Sprt | None:
        if self.sprt is None:
            if self.alpha or self.beta:
                raise SettingError("alpha" if self.alpha else "beta", "alpha and beta need sprt")
            return None
        if not isinstance(self.sprt, Sequence) or len(self.sprt) != 2:
            raise SettingError("sprt", f"sprt takes two margins, not {brief(self.sprt)}")
        for margin in self.sprt:
            _check_number("sprt", math.nan if margin is None else margin, -1e6, 1e6)
        low, high = map(float, self.sprt)
        if 0 < high - low < 1e-6:
            raise SettingError("sprt", "sprt takes two margins that are at least 0.000001 apart")
        if high <= low:
            raise SettingError(
                "sprt", f"sprt takes the lower margin first, not {low:g} and {high:g}"
            )
        return Sprt(low, high, self.alpha or DEFAULT_ERROR_RATE, self.beta or DEFAULT_ERROR_RATE)

    def checked_rules(self) -> Rules:
        key = "rules"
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
