"""The experiments under a folder, in the order in which they were begun."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.folders import ResultsFolder, entries_of, folders_under
from trickwise.analysis.database.names import SHORT_COMMIT, names_across
from trickwise.analysis.database.statements import quoted
from trickwise.analysis.matches.head_to_head import match_between, matches_where
from trickwise.analysis.stats.verdict import MatchResult
from trickwise.core.errors import TrickwiseError, UsageError, unknown
from trickwise.core.log import log
from trickwise.tournament.store.inventory import take_inventory
from trickwise.tournament.store.manifest import RobotRecord, read_manifest


@dataclass(frozen=True)
class Experiment:
    folder: Path
    started: datetime
    label: str
    game: str
    robots: list[str]
    """Their names across all the folders."""
    entered_as: list[str]
    """Their names within this folder."""
    commits: list[str]
    """For each robot, its commit or "". A + follows if the work tree differed from that."""
    boards: int = 0
    verdict: str = ""
    match: MatchResult | None = None
    against: list[MatchResult] = field(default_factory=list)
    """Its matches with the fixed opponent, if one was asked for."""


def experiments_under(top: Path, opponent: str | None = None) -> list[Experiment]:
    entries = []
    for folder in folders_under(top):
        try:
            entries.append(entries_of(folder, manifest := read_manifest(folder), manifest.robots))
        except TrickwiseError as error:
            log.warning("%s.", error)
    entries.sort(key=lambda each: (each.started, each.place))
    names = names_across(entries, warn=False)
    opponent = opponent and _common_name(opponent, names)
    found = []
    for each, own in zip(entries, names, strict=True):
        manifest, commits = each.manifest, [*map(_commit, each.robots)]
        game, robots = str(manifest.game), [*own.values()]
        listed = Experiment(
            Path(each.place), each.started, manifest.label, game, robots, [*own], commits
        )
        try:
            found.append(_judged(listed, own, opponent))
        except TrickwiseError as error:
            found.append(replace(listed, verdict=f"It cannot be judged: {error}."))
    return found


def _common_name(given: str, names: Sequence[Mapping[str, str]]) -> str:
    common = sorted({name for own in names for name in own.values()})
    meant = {given} & {*common} or {own[given] for own in names if given in own}
    if len(meant) > 1:
        raise UsageError(f"{given} has changed, so choose one of {', '.join(sorted(meant))}")
    if not meant:
        raise UsageError(unknown("robot", given, common))
    return meant.pop()


def _commit(record: RobotRecord) -> str:
    return record.commit and record.commit[:SHORT_COMMIT] + ("" if record.is_clean else "+")


def _judged(listed: Experiment, names: dict[str, str], opponent: str | None) -> Experiment:
    source = ResultsFolder(listed.folder, take_inventory(listed.folder), names)
    with closing(Dataset([source], lean=True)) as dataset:
        manifest, match = dataset.manifest, None
        if not (boards := sum(totals[2] for totals in dataset.pair_totals)) or manifest.imported:
            verdict = "These are imported records." if manifest.imported else "No board is stored."
            return replace(listed, boards=boards, verdict=verdict)
        if len(names) == 2 or manifest.schedule.is_paired:
            match = match_between(dataset, *listed.robots[:2])
        verdict = match.headline if match else _leader(dataset)
        against = matches_where(dataset, f"opponent = {quoted(opponent)}") if opponent else []
        return replace(
            listed,
            boards=match.boards if match else boards,
            verdict=verdict + (" It is unfinished." if source.inventory.missing else ""),
            match=match,
            against=sorted(against, key=lambda each: each.robots),
        )


def _leader(dataset: Dataset) -> str:
    first, *others = dataset.leaderboard
    way = "is first" if first.worst_rank == 1 else "leads, though not clearly,"
    return f"{first.robot} {way} of {1 + len(others)} robots."


def progress_of(experiments: Sequence[Experiment]) -> Iterator[tuple[Experiment, MatchResult]]:
    return ((each, match) for each in experiments for match in each.against)
