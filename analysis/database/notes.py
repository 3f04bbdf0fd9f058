"""The view `notes`, whose columns are whatever keys the robots used."""

from collections.abc import Sequence

from trickwise.analysis.database.folders import ResultsFolder
from trickwise.analysis.database.statements import Connection, quoted
from trickwise.tournament.store.notes import kinds_in

MOVE = ("board", "table_no", "hand", "move", "seat", "robot", "opponent", "phase", "action")
_TYPES = {"bool": "BOOLEAN", "int": "BIGINT", "float": "DOUBLE"}


def keys_of(sources: Sequence[ResultsFolder]) -> dict[str, str]:
    """Each key's kind."""
    return kinds_in(schema for source in sources for schema in source.schemas.values())


def column_of(key: str, keys: Sequence[str]) -> str:
    """A key's column, in quotes. One that `moves` has taken gets a prefix."""
    name = key
    while name in MOVE or (name != key and name in keys):
        name = f"note_{name}"
    return '"' + name.replace('"', '""') + '"'


def add_notes(connection: Connection, sources: Sequence[ResultsFolder]) -> None:
    kinds = keys_of(sources)
    values = [f"{_value(key, kind)} AS {column_of(key, [*kinds])}" for key, kind in kinds.items()]
    connection.execute(f"""
        CREATE VIEW notes AS
        SELECT {", ".join([*MOVE, *values])} FROM stored.moves WHERE len(noted) > 0;
        CREATE VIEW moves AS SELECT * EXCLUDE (noted) FROM stored.moves;
    """)


def _value(key: str, kind: str) -> str:
    """An expression for a key's latest value among a move's notes, which are `noted`."""
    text, number = quoted(f"{key}="), quoted(f"{key}:")
    fits = f"starts_with(each.label, {text}) OR starts_with(each.label, {number})"
    value = f"each.number::{_TYPES.get(kind)}"
    if kind == "text":
        value = f"""CASE WHEN starts_with(each.label, {text}) THEN each.label[length({text}) + 1:]
            WHEN each.label LIKE '%:bool' THEN each.number::BOOLEAN::TEXT
            WHEN each.label LIKE '%:int' THEN each.number::BIGINT::TEXT
            ELSE each.number::TEXT END"""
    return f"list_transform(list_filter(noted, lambda each: {fits}), lambda each: {value})[-1]"
