"""A PBN ScoreTable, in which a club's scoring program lists every table's result on a board."""

import re
from collections.abc import Iterator

from trickwise.core.bridge.files.pbn_syntax import NAME_TAGS, TAG_NAMES, PbnGame
from trickwise.core.bridge.files.record import UNKNOWN, Record
from trickwise.core.errors import NotationError

ROW_TAG = "ScoreTableRow"
"""A record's row in the table. A game that has this tag has had its table read already."""
BOARD_TAGS = frozenset(
    (
        *("Event", "Site", "Date", "Board", "Dealer", "Vulnerable", "Deal", "Scoring"),
        *("Competition", "EventDate", "Stage", "Section", "HomeTeam", "VisitTeam"),
    )
)
"""The tags that are the same at all the tables of a board."""
MAX_WAITING = 20_000
"""The most rows that are held back."""

_DEALT = ("Board", "Deal", "Vulnerable")
_OUTCOME = ("Declarer", "Result", "Score")
_SIDED = [f"{name}_{side}" for name in ("Names", "PairId", "Score") for side in ("NS", "EW")]
_COLUMNS = TAG_NAMES | {name.lower(): name for name in _SIDED}
_ELEMENT = re.compile(r'\^?"((?:\\.|[^"\\])*)"|\S+')
_CAN_BE_TAG = re.compile(r"(?!(?i:auction|play|note|vul\w*|\w+table)$)[A-Z][A-Za-z0-9_]*").fullmatch
_PARTNERS = re.compile(r"\s*;\s*|\s+[-&]\s+")

Key = tuple[bytes, str]
"""A board's identity, and the text of its table."""


def rows_of(game: PbnGame, dealer: str) -> list[PbnGame]:
    """Each row as a game of its own."""
    columns = [name.partition("\\")[0].strip(" +-") for name in game.tags["ScoreTable"].split(";")]
    columns = [_COLUMNS.get(name.lower(), name) for name in columns]
    shared = {name: value for name, value in game.tags.items() if name in BOARD_TAGS}
    if "Room" not in columns:  # Nothing then says which team sat where.
        shared = {name: value for name, value in shared.items() if not name.endswith("Team")}
    dealt = {name: shared[name] for name in _DEALT if name in shared} | {"Dealer": dealer}
    lines = enumerate(game.sections["ScoreTable"], game.lines.get("ScoreTable", game.line) + 1)
    # A row may take any number of lines.
    elements = [(line, _value(found)) for line, text in lines for found in _ELEMENT.finditer(text)]
    if len(elements) % len(columns):
        raise NotationError(f"the ScoreTable's values do not fill its {len(columns)} columns")
    games = []
    for number, at in enumerate(range(0, len(elements), len(columns)), 1):
        row = {name: elements[at + column][1] for column, name in enumerate(columns)}
        tags = shared | _tags(row) | dealt | {ROW_TAG: str(number)}
        games.append(PbnGame(elements[at][0], tags))
    return games


def _value(found: re.Match[str]) -> str:
    if found[1] is None:
        return found[0]
    return ("^" if found[0].startswith("^") else "") + found[1].strip()


def _tags(row: dict[str, str]) -> dict[str, str]:
    given = {name: value for name, value in row.items() if value not in UNKNOWN}
    tags = {name: value for name, value in given.items() if _CAN_BE_TAG(name)}
    for at, side in enumerate(("NS", "EW")):
        if names := tags.pop(f"Names_{side}", None):
            partners = _PARTNERS.split(names, maxsplit=1)
            tags[NAME_TAGS[at]], tags[NAME_TAGS[at + 2]] = partners[0], partners[-1]
    scores = [(side, given.get(f"Score_{side}", "0")) for side in ("NS", "EW")]
    side, points = next((each for each in scores if each[1] != "0"), scores[0])
    if points.removeprefix("-").isdecimal() and points != "0":
        tags["Score"] = f"{side} {points}"
        del tags[f"Score_{side}"]
    return tags


class WaitingRows:
    """Holds tables' rows back for a while, since a later game may be the full record of one."""

    def __init__(self) -> None:
        self._rows: dict[Key, list[Record]] = {}
        self._sizes: dict[Key, int] = {}
        self._count = 0

    def __contains__(self, key: Key) -> bool:
        return key in self._rows

    def add(self, key: Key, rows: list[Record]) -> None:
        self._rows[key], self._sizes[key] = rows, len(rows) + 1 + len(key[1]) // 100
        self._count += self._sizes[key]

    def merge(self, key: Key, record: Record) -> bool:
        """Join a game to its own row of its table. True if the row now holds all of the game."""
        rows = self._rows[key]
        record.tags[ROW_TAG] = "0"
        if record.contract is None:
            is_own_table = record.auction or any(record.names) or record.tags.keys() & _OUTCOME
            if not rows or is_own_table or record.score or "ScoreTable" in rows[0].tags:
                return False
            rows[0].tags, rows[0].comments = record.tags | rows[0].tags, record.comments
            return True
        if fitting := [row for row in rows if _fits(row, record)]:
            row = max(fitting, key=lambda row: _seats_same_pair(row, record))
            rows.remove(row)
            record.tags = row.tags | record.tags | {ROW_TAG: row.tags[ROW_TAG]}
            if not any(record.names) or _seats_same_pair(row, record):
                names = zip(record.names, row.names, strict=True)
                record.names = tuple(own or listed for own, listed in names)
            if record.tricks is None:
                record.tricks, record.score = row.tricks, row.score
        return False

    def release(self, keep: int = MAX_WAITING) -> Iterator[Record]:
        while self._count > keep:
            key = next(iter(self._rows))
            self._count -= self._sizes.pop(key)
            yield from self._rows.pop(key)


def _fits(row: Record, record: Record) -> bool:
    if (row.contract, row.declarer) != (record.contract, record.declarer):
        return False
    lacks_result = record.tricks is None and record.score is None and len(record.play) < 4
    return row.tricks == record.tricks or (lacks_result and _seats_same_pair(row, record))


def _seats_same_pair(row: Record, record: Record) -> bool:
    is_numbered = row.tags.get("PairId_NS", "") == record.tags.get("PairNS")
    return is_numbered or (record.names[0] is not None and record.names[0] in row.names)
