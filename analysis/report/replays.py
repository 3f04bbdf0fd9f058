"""Replays boards into all that viewer.js shows, so that the page needs no game's rules."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from pkgutil import resolve_name
from typing import Any

from trickwise.analysis.database.dataset import Dataset, Row
from trickwise.analysis.database.statements import quoted
from trickwise.analysis.matches.causes import among, robots_of
from trickwise.analysis.replay.show import heading, outcome
from trickwise.analysis.report.pairs import Pair
from trickwise.core.python_games.history import MOVES
from trickwise.core.seats import SEATS, Seat
from trickwise.core.table import TableState
from trickwise.core.visibility import arranged
from trickwise.tournament.store.notes import in_words
from trickwise.tournament.store.stored_tables import StoredHand, StoredTable

MAX_HANDS = 20
"""The most hands of one game that can be replayed, besides one that ends in a fault."""
MAX_BOARDS = 60
MAX_TABLES = 12
"""The most imported boards that are shown without a match, and the most tables of each."""


def first_boards(dataset: Dataset, robot: str | None) -> dict[int, list[StoredTable]]:
    """The tables of the first boards, for an imported folder that has no swings to show."""
    seated = "true" if robot is None else f"{quoted(robot)} IN (robot, opponent)"
    first = f"SELECT DISTINCT board FROM stored.rows WHERE {seated} ORDER BY 1 LIMIT {MAX_BOARDS}"
    place = "row_number() OVER (PARTITION BY board ORDER BY file, line)"
    boards: dict[int, list[StoredTable]] = {}
    condition = f"{seated} AND board IN ({first}) QUALIFY {place} <= {MAX_TABLES}"
    for table in dataset.tables_where(condition):
        boards.setdefault(table.board, []).append(table)
    return boards


def replays(
    dataset: Dataset,
    pairs: Sequence[Pair],
    unmatched: Mapping[int, list[StoredTable]],
    noting: Collection[str],
) -> Row:
    """The viewer's data: a group of boards by number for each pair, then one for `unmatched`."""
    listed = [{row["board"]: row for row in (*p.forfeits, *p.sides[0].swings)} for p in pairs]
    wanted = [
        f"[{board}::TEXT, {quoted(robot)}, {quoted(opponent)}]"
        for pair, boards in zip(pairs, listed, strict=True)
        for robot, opponent in (pair.robots, pair.robots[::-1])
        for board in boards
    ]
    found: dict[tuple[int, frozenset[str]], list[StoredTable]] = {}
    if wanted:
        numbers = sorted({board for boards in listed for board in boards})
        robots = among(robots_of(pair.robots for pair in pairs))
        exactly = f"list_contains([{', '.join(wanted)}], [board::TEXT, robot, opponent])"
        for table in dataset.tables_where(f"board IN {numbers} AND {robots} AND {exactly}"):
            found.setdefault((table.board, frozenset(table.pairing)), []).append(table)
    groups = [
        {
            board: scenes_of(found[board, frozenset(pair.robots)], row.get("partings", ()), noting)
            for board, row in boards.items()
        }
        for pair, boards in zip(pairs, listed, strict=True)
    ]
    groups.append({board: scenes_of(tables, None) for board, tables in unmatched.items()})
    return {"pack": dataset.game.display.pattern, "groups": groups}


