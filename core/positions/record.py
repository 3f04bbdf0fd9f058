"""A position as text that survives being mailed: no meaning rests on a line end or a space."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Any, BinaryIO
from urllib.parse import quote, unquote

from trickwise.core.errors import IllegalActionError, UsageError, brief, unknown
from trickwise.core.files import decode
from trickwise.core.game import DEFAULT_GAME, Game, game_named
from trickwise.core.positions.hidden_hands import check_in_sight, fitted, read_deal, write_deal
from trickwise.core.positions.position import Position, Standing
from trickwise.core.seats import Seat
from trickwise.core.table import TableState

VERSION = 1
MAX_BYTES = 1 << 20
MAX_COMMENT = 2000
NOBODY = "-"
START = re.compile(r"Trickwise[\s>|]+position[\s>|]+(\d{1,9})\s?;", re.IGNORECASE)
END = re.compile(r"End\s+of\s+position", re.IGNORECASE)
_FIELD = re.compile(r'(?i)\s*comment\s*:\s*"(?:[^"\\]|\\.)*+"[^;]*|[^;]+')
_BOARDS, _HANDS = range(1, 1 << 32), range(1, 10**9)
_POINTS = range(-(10**9), 10**9 + 1)  # The gap between two of these fits a C int.
_COMMON = ("game", "rules", "seed", "board", "deal", "hand", "score", "robots", "actions")
_LAST = ("assigned", "questioned", "accept", "forbid", "comment")


def write_record(position: Position) -> str:
    lines = [f"{name}: {value};" for name, value in _fields(position) if value]
    body = [
        fill(line, 76, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
        for line in lines
    ]
    return "\n".join([f"Trickwise position {VERSION};", *body, "End of position."])


def _fields(position: Position) -> Iterator[tuple[str, object]]:
    game, standing = position.game, position.standing
    usual, seats = game.rules().as_dict(), len(game.seats(position.rules))
    rules = position.rules.as_dict().items()
    yield "game", _escaped(game.reference)
    yield "rules", " ".join(f"{name}={str(v).lower()}" for name, v in rules if v != usual[name])
    yield "seed", _escaped(position.seed)
    yield "board", position.board
    yield "deal", write_deal(position)
    if game.conditions:
        yield game.conditions, (game.details[game.conditions] or ())[position.conditions]
    if standing.hand_no > 1:
        yield "hand", standing.hand_no
        yield "score", " ".join(map(str, standing.totals))
        yield game.carried or "", " ".join(map(str, standing.carried))
    yield "robots", " ".join(_escaped(robot or NOBODY) for robot in position.robots[:seats])
    yield "actions", ", ".join(position.actions)
    yield "assigned", position.assigned
    yield "questioned", position.questioned
    yield "accept", ", ".join(position.accepted)
    yield "forbid", ", ".join(position.forbidden)
    if comment := " ".join(position.comment.split())[:MAX_COMMENT]:
        text = json.dumps(comment, ensure_ascii=False)
        yield "comment", re.sub(r"[;>|=]|(?i:(?<=End of )p)", lambda m: f"\\u{ord(m[0]):04x}", text)


def _escaped(text: str) -> str:
    return quote(text, safe="/:=,+#@\"'", errors="surrogatepass")


def record_in(file: BinaryIO, name: str) -> Position:
    content = file.read(MAX_BYTES + 1)
    with _placed(name):
        if len(content) > MAX_BYTES:
            raise UsageError("a position record, with any text around it, may take 1 MiB")
        return read_record(decode(content))


def load_record(path: Path) -> Position:
    try:
        with path.open("rb") as file:
            return record_in(file, str(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None


def is_record_file(path: Path) -> bool:
    """Whether the file holds one record and nothing else, so that saving over it loses no more."""
    try:
        return write_record(load_record(path)) == path.read_text(encoding="utf-8").strip()
    except (OSError, ValueError):
        return False


def read_record(text: str, game: Game | None = None) -> Position:
    """The one record in `text`, which may be quoted, re-wrapped and among other words.

    With a `game`, the one that the record names is not looked for.
    """
    if not isinstance(text, str) or len(text) > MAX_BYTES:
        raise UsageError(f"a position record is a text of up to 1 MiB, not {brief(text)}")
    words = " ".join(re.sub(r"(?<!\S)[>|]+", " ", text).split())
    if not (start := START.search(words)) or not (end := END.search(words, start.end())):
        raise UsageError('no whole record, from "Trickwise position 1;" to "End of position."')
    position = _read_between(words, start, end, game)
    while (start := START.search(words, end.end())) and (end := END.search(words, start.end())):
        if _read_between(words, start, end, game) != position:  # A reply may quote the same one.
            raise UsageError("this text holds more than one position record: give one at a time")
    return position


def _read_between(
    words: str, start: re.Match[str], end: re.Match[str], game: Game | None
) -> Position:
    if int(start[1]) > VERSION:
        raise UsageError(f"the record has version {start[1]}, from a later Trickwise: upgrade")
    fields: dict[str, str] = {}
    for field in filter(None, map(str.strip, _FIELD.findall(words, start.end(), end.start()))):
        name, _, value = field.partition(":")
        if (name := name.strip().lower()) in fields:
            raise UsageError(f"the record gives {name} twice")
        fields[name] = value.strip()
    return _position(fields, game or game_in(unquote("".join(_words(fields, "game")))))


@contextmanager
def _placed(place: str) -> Iterator[None]:
    try:
        yield
    except (IllegalActionError, UsageError) as error:
        raise UsageError(f"{place}: {error}") from None


def game_in(text: str) -> Game:
    """The game that a person has written: a name in any case, or a file."""
    return game_named(text if ".py" in text else text.lower() or DEFAULT_GAME)


def _position(fields: dict[str, str], game: Game) -> Position:
    known = [*_COMMON, *filter(None, (game.conditions, game.carried)), *_LAST]
    if strangers := [name for name in fields if name not in known]:
        raise UsageError(unknown("field", strangers[0], known))
    rules = game.rules.read(dict(rule.partition("=")[::2] for rule in _words(fields, "rules")))
    seats = len(game.seats(rules))
    seed = unquote("".join(_words(fields, "seed")), errors="replace")
    [board], standing = _numbers(fields, "board", _BOARDS, 1), _standing(fields, game, seats)
    robots = [None if word == NOBODY else unquote(word) for word in _words(fields, "robots")]
    if len(robots) not in (0, seats):
        number = ("two", "three", "four")[seats - 2]
        raise UsageError(f"robots: name {number}, from North, with {NOBODY} for a person")
    table = TableState(game.rulebook(rules), seed)
    deal, hidden, conditions = _deal(fields, game, table, board, standing.hand_no)
    actions = _listed(fields, "actions")
    [assigned] = _numbers(fields, "assigned", range(len(actions) + 1), 0)
    if assigned:
        game.checked_assigning()
    position = Position(
        game=game,
        rules=rules,
        deal=deal,
        conditions=conditions,
        seed=seed,
        board=board,
        standing=standing,
        robots=tuple(robots) or (None,) * seats,
        actions=actions,
        assigned=assigned,
        comment=_comment(fields.get("comment", "")),
        hidden=hidden,
    )
    position = fitted(position) if hidden else position
    table = position.table()
    check_in_sight(position, table)
    asked = [fields["questioned"]] if "questioned" in fields else []
    [questioned] = legal_answers(table, "questioned", asked) or [None]
    return replace(
        position,
        actions=tuple(action for _, _, action in table.moves),
        questioned=questioned,
        accepted=legal_answers(table, "accept", _listed(fields, "accept")),
        forbidden=legal_answers(table, "forbid", _listed(fields, "forbid")),
    )


def legal_answers(table: TableState, what: str, texts: Iterable[str]) -> tuple[str, ...]:
    """The actions that some texts name, each of which must be legal at the table."""
    answers = []
    for text in texts:
        with _placed(what):
            twin = table.copy()
            twin.apply(text)
        answers.append(twin.moves[-1][2])
    return tuple(answers)


def _listed(fields: dict[str, str], name: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, fields.get(name, "").split(","))))


def _standing(fields: dict[str, str], game: Game, seats: int) -> Standing:
    [hand_no] = _numbers(fields, "hand", _HANDS, 1)
    totals = _numbers(fields, "score", _POINTS, *[0] * seats)
    carried = _numbers(fields, game.carried, _POINTS, 0, 0) if game.carried else ()
    if hand_no == 1 and any(totals + carried):
        name = "score" if any(totals) else game.carried
        raise UsageError(f"{name}: a first hand starts from nothing, so give a later hand")
    return Standing(hand_no, totals, carried)


def _deal(
    fields: dict[str, str], game: Game, table: TableState, board: int, hand_no: int
) -> tuple[Any, frozenset[Seat], int]:
    hidden = frozenset[Seat]()
    if "deal" in fields:
        with _placed("deal"):
            deal, hidden = read_deal(fields["deal"], game, table.rulebook.pack)
        conditions = 0
    elif "seed" in fields and hand_no == 1:
        table.start_board(board)
        deal, conditions = table.deal, table.conditions
    else:
        raise UsageError("the record needs a deal, or for a board's first hand a seed")
    if game.conditions in fields:
        with _placed(game.conditions):
            conditions = game.conditions_code(fields)
    return deal, hidden, conditions


def _words(fields: dict[str, str], name: str) -> list[str]:
    return fields.get(name, "").split()


def _numbers(fields: dict[str, str], name: str, allowed: range, *default: int) -> tuple[int, ...]:
    words = [
        word.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
        for word in _words(fields, name)
    ]
    words = words or list(map(str, default))
    if len(words) != len(default) or not all(
        re.fullmatch(r"[-+]?\d{1,10}", word) and int(word) in allowed for word in words
    ):
        wanted = f"{len(default)} whole numbers" if default[1:] else "a whole number"
        limits = f"from {allowed[0]:,} to {allowed[-1]:,}"
        raise UsageError(f"{name}: {brief(fields[name])} is not {wanted} {limits}")
    return tuple(map(int, words))


def _comment(text: str) -> str:
    try:
        return str(json.loads(text)) if text.startswith('"') else text
    except ValueError:  # Edited by hand.
        return text
