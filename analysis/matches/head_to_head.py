"""The result of a match, from the stored boards."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from msgspec import structs

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.database.folders import open_folders
from trickwise.analysis.database.statements import quoted
from trickwise.analysis.stats.any_time import reach_at_any_time
from trickwise.analysis.stats.student_t import t95
from trickwise.analysis.stats.verdict import MatchResult, SequentialTest, overall_audit
from trickwise.core.boards import Boards
from trickwise.core.errors import UsageError
from trickwise.tournament.schedule import sprt
from trickwise.tournament.store.fingerprints import are_identical
from trickwise.tournament.store.manifest import PASSED, Sprt

FILTER_BOARDS, FILTER_TRIES = 5000, 5_000_000
"""The most boards, and the most deals, from which a filter's share is worked out."""


def matches_where(dataset: Dataset, condition: str, *, paired: bool = False) -> list[MatchResult]:
    """Many pairings' margins at once, without faults or details."""
    kind = "paired_" if paired else ""
    whole = f"stored.matches_in('stored.{kind}margins')"
    clean = f"stored.matches_in('stored.clean_{kind}margins')" if dataset.has_faults else "whole"
    rows = dataset.figures(f"""
        WITH whole AS MATERIALIZED (FROM {whole} WHERE {condition}), found AS (
            SELECT whole.*, coalesce(clean.boards, 0) AS clean_boards, clean.mean AS clean_mean,
                clean.low AS clean_low, clean.high AS clean_high,
                -- One robot's fault may come at the very move where the other's tables stop too.
                greatest(counts.differed, whole.won + whole.lost)::BIGINT AS differed,
                whole.mean * whole.boards AS total,
                pow(whole.sd, 2) * (whole.boards - 1) + whole.mean * total AS squares
            FROM whole LEFT JOIN {clean} clean USING (robot, opponent)
            LEFT JOIN stored.{kind}differences counts
                ON list_sort([counts.robot, counts.opponent])
                    = list_sort([whole.robot, whole.opponent])
        ), spread AS (
            SELECT *, total / nullif(differed, 0) AS differed_mean, stored.t95(differed - 1) * sqrt(
                greatest(squares - total * differed_mean, 0) / nullif(differed * (differed - 1), 0)
            ) AS reach
            FROM found
        )
        SELECT * EXCLUDE (sd, total, squares, reach),
            differed_mean - reach AS differed_low, differed_mean + reach AS differed_high
        FROM spread
    """)
    if dataset.manifest.sprt and not dataset.is_combined:
        for row in rows:
            _allow_for_stopping(row, sprt.largest_margin(dataset.manifest))
    return [
        MatchResult(
            robots=(row.pop("robot"), row.pop("opponent")),
            unit=dataset.unit,
            faults=(0, 0),
            details={},
            seed=dataset.manifest.seed,
            folder=dataset.folder,
            against=dataset.robots[2] if paired else None,
            **row,
        )
        for row in rows
    ]


def _allow_for_stopping(row: Row, largest: float) -> None:
    """Replace a match's intervals, which are for a fixed length, by ones that hold at any time."""
    for kind, count in ("", "boards"), ("clean_", "clean_boards"), ("differed_", "differed"):
        mean, high, boards = row[f"{kind}mean"], row[f"{kind}high"], row[count]
        if high is not None:
            squares = ((high - mean) / (t95(boards - 1) or 1)) ** 2 * boards * (boards - 1)
            reach = reach_at_any_time(boards, squares, largest)
            row[f"{kind}low"], row[f"{kind}high"] = mean - reach, mean + reach


def match_in(folder: Path, robot: str, opponent: str) -> MatchResult:
    with closing(Dataset(open_folders([folder]), lean=True)) as dataset:
        return match_between(dataset, robot, opponent)


