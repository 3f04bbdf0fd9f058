"""What a tuning folder remembers: the question that was asked, and each finished round."""

from pathlib import Path

import msgspec
from msgspec import Struct

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.files import replacing
from trickwise.core.game import family_of, game_named
from trickwise.core.rules import RuleValue
from trickwise.tournament.store.fingerprints import robot_changes
from trickwise.tournament.store.manifest import RobotRecord
from trickwise.workbench.tune.space import Values, Varied

NAME, VERSION = "tuning.json", 1
FLAGS = {"game": "game", "rules": "rule", "assigner": "assigner", "space": "vary"}


class Trial(Struct, frozen=True):
    point: list[float]
    values: Values
    margin: float | None
    """Per board, over the opponent. None if the robot could not play with these values."""


class Round(Struct, frozen=True):
    boards: int
    seconds: float
    """For each candidate."""
    trials: list[Trial]


class State(Struct, kw_only=True):
    format: int = VERSION
    game: str
    rules: dict[str, RuleValue]
    assigner: str | None
    seed: str
    robots: list[RobotRecord]
    """The robot with its starting values, and then the opponent."""
    space: list[Varied]
    rounds: list[Round] = []
    is_finished: bool = False
    game_digest: str = ""
    """The version of a game in Python."""

    def save(self, folder: Path) -> None:
        with replacing(folder / NAME) as draft:
            draft.write_bytes(msgspec.json.encode(self))

    def differences(self, other: "State") -> list[str]:
        found = [
            f"--{flag} differs"
            for key, flag in FLAGS.items()
            if getattr(self, key) != getattr(other, key)
        ]
        if self.game == other.game and self.game_digest != other.game_digest:
            found.append("the game has changed")
        if other.seed not in ("", self.seed):
            found.append("the seed differs")
        pairs = zip(self.robots, other.robots, strict=True)
        game = game_named(family_of(self.game))
        return found + [change for was, now in pairs for change in robot_changes(was, now, game)]


def read_state(folder: Path) -> State | None:
    path = folder / NAME
    if not path.is_file():
        return None
    try:
        content = msgspec.json.decode(path.read_bytes())
        if content["format"] > VERSION:
            raise UsageError(f"{folder} is from a later Trickwise: please upgrade")
        return msgspec.convert(content, State)
    except (msgspec.MsgspecError, KeyError, TypeError) as error:
        raise TrickwiseError(f"{path} is damaged ({error}): choose a new folder") from None
