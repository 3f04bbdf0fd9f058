"""What the report says of the tournament as a whole."""

from contextlib import closing
from dataclasses import dataclass

from trickwise.analysis.database.dataset import Dataset, Row, rows_of
from trickwise.analysis.matches.causes import among
from trickwise.analysis.matches.head_to_head import match_between, matches_where
from trickwise.analysis.report.charts import ranks, signed
from trickwise.analysis.stats.ratings import Ranking
from trickwise.analysis.stats.verdict import MatchResult, decimals
from trickwise.core.errors import UsageError
from trickwise.core.text.words import counted
from trickwise.tournament.schedule.pairing import stages_begun, stages_of
from trickwise.tournament.store.manifest import Manifest

MAX_ROWS = 100
MAX_GRID = 16


@dataclass(frozen=True)
class Overview:
    robot: str | None
    """The robot that the report is about, if any."""
    game: str
    kind: str
    noun: str
    """What the competitors are called."""
    headline: str
    notices: list[str]
    counts: Row
    match: MatchResult | None
    comparison: MatchResult | None
    """The verdict on two robots that each played a third, which is then not rated with them."""
    rated: int
    leaderboard: list[Ranking]
    places: int
    """The decimal places for ratings."""
    grid: list[str]
    cells: dict[tuple[str, str], MatchResult]
    standings: list[Row]
    points: str
    knockouts: list[Row]
    thinking: list[Row]


def overview(dataset: Dataset, robot: str | None) -> Overview:
    manifest = dataset.manifest
    [counts] = dataset.figures("""
        SELECT count(DISTINCT board) AS boards, count(*) FILTER (hand = 1) AS tables,
            count(*) AS hands, count(fault_kind) AS faults
        FROM stored.rows
    """)
    counts["pairings"] = len(dataset.pair_totals)
    notices = _notices(dataset)
    if names := [name for source in dataset.sources for name in source.manifest.set_aside]:
        notices.append(f"Set aside, for failing: {', '.join(names)}.")
    try:
        rated = dataset.leaderboard if counts["pairings"] else []
    except UsageError:
        rated = []
        notices.append("There are too many sides to rate together, so there is no leaderboard.")
    if rated and len(dataset.groups) > 1:
        notices.append("No chain of matches links everybody, so not all ratings can be compared.")
    match = comparison = None
    if manifest.schedule.is_paired and not dataset.is_combined and counts["pairings"] == 2:
        compared = sorted(dataset.robots[:2], key=lambda name: name != robot)
        comparison = match_between(dataset, *compared)
    if len(rated) == 2 and not dataset.is_ladder:
        # In order of entry, since a sequential test is about the first robot.
        pair = [row.robot for row in rated] if manifest.imported else dataset.robots
        match = match_between(dataset, *sorted(pair, key=lambda name: name != robot))
    leaders = [row.robot for row in rated[:MAX_GRID]]
    if robot not in leaders and any(row.robot == robot for row in rated):
        leaders[-1] = str(robot)
    cells = {}
    if rated and not match:
        cells = {each.robots: each for each in matches_where(dataset, among(leaders))}
    standings, knockouts = _places(dataset) if dataset.has_standings else ([], [])
    reaches = [row.high - (row.rating or 0) for row in rated if row.high is not None]
    places = decimals(max(reaches, default=0))
    headline = match.verdict if match else _headline(dataset, rated, standings, counts)
    headline = f"{_robot_summary(robot, match, rated, dataset.unit, places)} {headline}".strip()
    return Overview(
        robot=robot,
        game=manifest.game.replace("_", " ").title(),
        kind=_kind(dataset),
        noun="side" if manifest.imported else "robot",
        headline=comparison.verdict if comparison else headline,
        notices=notices,
        counts=counts,
        match=match,
        comparison=comparison,
        rated=len(rated),
        leaderboard=[] if comparison else rated[:MAX_ROWS],
        places=places,
        grid=[name for name in leaders if any(name in pair for pair in cells)],
        cells=cells,
        standings=standings[:MAX_ROWS] if rated else [],
        points="victory points" if dataset.game.match_points(dataset.rules) else dataset.unit,
        knockouts=knockouts,
        thinking=dataset.figures(
            f"FROM thinking WHERE moves > 0 ORDER BY seconds_per_move DESC, robot LIMIT {MAX_ROWS}"
        ),
    )