def match_between(dataset: Dataset, robot: str, opponent: str) -> MatchResult:
    """The match of two robots: with each other, or in a paired folder each with the third."""
    dataset.check_names((robot, opponent))
    ours, theirs = pairing_is(robot, opponent), pairing_is(opponent, robot)
    is_paired = dataset.manifest.schedule.is_paired and not dataset.is_combined
    compares = is_paired and dataset.robots[2] not in (robot, opponent)
    if not (found := matches_where(dataset, ours, paired=compares)):
        cause = "have played no board"
        if dataset.manifest.imported:
            cause = "share no board that makes a swing"
        raise UsageError(f"{robot} and {opponent} {cause} in {dataset.folder}")
    # Without the scores of skipped ties, a game's own figures would mislead.
    is_whole = not any(source.manifest.skipping for source in dataset.sources)
    figures = f"FROM stored.match_details WHERE {is_whole}"
    if third := found[0].against:
        ours, theirs = pairing_is(robot, third), pairing_is(opponent, third)
        figures += " UNION ALL SELECT robot, opponent, 'own_margin', mean FROM head_to_head"
    query = dataset.connection.execute
    counts = f"SELECT count(*) FILTER ({ours}), count(*) FILTER ({theirs}) FROM faults"
    [faults] = query(counts).fetchall()
    of_third = "SELECT count(*) FROM faults WHERE robot = ?"
    [(against_faults,)] = query(of_third, [third]).fetchall() if third else [(0,)]
    details = query(f"""
        SELECT figure, first(value) FILTER ({ours}), first(value) FILTER ({theirs})
        FROM ({figures}) GROUP BY figure ORDER BY figure
    """).fetchall()
    is_whole_match = compares == is_paired and not dataset.is_combined
    at_table = robot, opponent, third
    audits = _audits(dataset, {*filter(None, at_table)})
    return replace(
        found[0],
        audit=overall_audit(audits.values()) if audits else None,
        audits=audits,
        kept=_share_kept(dataset),
        identical=is_whole_match and not found[0].differed and are_identical(dataset.manifest),
        supplied={name: each for name, each in dataset.supplied.items() if name in at_table},
        faults=faults,
        against_faults=against_faults,
        details={row[0]: row[1:] for row in details},
        sprt=_sequential_test(dataset, robot) if compares == is_paired else None,
    )


def _audits(dataset: Dataset, names: set[str]) -> dict[str, str]:
    """Each robot's outcome, or none at all unless every folder has one for each of them."""
    audits: dict[str, str] = {}
    for source in dataset.sources:
        for own, name in source.names.items():
            if name in names:
                if not (outcome := source.manifest.audits.get(own)):
                    return {}
                audits[name] = outcome if audits.get(name, PASSED) == PASSED else audits[name]
    return audits


def _share_kept(dataset: Dataset) -> float | None:
    """The share of deals that a filter kept, from how far into each board's deals its own lies."""
    manifest = dataset.manifest
    if not any(each.name == "filter" for each in manifest.deal_functions):
        return None
    deals = Boards(dataset.game.rulebook(dataset.rules), manifest.seed)
    boards = tries = 0
    for file in dataset.sources[0].inventory.sound.values():
        rows = pa.ipc.open_file(file).get_batch(0).select(["board", "hand", "holders"])
        firsts = (row for row in rows.slice(0, 8 * FILTER_BOARDS).to_pylist() if row["hand"] == 1)
        for board, holders in {row["board"]: row["holders"] for row in firsts}.items():
            if boards >= FILTER_BOARDS or tries >= FILTER_TRIES:
                return boards / tries
            boards, tries = boards + 1, tries + deals.tries_for(board, *holders)
    return boards / tries if tries else None


def pairing_is(robot: str, opponent: str) -> str:
    return f"robot = {quoted(robot)} AND opponent = {quoted(opponent)}"


def _sequential_test(dataset: Dataset, robot: str) -> SequentialTest | None:
    if not (test := dataset.manifest.sprt) or dataset.is_combined:
        return None
    if robot != dataset.robots[0]:  # The same test, seen from the other side.
        test = Sprt(0 - test.high, 0 - test.low, test.beta, test.alpha)
    margins = "stored.paired_margins" if dataset.manifest.schedule.is_paired else "stored.margins"
    [sums] = dataset.connection.execute(f"""
        SELECT boards, if(robot = {quoted(robot)}, total, -total), squares, won + lost
        FROM stored.pairs_in('{margins}')
    """).fetchall()
    most, is_identical = sprt.largest_margin(dataset.manifest), are_identical(dataset.manifest)
    ratio, is_decided = sprt.evidence(test, most, *sums, is_identical=is_identical)
    lower, upper = sprt.bounds(test)
    return SequentialTest(
        **structs.asdict(test),
        llr=float(ratio),
        lower_bound=lower,
        upper_bound=upper,
        passed=bool(ratio > 0) if is_decided else None,
    )