def scenes_of(
    tables: list[StoredTable], partings: Sequence[Row] | None, noting: Collection[str] = ()
) -> Row:
    """A board as scenes. Each is a deal at a table and at its mirror, where the robots swap.

    With no `partings`, the tables are not a match, and are only put side by side. `noting` names
    the robots whose notes may be shown.
    """
    game, mirror = tables[0].game, len(tables[0].game.seatings(tables[0].rules)) // 2
    has_mirrors = partings is not None and len(tables) == 2 * mirror
    couples = [[at, at + mirror] for at in range(mirror)]
    if not has_mirrors:
        couples = [[*range(len(tables))][at : at + 2] for at in range(0, len(tables), 2)]
    marked = {((row["table_no"] - 1) % mirror, row["hand"]): row for row in partings or ()}
    sides: Sequence[object] = [None] * len(tables)
    if game.analysis.sides and tables[0].tags is not None:
        sides = resolve_name(game.analysis.sides)(tables)
    scenes, weights = [], []
    for at, places in enumerate(couples[:MAX_HANDS]):
        both = [tables[place] for place in places]
        faulted = {len(table.hands) for table in both if table.fault}
        scores = [(table.hands[0].scores or [0] * 4)[at % mirror] for table in both]
        hands = zip_longest(*(_hands(table, noting) for table in both), fillvalue={})
        for number, shown in enumerate(hands, 1):
            if number > MAX_HANDS // (mirror if has_mirrors else 1) and number not in faulted:
                continue
            title = f"Hand {number}"
            if mirror > 1:
                is_long = any(len(table.hands) > 1 for table in tables)
                title = f"{SEATS[at].name.title()} alone{f', hand {number}' if is_long else ''}"
            if not has_mirrors:
                numbers = " and ".join(str(place + 1) for place in places)
                title = f"Tables {numbers}" if len(places) > 1 else f"Table {numbers}"
            parting = marked.get((at, number)) if has_mirrors else None
            described = [
                {"number": place + 1, "names": tables[place].names, "sides": sides[place]} | hand
                for place, hand in zip(places, shown, strict=True)
            ]
            scenes.append({"title": title, "hand": number, "tables": described, "parting": parting})
            weights.append((number in faulted, bool(parting), scores[0] - scores[-1]))
    # A board opens where it went the way that it did on the whole.
    way = -1 if sum(gain for *_, gain in weights) < 0 else 1
    weights = [(is_faulted, parts, way * gain) for is_faulted, parts, gain in weights]
    culprits = {table.names[table.fault.seat] for table in tables if table.fault}
    return {
        "board": tables[0].board,
        "do_both_fail": len(culprits) > 1,
        "scenes": scenes,
        "opening": weights.index(max(weights)),
        "omitted": max(len(table.hands) for table in tables) - len({s["hand"] for s in scenes}),
        "is_match": partings is not None,
    }


def _hands(stored: StoredTable, noting: Collection[str]) -> Iterator[Row]:
    game = stored.game
    for hand, table in zip(stored.hands, stored.replayed(), strict=True):
        view: Any = table.view()
        yield {
            "heading": heading(game, hand, table, game.spell),
            "orders": [_order(stored, table, each) for each in (table.first_view, view)],
            "hands": [" ".join(cards) for cards in table.dealt],
            "moves": _moves(stored, hand, table),
            "notes": {
                move: in_words(hand.notes[move])
                for move, (seat, *_) in enumerate(table.moves, 1)
                if move in hand.notes and stored.names[seat] in noting
            },
            "tricks": [[len(trick), trick.winner] for trick in view.tricks],
            "changes": _changes(stored, hand, table),
            "story": [*game.story(view, game.spell)] if game.story else [],
            "outcome": outcome(stored, hand, table, game.spell),
            "account": [*game.score_lines(table, hand.details)] if hand.scores else [],
            "fault": stored.fault.seat if stored.fault and hand is stored.hands[-1] else None,
        }


def _order(stored: StoredTable, table: TableState, view: object) -> str:
    """The whole pack as it would be held, which changes once trumps are known."""
    pack = stored.game.hand(())._with_mask(table.rulebook.pack)
    return ",".join(map(" ".join, arranged(stored.game, pack, view)))


def _changes(
    stored: StoredTable, hand: StoredHand, table: TableState
) -> list[tuple[int, str, str]]:
    """Each card that changes hands, with the number of moves made by then and its new place."""
    if not stored.game.in_python:  # A card that is passed goes to partner.
        moves = enumerate(_moves(stored, hand, table), 1)
        return [(at, move[2:], Seat(move[0]).opposite) for at, move in moves if move[1] == "g"]
    made, changes = 0, []
    for event in hand.history:
        made += event.kind in MOVES
        if made and event.kind == "move":
            changes += [(made, card, event.to) for card in event.cards]
    return changes


def _moves(stored: StoredTable, hand: StoredHand, table: TableState) -> list[str]:
    """The moves, each as a seat, a letter (c call, g card given, p card played) and the action."""
    game = stored.game
    moves = []
    for seat, phase, action in table.moves:
        kind = "g" if isinstance(action, game.card) else "c"
        moves.append(f"{seat}{'p' if game.phases[phase] == 'play' else kind}{action}")
    if hand.recorded_calls is None:
        return moves
    calls = enumerate(hand.recorded_calls, hand.deal.dealer.code)
    played = [move for move in moves if move[1] == "p"]
    return [*(f"{SEATS[turn % 4]}c{call}" for turn, call in calls), *played]
