"""Why a match came out as it did: all that `trickwise why` says."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.matches import parts
from trickwise.analysis.matches.causes import analyse_matches
from trickwise.analysis.matches.head_to_head import match_between, pairing_is
from trickwise.analysis.replay.show import heading, outcome, seating
from trickwise.analysis.stats.verdict import MatchResult
from trickwise.core.errors import UsageError, listed, unknown
from trickwise.core.text import diagram
from trickwise.tournament.store.notes import in_words
from trickwise.tournament.store.stored_tables import StoredTable

MOST_SWINGS = 1000
PARTING = ("move", "seat", "robot_action", "opponent_action")
SWING = ("board", "margin", "cause", "table_no", "hand", *PARTING)


@dataclass(frozen=True)
class Why:
    """A match from its first robot's side. Each list begins with what cost that robot most."""

    match: MatchResult
    causes: list[Row]
    directions: list[Row]
    swings: list[Row]
    losses: list[Row]
    gains: list[Row]
    cause: str | None = None
    key: str | None = None
    values: list[Row] = field(default_factory=list)
    """The values of the note `key`, on the boards of `cause` if there is one."""
    boards: list[Row] = field(default_factory=list)
    """Without a `key`, the biggest boards of `cause`."""

    def _repr_html_(self) -> str:
        return str(resolve_name("trickwise.analysis.report.notebook:of_why")(self))


def why_of(
    dataset: Dataset, robots: Sequence[str], key: str | None, cause: str | None, swings: int
) -> Why:
    if len(robots or dataset.robots) != 2:
        raise UsageError(
            f"name two of the robots in {dataset.folder}: {listed(dataset.robots, 20)}"
        )
    if type(swings) is not int or not 0 <= swings <= MOST_SWINGS:
        raise UsageError(f"swings must be from 0 to {MOST_SWINGS:,}")
    robot, opponent = robots or dataset.robots
    match = match_between(dataset, robot, opponent)
    if third := match.against:
        raise UsageError(f"{robot} and {opponent} each met {third}: name one of them, and it")
    found = Why(match, [], [], [], [], [])
    if key is None or cause is not None:
        found = _by_cause(dataset, match, swings if cause is None else 0)
    if cause is not None:
        known = {row["cause"].lower(): row["cause"] for row in found.causes}
        if cause.lower() not in known:
            raise UsageError(unknown("cause", cause, known.values()))
        found = replace(found, cause=known[cause.lower()])
    if key is not None:
        values = parts.by_note(dataset, robot, opponent, key, found.cause)
        found = replace(found, key=key.lower(), values=values)
    elif cause is not None:
        found = replace(found, boards=_cause_boards(dataset, found, swings))
    return found


def _by_cause(dataset: Dataset, match: MatchResult, swings: int) -> Why:
    [pair] = analyse_matches(dataset, [match], swings)
    directions = parts.directions_of(dataset, *match.robots)
    causes = [
        {name: row[name] for name in ("cause", *parts.FIGURES)} | directions.of(row["cause"])
        for row in pair.causes[::-1]
    ]
    biggest, losses, gains = (
        [*map(_swing, each)] for each in (pair.swings[:swings], pair.losses, pair.gains)
    )
    return Why(match, causes, directions.by_decision, biggest, losses, gains)


def _swing(row: Row) -> Row:
    """A board's `SWING` columns, with the first move at which its tables differ, if any does."""
    facts = (row["partings"][0] if row["partings"] else {}) | row
    return {key: facts.get(key) for key in SWING}


def _cause_boards(dataset: Dataset, why: Why, most: int) -> list[Row]:
    """The biggest boards of `why.cause`, each with its parting, its `hands` and a `diagram`."""
    robot, opponent = why.match.robots
    if not (rows := parts.boards_of(dataset, robot, opponent, why.cause or "", most)):
        return []
    boards = f"board IN {[row['board'] for row in rows]}"
    either_way = f"({pairing_is(robot, opponent)} OR {pairing_is(opponent, robot)})"
    tables: dict[int, list[StoredTable]] = {}
    for table in dataset.tables_where(f"{boards} AND {either_way}"):
        tables.setdefault(table.board, []).append(table)
    mirror = len(dataset.game.seatings(dataset.rules)) // 2
    partings = {
        (each["board"], (each["table_no"] - 1) % mirror + 1, each["hand"]): each
        for each in dataset.query(f"FROM partings WHERE {boards} AND {pairing_is(robot, opponent)}")
    }
    for row in rows:
        both = tables[row["board"]][(row["table_no"] or 1) - 1 :: mirror]
        parting = partings.get((row["board"], row["table_no"], row["hand"]), {})
        row |= {name: parting.get(name) for name in PARTING}
        row |= _told(both if row["hand"] else [], row["hand"], parting)
    return rows


def _told(tables: list[StoredTable], number: int, parting: Row) -> Row:
    """One hand at a table and at its mirror."""
    lines, hands, note = list[str](), {}, None
    for stored in (each for each in tables if len(each.hands) >= number):
        hand = stored.hands[number - 1]
        table = next(each for each in stored.replayed() if each.hand_no == number)
        if not lines:
            hands, seats = diagram.dealt_hands(table), stored.game.seats(stored.rules)
            lines += [heading(stored.game, hand, table), diagram.compass(hands, (), seats)]
        calls = ", ".join(map(" ".join, diagram.open_calls(stored.game, table)))
        story = stored.game.story(table.view(), str) if stored.game.story else ()
        lines.append(f"Table {stored.number}{seating(stored.names)}")
        lines += [f"  {text}" for text in (calls, *story, outcome(stored, hand, table)) if text]
        if stored.number == parting.get("table_no"):
            note = in_words(hand.notes.get(parting["move"], {})) or None
    dealt = {str(seat): str(cards) for seat, cards in hands.items()}
    return {"note": note, "hands": dealt, "diagram": "\n".join(lines)}
