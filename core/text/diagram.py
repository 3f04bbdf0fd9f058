"""A table as text, laid out as card players print one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from trickwise.core.game import Game, Say
from trickwise.core.hand import Hand
from trickwise.core.seats import SEATS, Seat
from trickwise.core.sets import CardSet
from trickwise.core.table import TableState
from trickwise.core.text.spelling import SIGNS
from trickwise.core.tricks import Trick

INDENT = 22


def hand_lines(hand: CardSet[Any]) -> list[str]:
    if isinstance(hand, Hand):
        holdings = zip(SIGNS.values(), str(hand).split("."), strict=True)
        return [f"{sign} {ranks or '-'}" for sign, ranks in holdings]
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
    sides = zip_longest(west, east, fillvalue="")
    across = [f"{left + ' ':{2 * INDENT}}{right}" for left, right in sides]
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
        lead, *others = trick.cards
        cells, leader = [">" + lead, *[" " + card for card in others]], trick.leader.code
        if len(cells) == 4 and (winner := trick.winner):
            cells[winner.code - leader] += "*"
        cells += [""] * (4 - len(cells))
        rows.append(cells[-leader:] + cells[:-leader])
    rows[0].append("(> led, * won)")
    return _grid(["Trick", *map(str, range(1, len(rows)))], rows, 7) if len(rows) > 1 else ""


def _grid(labels: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> str:
    line = f"%5s  {f'%-{width}s' * 4}%s"
    lines = zip(labels, rows, strict=False)
    return "\n".join([(line % (label, *row, "", "", "", "")[:6]).rstrip() for label, row in lines])


def heading(game: Game, table: TableState, say: Say = str, *, is_current: bool = False) -> str:
    """The dealer, and how matters stood when the hand began or, with `is_current`, stand now."""
    view = table.view(Seat.NORTH) if is_current else table.first_view
    return f"Dealer {say(table.deal.dealer)}. {game.situation(view, say)}."


def open_calls(game: Game, table: TableState) -> list[tuple[Seat, Any]]:
    """The calls as (seat, call), without any that the same seat follows, such as Spades' Look."""
    calls = [(seat, action) for seat, _, action in table.moves if isinstance(action, game.call)]
    return [
        call for call, after in zip_longest(calls, calls[1:]) if not after or after[0] != call[0]
    ]


def board_text(
    game: Game,
    table: TableState,
    *,
    title: str,
    hands: Mapping[Seat, CardSet[Any]],
    names: Sequence[str] = (),
    calls: Sequence[str] | None = None,
    shows_passes: bool = True,
    tricks: int = 14,
    ending: str = "",
) -> str:
    """One hand of a board. By default it has every call, every card passed and all the tricks."""
    view, passed = table.view(), defaultdict(list)
    for seat, phase, action in table.moves:
        if shows_passes and isinstance(action, game.card) and game.phases[phase] != "play":
            passed[seat].append(action)
    played = tricks_grid([*view.tricks, view.trick]).splitlines()
    calls = [call for _, call in open_calls(game, table)] if calls is None else calls
    return paragraphs(
        title,
        compass(hands, names) if hands or names else "",
        auction_grid(table.first_view.seat, calls),
        "\n".join(f"{seat} passes {' '.join(given)}." for seat, given in passed.items()),
        "\n".join(played[:1] + played[1:][-tricks:]),
        ending,
    )


def dealt_hands(table: TableState) -> dict[Seat, Any]:
    return dict(zip(SEATS, table.deal, strict=True))


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
