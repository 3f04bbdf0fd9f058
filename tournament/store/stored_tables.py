"""Stored boards, read back into tables that the core can replay."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, cast

from trickwise.core.deal import Deal
from trickwise.core.game import Game
from trickwise.core.notation import Term
from trickwise.core.python_games.history import MOVES, Event, read_events
from trickwise.core.python_games.recorded import RecordedHand
from trickwise.core.rulebook import Rulebook
from trickwise.core.rules import Rules
from trickwise.core.seats import Seat
from trickwise.core.table import TableState
from trickwise.tournament.store.arrow import SEAT_COLUMNS, hands_in, opening_actions
from trickwise.tournament.store.notes import COLUMN, Notes, read_notes

UNNAMED = "?"


class StoredHand(NamedTuple):
    deal: Any
    conditions: int
    actions: list[Term]
    details: dict[str, Any]
    scores: Sequence[int] | None
    recorded_calls: list[Term] | None
    """The imported calls, if they do not lead to the play. `actions` then has synthetic ones."""
    history: Sequence[Event] = ()
    """In a game in Python, all that happened."""
    notes: Notes = {}  # noqa: RUF012


class Fault(NamedTuple):
    seat: Seat
    kind: str
    detail: str


@dataclass(frozen=True)
class StoredTable:
    game: Game
    rules: Rules
    board: int
    pairing: tuple[str, str]
    number: int
    names: list[str]
    """The robots or players, by seat."""
    hands: Sequence[StoredHand]
    fault: Fault | None
    remarks: Sequence[str]
    tags: Mapping[str, str] | None
    """An imported record's tags."""

    def seats_all(self, names: Sequence[str]) -> bool:
        return set(names) <= {*self.pairing, *self.names}

    def replayed(self) -> Iterator[TableState]:
        """The table as each hand left it. This never runs the rules of a game in Python."""
        if self.game.in_python:
            yield from cast(Iterator[TableState], self._recorded())
            return
        table = TableState(_rulebook(self.game.rulebook, self.rules))
        for number, hand in enumerate(self.hands, 1):
            table.start(hand.deal, hand.conditions, number)
            for action in hand.actions:
                table.apply(action)
            yield table

    def _recorded(self) -> Iterator[RecordedHand]:
        rulebook, before = _rulebook(self.game.rulebook, self.rules), (0,) * len(self.names)
        for number, hand in enumerate(self.hands, 1):
            standing = number, before, hand.scores, number < len(self.hands)
            yield (told := RecordedHand(self.game, rulebook, hand.deal, hand.history, *standing))
            before = told.totals


def tables_from(rows: Iterable[dict[str, Any]], game: Game, rules: Rules) -> list[StoredTable]:
    """Tables from stored rows, in which each table's hands must be together and in order."""
    tables = groupby(rows, itemgetter("board", "robot", "opponent", "table_no"))
    return [_table(game, rules, list(hands)) for _, hands in tables]


def _table(game: Game, rules: Rules, rows: list[dict[str, Any]]) -> StoredTable:
    first, last = rows[0], rows[-1]
    fault, seats, read = None, len(game.seats(rules)), _told_hand if game.in_python else _hand
    if last["fault_kind"]:
        fault = Fault(Seat(last["fault_seat"]), last["fault_kind"], last["fault_detail"])
    return StoredTable(
        game=game,
        rules=rules,
        board=first["board"],
        pairing=(first["robot"], first["opponent"]),
        number=first["table_no"],
        names=[first[column] or UNNAMED for column in SEAT_COLUMNS[:seats]],
        hands=[_with_notes(read(game, rules, row), row) for row in rows],
        fault=fault,
        remarks=_remarks(game, first),
        tags=first.get("tags"),
    )


def _with_notes(hand: StoredHand, row: dict[str, Any]) -> StoredHand:
    return hand._replace(notes=read_notes(noted)) if (noted := row.get(COLUMN.name)) else hand


def _hand(game: Game, rules: Rules, row: dict[str, Any]) -> StoredHand:
    masks = hands_in(row["holders"], _rulebook(game.rulebook, rules).pack)
    deal = _deal(game.hand, masks, row["dealer"])
    details: dict[str, Any] = {
        name: labels[labels.index(row[name])] if labels and row[name] else row[name]
        for name, labels in game.details.items()
    }
    is_known = game.conditions is None or row[game.conditions]
    conditions = game.conditions_code(row) if is_known else 0
    opening, cards = opening_actions(game, row["auction"]), _cards(game, row)
    recorded = None
    if "tags" in row and cards and not _allows_lead(game, rules, deal, opening, cards[0]):
        contract = details["contract"], details["declarer"]
        recorded, opening = opening, [*game.checked_assigning().calls(deal, contract)]
    return StoredHand(deal, conditions, opening + cards, details, row["scores"], recorded)


def _told_hand(game: Game, rules: Rules, row: dict[str, Any]) -> StoredHand:
    cards, order = game.card._members, [code for code in row["shuffle"] if code < 64]
    history = read_events(row["events"], cards, game.call._members, order, None)
    actions = [each.call or each.cards[0] for each in history if each.kind in MOVES]
    deal = game.deal([cards[code] for code in order], row["dealer"])
    scores = row["scores"] and row["scores"][: len(game.seats(rules))]
    return StoredHand(
        deal, 0, actions, {name: row[name] for name in game.details}, scores, None, history
    )


# A board of a large field has thousands of tables, with the same rules and deal.
@lru_cache(1)
def _rulebook(kind: Callable[[Rules], Rulebook], rules: Rules) -> Rulebook:
    return kind(rules)


@lru_cache(64)
def _deal(hand: Any, masks: tuple[int, ...], dealer: str) -> Deal[Any]:
    return Deal(map(hand(())._with_mask, masks), dealer)


def _allows_lead(game: Game, rules: Rules, deal: Deal[Any], calls: list[Term], lead: Term) -> bool:
    table = TableState(game.rulebook(rules))
    table.start(deal, 0, 1)
    for call in calls:
        table.apply(call)
    return game.phases.get(table.phase) == "play" and lead in deal[table.view().seat]


def _cards(game: Game, row: dict[str, Any]) -> list[Term]:
    return [game.card._members[code] for code in row["play"] if code < 64]


def _remarks(game: Game, row: dict[str, Any]) -> list[str]:
    """What an imported record says besides its moves."""
    if "tags" not in row:
        return []
    moves = [*opening_actions(game, row["auction"]), *_cards(game, row)]
    tags = [f"{name}: {text}" for name, text in row["tags"].items() if text and "\n" not in text]
    return [
        *(f"{moves[at - 1]}: {note}" for at, note in row["notes"].items()),
        *row["comments"],
        "; ".join([*tags, f"from {row['file']}:{row['line']}"]),
    ]
