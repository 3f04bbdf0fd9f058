"""The rows of several folders as one view, in which a board's number stands for one deal."""

from collections.abc import Sequence

from trickwise.analysis.sources import Source
from trickwise.analysis.statements import Connection, add_table, quoted
from trickwise.core.errors import UsageError
from trickwise.core.game import game_named
from trickwise.tournament.encoding import SEAT_COLUMNS
from trickwise.tournament.manifest import Manifest

MAX_BOARD = 2**31 - 1


def combine(connection: Connection, sources: Sequence[Source]) -> None:
    """Define `stored.rows` over `stored_rows_0` and so on, and the table `stored.folders`."""
    offsets: list[int | None] = [0] * len(sources)
    views, offset = [], 0
    for key in dict.fromkeys(_origin(source.manifest) for source in sources):
        alike = [at for at, source in enumerate(sources) if _origin(source.manifest) == key]
        lasts = [max((p.last for p in sources[at].manifest.pairings), default=0) for at in alike]
        by_deal = len(alike) > 1 and bool(sources[alike[0]].manifest.deals)
        if by_deal:
            _number_by_deal(connection, alike, offset)
        for place, at in enumerate(alike):
            offsets[at] = None if by_deal else offset
            connection.execute(
                f"CREATE VIEW stored.rows_{at} AS {_rows(sources[at], at, offsets[at])}"
            )
            views.append(_without_repeats(at, alike[:place]))
        offset += sum(lasts) if by_deal else max(lasts)
    if offset > MAX_BOARD:
        raise UsageError(f"combined folders may have {MAX_BOARD:,} different boards")
    connection.execute(f"CREATE VIEW stored.rows AS {' UNION ALL '.join(views)}")
    folders = [
        (str(source.folder), source.manifest.seed, offset)
        for source, offset in zip(sources, offsets, strict=True)
    ]
    add_table(connection, "stored.folders", "folder TEXT, seed TEXT, board_offset INTEGER", folders)


def _origin(manifest: Manifest) -> str:
    """Equal for folders that may share deals. Whatever the rules, a deal is evidence only once."""
    if not manifest.deals:
        return repr((manifest.seed, [a.fingerprints for a in manifest.aides if a.name == "filter"]))
    has_later_hands = game_named(manifest.game).rulebook(manifest.conditions.rules).max_hands > 1
    return f"given {manifest.seed * has_later_hands}"


def _number_by_deal(connection: Connection, alike: Sequence[int], offset: int) -> None:
    """Given deals may stand anywhere in their files. One given twice in a file is two boards."""
    deals = " UNION ALL ".join(
        f"SELECT DISTINCT {at} AS source, board, holders FROM stored_rows_{at} WHERE hand = 1"
        for at in alike
    )
    connection.execute(f"""
        CREATE TABLE IF NOT EXISTS stored.numbers (source INTEGER, board INTEGER, number INTEGER);
        INSERT INTO stored.numbers
        SELECT source, board, {offset} + dense_rank() OVER (ORDER BY earliest) FROM (
            SELECT *, min((source, board)) OVER (PARTITION BY holders, nth) AS earliest FROM (
                SELECT *, row_number() OVER (PARTITION BY source, holders ORDER BY board) AS nth
                FROM ({deals})
            )
        )
    """)


def _rows(source: Source, at: int, offset: int | None) -> str:
    board = "number" if offset is None else f"board + {offset}" if offset else "board"
    changes = [f"{board} AS board"]
    renames = [f"WHEN {quoted(a)} THEN {quoted(b)}" for a, b in source.names.items() if a != b]
    for column in ("robot", "opponent", *SEAT_COLUMNS) if renames else ():
        changes.append(f"CASE {column} {' '.join(renames)} ELSE {column} END AS {column}")
    numbers = f"JOIN (FROM stored.numbers WHERE source = {at}) USING (board)" * (offset is None)
    return f"SELECT own.* REPLACE ({', '.join(changes)}) FROM stored_rows_{at} own {numbers}"


def _without_repeats(at: int, earlier: Sequence[int]) -> str:
    if not earlier:
        return f"FROM stored.rows_{at}"
    played = " UNION ALL ".join(
        f"SELECT board, robot, opponent FROM stored.rows_{each} WHERE margin IS NOT NULL"
        for each in earlier
    )
    return f"""
        FROM stored.rows_{at} own ANTI JOIN ({played}) other ON own.board = other.board
            AND least(own.robot, own.opponent) = least(other.robot, other.opponent)
            AND greatest(own.robot, own.opponent) = greatest(other.robot, other.opponent)
    """
