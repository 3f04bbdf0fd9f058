"""The views that only users' queries need, among them those that Python computes."""

from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec

from duckdb.sqltypes import BIGINT, DOUBLE
from msgspec import structs

from trickwise.analysis.ratings import Ranking
from trickwise.analysis.sources import Source
from trickwise.analysis.statements import (
    Computed,
    Connection,
    add_computed_view,
    add_table,
    run_script,
)
from trickwise.core.game import game_named
from trickwise.core.table import Table
from trickwise.tournament.formats import Placing, match_points, placings
from trickwise.tournament.manifest import Format, Pairing, RobotRecord


def add_views(
    connection: Connection,
    sources: Sequence[Source],
    computed: Computed,
    leaderboard: Callable[[Connection], Sequence[Ranking]],
) -> None:
    manifest = sources[0].manifest
    game = game_named(manifest.game)
    table = Table(game.rulebook(manifest.conditions.rules))
    stages = {(each.stage, each.first, each.last) for each in manifest.pairings}
    add_table(
        connection,
        "stored.stages",
        "stage VARCHAR, low BIGINT, high BIGINT",
        sorted(stages) if len(sources) == 1 and not manifest.imported else (),
    )
    connection.create_function(
        "stored_points",
        lambda margin, boards: match_points(manifest, margin, boards),
        [DOUBLE, BIGINT],
        DOUBLE,
    )
    connection.execute(f"""
        CREATE MACRO stored.mirror() AS {len(game.seatings) // 2};
        CREATE MACRO stored.side(table_no, seat) AS
            {[list(row) for row in game.seatings]}[table_no][seat + 1];
        CREATE MACRO stored.opener() AS {table.first_view.seat.code - table.deal.dealer.code + 4};
    """)
    add_computed_view(connection, "leaderboard", Ranking, computed(leaderboard))
    add_computed_view(
        connection, "standings", Placing, computed(lambda each: standings(each, sources))
    )
    if find_spec(own := f"trickwise.analysis.{game.name}"):
        import_module(own).add_views(connection, sources, computed)
    for name in (f"{game.name}_causes", "reasons", *["imported"] * bool(manifest.imported)):
        run_script(connection, name)


def standings(connection: Connection, sources: Sequence[Source]) -> list[Placing]:
    manifest = sources[0].manifest
    if manifest.schedule.is_staged and len(sources) == 1:
        firsts = sorted({pairing.first for pairing in manifest.pairings})
        found = connection.execute(f"""
            SELECT robot, opponent, list_max(list_filter({firsts}, lambda low: low <= board)),
                count(*), sum(margin)
            FROM stored.margins GROUP BY ALL
        """)
        totals = {row[:4]: row[4] for row in found.fetchall()}
        keys = [(each.robot, each.opponent, each.first, each.boards) for each in manifest.pairings]
        return placings(manifest, [totals.get(key) for key in keys])
    query = "SELECT robot, opponent, boards, total FROM stored.pairs ORDER BY ALL"
    rows = connection.execute(query).fetchall()
    names = [name for source in sources for name in source.names.values()]
    names += [name for row in rows for name in row[:2]]
    one_stage = structs.replace(
        manifest,
        schedule=Format("gauntlet" if manifest.schedule.name == "gauntlet" else "round_robin"),
        robots=[RobotRecord(name, "", None, []) for name in dict.fromkeys(names)],
        pairings=[Pairing(row[0], row[1], 1, row[2], manifest.pairings[0].stage) for row in rows],
    )
    return placings(one_stage, [row[3] for row in rows]) if rows else []
