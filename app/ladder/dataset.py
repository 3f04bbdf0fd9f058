"""A ladder's boards, opened for the commands that read any results."""

from functools import cached_property
from pathlib import Path

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.stats.ratings import Ranking
from trickwise.core.log import log
from trickwise.ladder.index import RESULTS
from trickwise.ladder.ladder import Ladder
from trickwise.tournament.store.inventory import take_inventory


def stored_boards(ladder: Path) -> ResultsFolder:
    """The ladder's results folder, with each version under its numbered name."""
    source = ResultsFolder(ladder, take_inventory(ladder / RESULTS), is_ladder=True)
    for path in source.inventory.damaged:
        log.warning("%s fails its checksum and is left out.", path)
    source.names = {robot.name: robot.name for robot in source.robots}
    return source


class LadderDataset(Dataset):
    """Current versions go by their entrants' plain names, and the ratings are the ladder's own."""

    def __init__(self, folder: Path) -> None:
        self._ladder, source = Ladder(folder), stored_boards(folder)
        plain = {each.robot: name for name, each in self._ladder.index.current().items()}
        source.names = {robot: plain.get(robot, robot) for robot in source.names}
        super().__init__([source])

    @cached_property
    def leaderboard(self) -> list[Ranking]:
        return self._ladder.standings().leaderboard
