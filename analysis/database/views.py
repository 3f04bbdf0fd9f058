"""The views that only users' queries need, among them those that Python computes."""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name

from duckdb.sqltypes import BIGINT, DOUBLE
from msgspec import structs

from trickwise.analysis.database import statements
from trickwise.analysis.database.combining import MAX_BOARD
from trickwise.analysis.database.decoding import add_trick_winners
from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.database.notes import add_notes
from trickwise.analysis.database.statements import (
    SHARED_SQL,
    Computed,
    Connection,
    add_computed_view,
    add_table,
)
from trickwise.analysis.stats.ratings import Ranking
from trickwise.core.game import game_named
from trickwise.core.rulebook import Rulebook
from trickwise.tournament.schedule.pairing import Placing, match_points, placings
from trickwise.tournament.store.manifest import Pairing, RobotRecord, Schedule


def add_views(
    connection: Connection,
    sources: Sequence[ResultsFolder],
    computed: Computed,
    leaderboard: Callable[[Connection], Sequence[Ranking]],
) -> None:
    manifest = sources[0].manifest
    game = game_named(manifest.game)
    rulebook = game.rulebook(manifest.settings.rules)
    seatings = [*map(list, manifest.settings.seatings)]
    # Whether each board's margin is the one in its first table's row.
    has_own_margins = not (manifest.imported or game.is_field_scored(manifest.settings.rules))
    stages = {(each.stage, each.first, each.last) for each in manifest.pairings}
    if manifest.schedule.is_ladder:
        stages = {("ladder", 1, MAX_BOARD)}
    rows = sorted(stages) if len(sources) == 1 and not manifest.imported else []
    add_table(connection, "stored.stages", "stage VARCHAR, low BIGINT, high BIGINT", rows)
    connection.create_function(
        "stored_points",
        lambda margin, boards: match_points(manifest, margin, boards),
        [DOUBLE, BIGINT],
        DOUBLE,
    )
    same_seat = [game.call(call).code for call in game.keeps_turn]
    contract = "" if "contract" in game.details else ", '' AS contract"
    connection.execute(f"""
        CREATE MACRO stored.mirror() AS {len(seatings) // 2};
        CREATE MACRO stored.has_one_hand() AS {rulebook.max_hands == 1};
        CREATE MACRO stored.has_own_margins() AS {has_own_margins};
        CREATE MACRO stored.side(table_no, seat) AS {seatings}[table_no][seat + 1];
        CREATE MACRO stored.is_imported() AS {bool(manifest.imported)};
        CREATE MACRO stored.has_assigner() AS {manifest.has_assigner};
        CREATE MACRO stored.keeps_turn(code) AS code IN {same_seat};
        CREATE MACRO stored.cost(cost) AS cost::INTEGER;
        CREATE VIEW stored.played AS SELECT *{contract}, NULL::INTEGER[] AS costs FROM stored.rows;
    """)
    for name, value in manifest.settings.rules.as_dict().items():
        if isinstance(value, bool):
            connection.execute(f"CREATE MACRO stored.rule_{name}() AS {value}")
    add_computed_view(connection, "leaderboard", Ranking, computed(leaderboard))
    add_computed_view(connection, "standings", Placing, computed(lambda c: standings(c, sources)))
    if game.analysis.add_views:
        resolve_name(game.analysis.add_views)(connection, sources, computed)
    _add_shares(connection, rulebook, len(seatings))
    if not game.in_python:
        connection.execute(f"CREATE MACRO stored.opener() AS {game.first_caller}")
        add_trick_winners(connection, game, rulebook.rules)
    statements.run_script(connection, "macros.sql")
    statements.run_script(connection, "moves.sql", game.analysis.moves_folder or SHARED_SQL)
    add_notes(connection, sources)
    if not game.in_python:  # None of its calls is known to be a contract.
        statements.run_script(connection, "contracts.sql", game.analysis.folder)
    statements.run_script(connection, "causes.sql", game.analysis.folder)
    statements.run_script(connection, "directions.sql", game.analysis.folder)
    statements.run_script(connection, "matches.sql")


def _add_shares(connection: Connection, rulebook: Rulebook, tables: int) -> None:
    """Define `stored.share(table_no, scores)`: what a hand adds to its board's margin.

    That holds wherever a board has more than two tables, or the game is in Python.
    """

    def weight(table: int, seat: int) -> float:
        totals = [[int((at, each) == (table, seat)) for each in range(4)] for at in range(tables)]
        return round(rulebook.margin_of(totals) * 6 * tables)

    # Whole weights let equal hands cancel exactly, so the division comes after their sum.
    terms = [
        f"scores[{s + 1}] * {[weight(t, s) for t in range(tables)]}[table_no]" for s in range(4)
    ]
    connection.execute(f"""
        CREATE MACRO stored.share(table_no, scores) AS 0::BIGINT + {" + ".join(terms)};
        CREATE MACRO stored.shares_in_one() AS {6 * tables};
    """)


def standings(connection: Connection, sources: Sequence[ResultsFolder]) -> list[Placing]:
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
        schedule=Schedule() if manifest.schedule.is_staged else manifest.schedule,
        robots=[RobotRecord(name, "", None, []) for name in dict.fromkeys(names)],
        pairings=[Pairing(row[0], row[1], 1, row[2], manifest.pairings[0].stage) for row in rows],
    )
    return placings(one_stage, [row[3] for row in rows]) if rows else []