def _robot_summary(
    robot: str | None, match: MatchResult | None, rated: list[Ranking], unit: str, places: int
) -> str:
    if match and match.robots[0] == robot:
        mean = signed(match.mean, places)
        return f"{robot} scores {mean} {unit} a board against {match.robots[1]}."
    for row in rated:
        if row.robot == robot and row.rating is not None:
            rating = f"{signed(row.rating, places)} {unit} a board"
            return f"{robot} ranks {ranks(row)} of {len(rated):,}, with a rating of {rating}."
    return ""


def _kind(dataset: Dataset) -> str:
    if dataset.manifest.imported:
        return "records"
    if dataset.is_combined:
        return "results"
    if len(dataset.robots) == 2 and not dataset.is_ladder:
        return "match"
    names = {"round_robin": "round robin", "swiss": "Swiss", "knockout": "championship"}
    names["paired"] = "comparison"
    return names.get(dataset.manifest.schedule.name, dataset.manifest.schedule.name)


def _is_finished(dataset: Dataset) -> bool:
    return not any(
        source.inventory.missing
        or stages_begun(source.manifest) < len(stages_of(source.manifest.schedule))
        for source in dataset.sources
        if not source.is_ladder
    )


def _notices(dataset: Dataset) -> list[str]:
    missing = sum(shard.boards for each in dataset.sources for shard in each.inventory.missing)
    if dataset.manifest.imported:
        return [f"This folder has lost {counted(missing, 'record')}."] if missing else []
    if _is_finished(dataset):
        return []
    left = counted(missing, "board") if missing else "later stages"
    return [f"Unfinished, with {left} still to play. These are the results so far."]


def _headline(dataset: Dataset, rated: list[Ranking], standings: list[Row], counts: Row) -> str:
    if not counts["pairings"]:
        return "Nobody is rated: no board was played at both tables of a match."
    if not rated:
        return ""
    leaders = [row.robot for row in rated if row.best_rank == 1]
    if len(leaders) == 1 and rated[0].worst_rank == 1:
        claim = f"The boards show that {leaders[0]} is the strongest."
    elif len(leaders) == 1:
        claim = f"{leaders[0]} is the only one that the boards leave in the running for strongest."
    else:
        named = f"{', '.join(leaders[:-1])} or {leaders[-1]}"
        named = named if len(leaders) <= 3 else f"any of {len(leaders):,}"
        claim = f"The boards do not settle which is the strongest: it could be {named}."
    first = [row["robot"] for row in standings if row["place"] == 1]
    if len(first) == 1 and not dataset.manifest.imported and _is_finished(dataset):
        return f"{first[0]} wins. {claim}"
    return claim


def _places(dataset: Dataset) -> tuple[list[Row], list[Row]]:
    """The standings, and any knockout matches."""
    with closing(dataset.connect()) as connection:
        standings = rows_of(connection.execute("FROM standings"))
        if dataset.is_combined or not dataset.manifest.schedule.qualifiers:
            return standings, []
        matches = rows_of(connection.execute("FROM matches"))
    knockouts = _knockouts(dataset.manifest, matches, [row["robot"] for row in standings])
    for row in standings:
        for match in knockouts:
            stage, winner = match["stage"], match["winner"]
            if winner and stage == row["reached"] and row["robot"] in match["robots"]:
                row["reached"] = f"{'won' if winner == row['robot'] else 'lost'} the {stage}"
    return standings, knockouts


def _knockouts(manifest: Manifest, matches: list[Row], order: list[str]) -> list[Row]:
    """The knockout matches in the order of the bracket. `winner` is None until one is over."""
    stages = stages_of(manifest.schedule)
    played = {(r["stage"], r["robot"], r["opponent"]): r for r in matches}
    rows = []
    for each in manifest.pairings:
        if each.stage != stages[0]:
            pair = each.robot, each.opponent
            row: Row = {"stage": each.stage, "robots": pair, "boards": 0, "margin": 0}
            if found := played.get((each.stage, *pair)):
                row |= {"boards": found["boards"], "margin": found["total"]}
            row["winner"] = min(pair, key=order.index) if row["boards"] == each.boards else None
            rows.append(row)
    return rows
