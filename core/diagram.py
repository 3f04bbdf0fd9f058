"""A table as text, laid out as card players print one."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from trickwise.core.game import Game
from trickwise.core.hand import Hand
from trickwise.core.seats import SEATS, Seat
from trickwise.core.sets import CardSet
from trickwise.core.table import Table
from trickwise.core.tricks import Trick

SIGNS = "♠♥♦♣"
INDENT = 22
LEGEND = "> led, * won"


def hand_lines(hand: CardSet[Any]) -> list[str]:
    if isinstance(hand, Hand):
        holdings = str(hand).split(".")
        return [f"{sign} {ranks or '-'}" for sign, ranks in zip(SIGNS, holdings, strict=True)]
    cards = str(hand).split()
    return [" ".join(cards[at : at + 4]) for at in range(0, len(cards), 4)]


def compass(hands: Mapping[Seat, CardSet[Any]], names: Sequence[str] = ()) -> str:
    """The hands around the table. A seat that is left out shows only its name."""
    north, east, south, west = (
        [
            seat.name.title() + (f" ({names[seat.code]})" if names else ""),
            *(hand_lines(hands[seat]) if seat in hands else ()),
        ]
        for seat in SEATS
    )
    across = [
        f"{left + ' ':{2 * INDENT}}{right}" for left, right in zip_longest(west, east, fillvalue="")
    ]
    above, below = ([" " * INDENT + line for line in lines] for lines in (north, south))
    return "\n".join(line.rstrip() for line in (*above, *across, *below))


def auction_grid(first: Seat, calls: Sequence[str]) -> str:
    if not calls:
        return ""
    cells = [*SEATS, *[""] * first.code, *calls]
    width = max(7, 2 + max(map(len, cells)))
    rows = [cells[at : at + 4] for at in range(0, len(cells), 4)]
    return _grid(["Calls", *[""] * len(rows)], rows, width)


def tricks_grid(tricks: Iterable[Trick[Any, Any]]) -> str:
    rows = [[f" {seat}" for seat in SEATS]]
    for trick in filter(None, tricks):
        rows.append([""] * 4)
        for seat, card in trick.plays:
            has_won = len(trick) == 4 and seat == trick.winner
            rows[-1][seat] = f"{'>' if seat == trick.leader else ' '}{card}{'*' * has_won}"
    rows[0].append(f"({LEGEND})")
    return _grid(["Trick", *map(str, range(1, len(rows)))], rows, 7) if len(rows) > 1 else ""


def _grid(labels: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> str:
    return "\n".join(
        f"{label:>5}  {''.join(f'{cell:{width}}' for cell in row)}".rstrip()
        for label, row in zip(labels, rows, strict=False)
    )


def heading(game: Game, table: Table) -> str:
    return f"Dealer {table.deal.dealer}. {game.situation(table.first_view)}."


def dealt_hands(table: Table, names: Sequence[str] = ()) -> str:
    return compass(dict(zip(SEATS, table.deal, strict=True)), names)


def open_calls(game: Game, table: Table) -> list[tuple[Seat, Any]]:
    """Each seat's call as it made it. Declining a blind nil is no call: a bid follows it."""
    calls = [(seat, action) for seat, _, action in table.moves if isinstance(action, game.call)]
    return [
        call for call, after in zip_longest(calls, calls[1:]) if not after or after[0] != call[0]
    ]


def proceedings(game: Game, table: Table) -> str:
    """All that has happened in the hand, secrets included."""
    return paragraphs(
        calls_grid(open_calls(game, table)), card_play(game, table), outcome(game, table)
    )


def calls_grid(calls: Sequence[tuple[Seat, Any]]) -> str:
    return auction_grid(calls[0][0], [call for _, call in calls]) if calls else ""


def card_play(game: Game, table: Table) -> str:
    """Those passed, and those played."""
    view = table.view()
    passed: dict[Seat, list[str]] = {}
    for seat, phase, action in table.moves:
        if isinstance(action, game.card) and game.phases[phase] != "play":
            passed.setdefault(seat, []).append(action)
    return paragraphs(
        "\n".join(f"{seat} passes {' '.join(given)}." for seat, given in passed.items()),
        tricks_grid([*view.tricks, view.trick]),
    )


def outcome(game: Game, table: Table) -> str:
    if table.scores is None:
        return ""
    return f"{game.outcome(game.read_details(table.detail_codes), table.scores)}."


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
