"""The result of a match, from the stored boards."""

from dataclasses import replace

from msgspec import structs

from trickwise.analysis.archive import Archive
from trickwise.analysis.statements import quoted
from trickwise.analysis.verdict import MatchResult, SequentialTest
from trickwise.core.errors import UsageError
from trickwise.tournament import sequential
from trickwise.tournament.manifest import Sprt


def matches_where(archive: Archive, condition: str) -> list[MatchResult]:
    """Many pairings' margins from one pass over the files, without faults or details."""
    query = "SELECT * EXCLUDE (sd) FROM head_to_head"
    if archive.has_faults:
        query = """
            SELECT whole.* EXCLUDE (sd), coalesce(clean.boards, 0) AS clean_boards,
                clean.mean AS clean_mean, clean.low AS clean_low, clean.high AS clean_high
            FROM head_to_head whole LEFT JOIN stored.clean_matches clean USING (robot, opponent)
        """
    return [
        MatchResult(
            robots=(row.pop("robot"), row.pop("opponent")),
            unit=archive.unit,
            faults=(0, 0),
            details={},
            seed=archive.manifest.seed,
            folder=archive.folder,
            **{f"clean_{key}": row[key] for key in ("boards", "mean", "low", "high")} | row,
        )
        for row in archive.figures(f"FROM ({query}) WHERE {condition}")
    ]


def match_between(archive: Archive, robot: str, opponent: str) -> MatchResult:
    archive.check_names((robot, opponent))
    ours, theirs = pairing_is(robot, opponent), pairing_is(opponent, robot)
    if not (found := matches_where(archive, ours)):
        raise UsageError(f"{robot} and {opponent} have played no board in {archive.folder}")
    query = archive.connection.execute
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
        sprt=_sequential_test(archive, robot),
    )


def pairing_is(robot: str, opponent: str) -> str:
    return f"robot = {quoted(robot)} AND opponent = {quoted(opponent)}"


def _sequential_test(archive: Archive, robot: str) -> SequentialTest | None:
    if not (test := archive.manifest.sprt) or archive.is_combined:
        return None
    if robot != archive.robots[0]:  # The same test, seen from the other side.
        test = Sprt(0 - test.high, 0 - test.low, test.beta, test.alpha)
    [sums] = archive.connection.execute(f"""
        SELECT boards, if(robot = {quoted(robot)}, total, -total), squares, won + lost
        FROM stored.pairs
    """).fetchall()
    most = archive.game.rulebook(archive.rules).forfeit
    ratio, is_decided = sequential.evidence(test, most, *sums)
    lower, upper = sequential.bounds(test)
    return SequentialTest(
        **structs.asdict(test),
        llr=float(ratio),
        lower_bound=lower,
        upper_bound=upper,
        passed=bool(ratio > 0) if is_decided else None,
    )
