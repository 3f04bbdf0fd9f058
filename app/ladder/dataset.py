"""A ladder's boards, opened for the commands that read any results."""

from functools import cached_property
from pathlib import Path

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.stats.ratings import Ranking
from trickwise.core.log import log
from trickwise.ladder.index import RESULTS, Totals
from trickwise.ladder.ladder import Ladder
from trickwise.ladder.standings import Standings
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
        # The index is read last, so that it knows the versions of all the boards.
        self._ladder, source = Ladder(folder), stored_boards(folder)
        self._current = self._ladder.index.current()
        plain = {each.robot: name for name, each in self._current.items()}
        source.names = {robot: plain.get(robot, robot) for robot in source.names}
        super().__init__([source])

    @cached_property
    def leaderboard(self) -> list[Ranking]:
        """From these very boards, since the index moves on while the ladder plays."""
        versions, names = self._ladder.index.versions(), self.sources[0].names
        ids = {names[each.robot]: each.id for each in versions if each.robot in names}
        query = "SELECT robot, opponent, count(*) FROM faults GROUP BY ALL"
        faults = {(one, other): n for one, other, n in self.connection.execute(query).fetchall()}
        totals = [
            Totals(
                ids[one],
                ids[other],
                boards,
                boards * mean,
                squares + boards * mean**2,
                untied,
                faults.get((one, other), 0),
                faults.get((other, one), 0),
            )
            for one, other, boards, mean, squares, untied, _ in self.pair_totals
            if one in ids and other in ids
        ]
        return Standings(totals, self._current, versions, self._ladder.largest_margin).leaderboard
