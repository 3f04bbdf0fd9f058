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
MOST_TRICKS = 33


def hand_lines(hand: CardSet[Any]) -> list[str]:
    if isinstance(hand, Hand):
        holdings = zip(SIGNS.values(), str(hand).split("."), strict=True)
        return [f"{sign} {ranks or '-'}" for sign, ranks in holdings]
    cards = str(hand).split()
    return [" ".join(cards[at : at + 4]) for at in range(0, len(cards), 4)]


def compass(
    hands: Mapping[Seat, CardSet[Any]], names: Sequence[str] = (), seats: Sequence[Seat] = SEATS
) -> str:
    """The hands around the table. A seat that is left out of `hands` shows only its name."""
    north, east, south, west = (
        [
            seat.name.title() + (f" ({names[seat.code]})" if names else ""),
            *(hand_lines(hands[seat]) if seat in hands else ()),
        ]
        if seat in seats
        else []
        for seat in SEATS
    )
    sides = zip_longest(west, east, fillvalue="")
    across = [f"{left + ' ':{2 * INDENT}}{right}" for left, right in sides]
    above, below = ([" " * INDENT + line for line in lines] for lines in (north, south))
    return "\n".join(line.rstrip() for line in (*above, *across, *below))


def auction_grid(calls: Sequence[tuple[Seat, str]], seats: Sequence[Seat] = SEATS) -> str:
    if not calls:
        return ""
    rows = [[*map(str, seats)]]
    for seat, call in calls:
        if len(rows[-1]) > seat.code:
            rows.append([])
        rows[-1] += [*[""] * (seat.code - len(rows[-1])), call]
    width = max(7, 2 + max(len(call) for _, call in calls))
    return _grid(["Calls", *[""] * len(rows)], rows, width)


def tricks_grid(tricks: Iterable[Trick[Any, Any]], seats: Sequence[Seat] = SEATS) -> str:
    rows = [[f" {seat}" for seat in seats]]
    for trick in filter(None, tricks):
        cells = [""] * len(seats)
        for seat, card in trick.plays:
            won = "*" if trick.is_over and seat == trick.winner else ""
            cells[seat.code] = (">" if seat == trick.leader else " ") + card + won
        rows.append(cells)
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
        call
        for call, after in zip_longest(calls, calls[1:])
        if not (after and after[0] == call[0] and call[1] in game.keeps_turn)
    ]


def board_text(
    game: Game,
    table: TableState,
    *,
    title: str,
    hands: Mapping[Seat, CardSet[Any]],
    names: Sequence[str] = (),
    calls: Sequence[str] | None = None,
    viewer: Seat | None = None,
    tricks: int = MOST_TRICKS,
    ending: str = "",
) -> str:
    """One hand of a board, as a `viewer` saw it. By default it has every call and trick."""
    view, seats = table.view(viewer), game.seats(table.rulebook.rules)
    played = tricks_grid([*view.tricks, view.trick], seats).splitlines()
    called = open_calls(game, table)
    if game.story:  # That tells of the calls that come between tricks, in their places.
        called = [(seat, call) for seat, phase, call in table.moves if game.phases[phase] == "bid"]
    elif calls is not None:
        called = [
            (SEATS[turn % 4], call) for turn, call in enumerate(calls, table.first_view.seat.code)
        ]
    exchanges = [*game.story(view, str)] if game.story else [] if viewer else _passes(game, table)
    return paragraphs(
        title,
        compass(hands, names, seats) if hands or names else "",
        auction_grid(called, seats),
        "\n".join(exchanges[-tricks:]),
        "\n".join(played[:1] + played[1:][-tricks:]),
        ending,
    )


def _passes(game: Game, table: TableState) -> list[str]:
    passed = defaultdict(list)
    for seat, phase, action in table.moves:
        if isinstance(action, game.card) and game.phases[phase] != "play":
            passed[seat].append(action)
    return [f"{seat} passes {' '.join(given)}." for seat, given in passed.items()]


def dealt_hands(table: TableState) -> dict[Seat, Any]:
    return dict(zip(SEATS, table.dealt, strict=False))


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
