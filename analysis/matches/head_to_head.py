"""The result of a match, from the stored boards."""

from dataclasses import replace

from msgspec import structs

from trickwise.analysis.dataset.dataset import Dataset
from trickwise.analysis.db.statements import quoted
from trickwise.analysis.stats.verdict import MatchResult, SequentialTest
from trickwise.core.errors import UsageError
from trickwise.tournament.schedule import sprt
from trickwise.tournament.store.manifest import Sprt


def matches_where(dataset: Dataset, condition: str) -> list[MatchResult]:
    """Many pairings' margins from one pass over the files, without faults or details."""
    query = "SELECT * EXCLUDE (sd) FROM head_to_head"
    if dataset.has_faults:
        query = """
            SELECT whole.* EXCLUDE (sd), coalesce(clean.boards, 0) AS clean_boards,
                clean.mean AS clean_mean, clean.low AS clean_low, clean.high AS clean_high
            FROM head_to_head whole LEFT JOIN stored.clean_matches clean USING (robot, opponent)
        """
    return [
        MatchResult(
            robots=(row.pop("robot"), row.pop("opponent")),
            unit=dataset.unit,
            faults=(0, 0),
            details={},
            seed=dataset.manifest.seed,
            folder=dataset.folder,
            **{f"clean_{key}": row[key] for key in ("boards", "mean", "low", "high")} | row,
        )
        for row in dataset.figures(f"FROM ({query}) WHERE {condition}")
    ]


def match_between(dataset: Dataset, robot: str, opponent: str) -> MatchResult:
    dataset.check_names((robot, opponent))
    ours, theirs = pairing_is(robot, opponent), pairing_is(opponent, robot)
    if not (found := matches_where(dataset, ours)):
        cause = (
            "share no board that makes a swing"
            if dataset.manifest.imported
            else "have played no board"
        )
        raise UsageError(f"{robot} and {opponent} {cause} in {dataset.folder}")
    query = dataset.connection.execute
    [faults] = query(
        f"SELECT count(*) FILTER ({ours}), count(*) FILTER ({theirs}) FROM faults"
    ).fetchall()
    details = query(f"""
        SELECT figure, first(value) FILTER ({ours}), first(value) FILTER ({theirs})
        FROM stored.match_details GROUP BY figure ORDER BY figure
    """).fetchall()
    return replace(
        found[0],
        faults=faults,
        details={row[0]: row[1:] for row in details},
        sprt=_sequential_test(dataset, robot),
    )


def pairing_is(robot: str, opponent: str) -> str:
    return f"robot = {quoted(robot)} AND opponent = {quoted(opponent)}"


def _sequential_test(dataset: Dataset, robot: str) -> SequentialTest | None:
    if not (test := dataset.manifest.sprt) or dataset.is_combined:
        return None
    if robot != dataset.robots[0]:  # The same test, seen from the other side.
        test = Sprt(0 - test.high, 0 - test.low, test.beta, test.alpha)
    [sums] = dataset.connection.execute(f"""
        SELECT boards, if(robot = {quoted(robot)}, total, -total), squares, won + lost
        FROM stored.pairs
    """).fetchall()
    most = dataset.game.rulebook(dataset.rules).forfeit
    ratio, is_decided = sprt.evidence(test, most, *sums)
    lower, upper = sprt.bounds(test)
    return SequentialTest(
        **structs.asdict(test),
        llr=float(ratio),
        lower_bound=lower,
        upper_bound=upper,
        passed=bool(ratio > 0) if is_decided else None,
    )
