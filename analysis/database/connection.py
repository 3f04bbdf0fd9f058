"""A DuckDB connection with the documented views over folders' Arrow files."""

import secrets
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import duckdb

from trickwise.analysis.database.combining import combine
from trickwise.analysis.database.decoding import add_decoders
from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.database.scanning import MirroredRows, OrderedRows, StoredRows
from trickwise.analysis.database.statements import Connection, add_table, quoted, run_script
from trickwise.analysis.stats.student_t import T95_MACRO
from trickwise.core.game import game_named
from trickwise.core.notation import Term
from trickwise.tournament.store.arrow import may_hold_faults, thinking_in
from trickwise.tournament.store.sections import sections_in


def connect(sources: Sequence[ResultsFolder], *, lean: bool, in_order: bool = False) -> Connection:
    """A connection with the views that ratings and verdicts need. views.py adds the rest."""
    manifest = sources[0].manifest
    game, rules = game_named(manifest.game), manifest.settings.rules
    rulebook = game.rulebook(rules)
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,  # It would download them.
            "temp_directory": str(Path(tempfile.gettempdir(), f"trickwise-{secrets.token_hex(8)}")),
        }
    )
    for at, source in enumerate(sources):
        rows = OrderedRows if in_order else StoredRows
        connection.register(f"stored_rows_{at}", rows(source.inventory, lean=lean))
        if not manifest.imported:
            connection.register(f"stored_mirrored_{at}", MirroredRows(source.inventory, lean=True))
    # In a notebook that lacks ipywidgets the bar is off, and to set it at all would raise.
    if connection.execute("SELECT current_setting('enable_progress_bar')").fetchall()[0][0]:
        connection.execute("SET enable_progress_bar = false")
    connection.execute("CREATE SCHEMA stored")
    connection.execute(T95_MACRO)
    connection.execute(f"CREATE MACRO stored.pack() AS {rulebook.pack}::UBIGINT")
    combine(connection, sources)
    schemas = (schema for source in sources for schema in source.schemas.values())
    connection.execute(f"""
        CREATE MACRO stored.card(code) AS {_names(game.card)}[code + 1];
        CREATE MACRO stored.call(code) AS {_names(game.call)}[code + 1];
        CREATE MACRO stored.seats() AS {rulebook.seats};
        CREATE MACRO stored.declines(call) AS list_contains({list(game.keeps_turn)}::TEXT[], call);
        CREATE MACRO stored.any_faults() AS {any(map(may_hold_faults, schemas))};
        CREATE VIEW stored.margins AS
        SELECT board, robot, opponent, margin::DOUBLE AS margin
        FROM stored.rows WHERE margin IS NOT NULL;
    """)
    if game.is_field_scored(rules):
        # Scores are multiples of ten, and beyond 4,000 a difference is worth no more.
        worth = [rulebook.margin_of([[lead] * 4]) for lead in range(-4000, 4001, 10)]
        lookup = f"{worth}::DOUBLE[])[least(greatest(lead, -4000), 4000) // 10 + 401]"
        connection.execute(f"CREATE MACRO stored.worth(lead) AS ({lookup}")
        run_script(connection, "field.sql")
    columns = "robot VARCHAR, moves BIGINT, seconds DOUBLE"
    add_table(connection, "stored.thinking", columns, _thinking(sources))
    if manifest.imported:
        run_script(connection, "imported.sql")
    run_script(connection, "common.sql")
    if not game.in_python:
        add_decoders(connection, game.card, rulebook.pack)
        run_script(connection, "decoded.sql")
    if len(sources) == 1 and (differences := _differences(sources[0])):
        columns = "robot VARCHAR, opponent VARCHAR, differed BIGINT"
        connection.execute("DROP VIEW stored.differences")
        add_table(connection, "stored.differences", columns, differences)
    if manifest.schedule.is_paired and len(sources) == 1:
        names = ", ".join(quoted(sources[0].names.get(it.name, it.name)) for it in manifest.robots)
        connection.execute(f"CREATE MACRO stored.paired(place) AS [{names}][place]")
        run_script(connection, "paired.sql")
    run_script(connection, "results.sql", game.analysis.folder)
    return connection


def _names(kind: type[Term]) -> str:
    members = [kind._members.get(code) for code in range(64)]
    return f"[{', '.join(quoted(member) if member else 'NULL' for member in members)}]"


def _thinking(sources: Sequence[ResultsFolder]) -> list[tuple[str, int, float]]:
    """Each file's robots with their moves and seconds. A file in two folders counts once."""
    files = {name: (each, schema) for each in sources for name, schema in each.schemas.items()}
    return [
        (source.names.get(name, name), int(moves), float(seconds))
        for source, schema in files.values()
        for name, (moves, seconds) in thinking_in(schema).items()
    ]


def _differences(source: ResultsFolder) -> list[tuple[str, str, int]]:
    """Each pair's differing boards, if every file has counted them, which saves reading it."""
    counts, schemas = Counter[tuple[str, ...]](), source.schemas.values()
    if source.manifest.may_repeat_deals or not all(b"sections" in e.metadata for e in schemas):
        return []
    for section in (each for schema in schemas for each in sections_in(schema)):
        if section.differed is None:
            return []
        counts[tuple(sorted(source.names[name] for name in section.names))] += section.differed
    return [(one, other, count) for (one, other), count in counts.items()]
