"""The rows of several folders as one view, in which a board's number stands for one deal."""

from collections.abc import Sequence

from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.database.statements import Connection, add_table, quoted
from trickwise.core.errors import UsageError
from trickwise.core.game import game_named
from trickwise.tournament.store.arrow import SEAT_COLUMNS
from trickwise.tournament.store.manifest import Fingerprint, Manifest

MAX_BOARD = 2**31 - 1
BY_DEAL = "by deal"
"""Prefix of the `_origins` key of folders whose boards are matched by cards, not by number."""


def combine(connection: Connection, sources: Sequence[ResultsFolder]) -> None:
    """Define `stored.rows` over `stored_rows_0` and so on, and the table `stored.folders`.

    Played folders get `stored.mirrored` in the same way.
    """
    offsets: list[int | None] = [0] * len(sources)
    kinds = ["rows"] if sources[0].manifest.imported else ["rows", "mirrored"]
    views: dict[str, list[str]] = {kind: [] for kind in kinds}
    offset = 0
    origins = _origins(connection, sources)
    for key in dict.fromkeys(origins):
        alike = [at for at, origin in enumerate(origins) if origin == key]
        lasts = [_last_board(sources[at]) for at in alike]
        by_deal = len(alike) > 1 and key.startswith(BY_DEAL)
        if by_deal:
            _number_by_deal(connection, alike, offset)
        for place, at in enumerate(alike):
            offsets[at] = None if by_deal else offset
            for kind in kinds:
                rows = _rows(kind, sources[at], at, offsets[at])
                if len(sources) > 1:
                    connection.execute(f"CREATE VIEW stored.{kind}_{at} AS {rows}")
                    rows = _without_repeats(kind, at, alike[:place])
                views[kind].append(rows)
        offset += sum(lasts) if by_deal else max(lasts)
    if offset > MAX_BOARD:
        raise UsageError(f"combined folders may have {MAX_BOARD:,} different boards")
    for kind in kinds:
        connection.execute(f"CREATE VIEW stored.{kind} AS {' UNION ALL '.join(views[kind])}")
    folders = [
        (str(source.folder), source.manifest.seed, offset)
        for source, offset in zip(sources, offsets, strict=True)
    ]
    add_table(connection, "stored.folders", "folder TEXT, seed TEXT, board_offset INTEGER", folders)


def _last_board(source: ResultsFolder) -> int:
    if source.manifest.schedule.is_ladder:
        return max(
            (each.last for file in source.inventory.sound for each in file.shards), default=0
        )
    return max((each.last for each in source.manifest.pairings), default=0)


def _origins(connection: Connection, sources: Sequence[ResultsFolder]) -> list[str]:
    """A key for each folder. Folders that share deals get the same key, whatever their rules."""
    manifests = [source.manifest for source in sources]
    origins = [_origin(manifest) for manifest in manifests]
    are_chosen = any(each.deals or _filters(each) for each in manifests)
    if are_chosen and (sources[1:] or manifests[0].may_repeat_deals):
        _list_deals(connection, manifests)
        # Origins can overlap: given or filtered deals may also come from another folder's seed.
        meetings = connection.execute("""
            SELECT DISTINCT list_sort(list(DISTINCT source)) FROM stored.deals
            GROUP BY cards HAVING min(source) < max(source)
        """).fetchall()
        met = [{origins[at] for at in row[0]} for row in meetings]
        mixed = {origin for each in met if len(each) > 1 for origin in each}
        return [BY_DEAL if origin in mixed else origin for origin in origins]
    return origins


def _origin(manifest: Manifest) -> str:
    if manifest.deals:
        return f"{BY_DEAL} {_seed_of_later_hands(manifest)}"
    return repr((manifest.seed, _filters(manifest)))


def _filters(manifest: Manifest) -> list[list[Fingerprint]]:
    return [each.fingerprints for each in manifest.deal_functions if each.name == "filter"]


def _seed_of_later_hands(manifest: Manifest) -> str:
    rulebook = game_named(manifest.game).rulebook(manifest.settings.rules)
    return manifest.seed if rulebook.max_hands > 1 else ""


def _list_deals(connection: Connection, manifests: Sequence[Manifest]) -> None:
    """Create `stored.deals`: `cards` ignores rotation, and `nth` numbers a folder's repeats."""
    boards = " UNION ALL ".join(
        f"""SELECT DISTINCT {at} AS source, board, holders[1] AS low, holders[2] AS high,
            {quoted(_seed_of_later_hands(manifest))} AS seed FROM stored_rows_{at} WHERE hand = 1"""
        for at, manifest in enumerate(manifests)
    )
    # Moving every card on by a seat flips `low`, and flips `high` wherever `low` was set.
    turns = "[low, high], [~low, xor(high, low)], [low, ~high], [~low, ~xor(high, low)]"
    connection.execute(f"""
        CREATE TABLE stored.deals AS
        SELECT *, row_number() OVER (PARTITION BY source, cards ORDER BY board) AS nth FROM (
            SELECT source, board, (seed, list_min(list_transform(
                [{turns}], lambda bits: [bits[1] & stored.pack(), bits[2] & stored.pack()]
            ))) AS cards
            FROM ({boards})
        )
    """)


def _number_by_deal(connection: Connection, alike: Sequence[int], offset: int) -> None:
    """Number these folders' boards by their cards, since given deals may come in any order."""
    connection.execute(f"""
        CREATE TABLE IF NOT EXISTS stored.numbers (source INTEGER, board INTEGER, number INTEGER);
        INSERT INTO stored.numbers
        SELECT source, board, {offset} + dense_rank() OVER (ORDER BY earliest) FROM (
            SELECT *, min((source, board)) OVER (PARTITION BY cards, nth) AS earliest
            FROM stored.deals WHERE source IN {list(alike)}
        )
    """)


def _rows(kind: str, source: ResultsFolder, at: int, offset: int | None) -> str:
    board = "number" if offset is None else f"board + {offset}" if offset else "board"
    changes = [f"{board} AS board"]
    if source.manifest.may_repeat_deals:  # A repeat keeps its rows, and makes no swing.
        repeats = f"SELECT board FROM stored.deals WHERE source = {at} AND nth > 1"
        changes.append(f"if(own.board IN ({repeats}), NULL, margin) AS margin")
    renames = [f"WHEN {quoted(a)} THEN {quoted(b)}" for a, b in source.names.items() if a != b]
    if renames:
        for column in ("robot", "opponent", *SEAT_COLUMNS):
            changes.append(f"CASE {column} {' '.join(renames)} ELSE {column} END AS {column}")
    join = f"JOIN (FROM stored.numbers WHERE source = {at}) USING (board)" if offset is None else ""
    return f"SELECT own.* REPLACE ({', '.join(changes)}) FROM stored_{kind}_{at} own {join}"


def _without_repeats(kind: str, at: int, earlier: Sequence[int]) -> str:
    if not earlier:
        return f"FROM stored.{kind}_{at}"
    played = " UNION ALL ".join(
        f"SELECT board, robot, opponent FROM stored.rows_{each} WHERE margin IS NOT NULL"
        for each in earlier
    )
    return f"""
        FROM stored.{kind}_{at} own ANTI JOIN ({played}) other ON own.board = other.board
            AND least(own.robot, own.opponent) = least(other.robot, other.opponent)
            AND greatest(own.robot, own.opponent) = greatest(other.robot, other.opponent)
    """
