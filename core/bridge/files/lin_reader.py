"""Records from LIN, the format of Bridge Base Online's hand records and vugraph broadcasts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO
from urllib.parse import unquote_plus

from trickwise.core.bridge.files import values
from trickwise.core.bridge.files.checking import UnsoundError, settle
from trickwise.core.bridge.files.codes import ALL_PASS, CALL_CODES, CARD_CODES
from trickwise.core.bridge.files.record import (
    ALERT,
    MAX_RECORD,
    TOO_LONG,
    Problem,
    Record,
    joined_notes,
    on_board,
)
from trickwise.core.bridge.files.replay import Replay, plain_hands
from trickwise.core.bridge.files.values import UNKNOWN, Stated, board_number, read_stated
from trickwise.core.errors import NotationError, brief
from trickwise.core.notation import squeeze

SOUTH = 2
"""LIN lists hands and players clockwise from here."""

_CALL = re.compile(r"(?P<call>[1-7](?:NT|[^!*])|PASS|AP|DBL|RDBL|XX|[^-!*])(?P<alert>[!*]*)")
_COMMAND = re.compile(r"(?:^|[\s=])([A-Za-z]{2})\s*$")
_HAND = re.compile(r"S([^HDC]*)H([^DC]*)D([^C]*)C(.*)")
_ROOMS = {"o": "Open", "c": "Closed"}
_SCORINGS = {"I": "IMP", "P": "MP", "B": "BAM"}
_MOVES = ("mb", "an", "pc", "mc", "ub", "up")
_PARTS = {"Auction": "mb", "Play": "pc", "Result": "mc"}
_BLOCK = 1 << 16


@dataclass
class _Table:
    line: int = 0
    values: dict[str, str] = field(default_factory=dict)
    """The last value of each command."""
    lines: dict[str, int] = field(default_factory=dict)
    moves: list[tuple[str, str]] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    size: int = 0

    def ends_before(self, command: str, starts_line: bool) -> bool:
        if "md" not in self.values:
            return command == "qx" and "qx" in self.values
        if command == "pn":
            is_next = starts_line and "qx" not in self.values
            return is_next or "pn" in self.values or bool(self.moves)
        if command in ("ah", "sv"):
            return starts_line and command in self.values
        return command in ("qx", "md", "vg")


def read_lin(file: TextIO) -> Iterator[Record | Problem]:
    replay = Replay()
    heading: dict[str, str] = {}
    for table in _tables(file):
        if "vg" in table.values:
            heading.clear()
        heading |= {key: table.values[key] for key in ("vg", "rs") if key in table.values}
        names = table.values.get("pn", "")
        if "pn" in table.values:  # Eight names serve both rooms; four serve only their own.
            for room in "oc" if names.count(",") >= 7 else _room(table) or "o":
                heading[room] = names
        if "md" in table.values or table.moves:
            try:
                yield _record(replay, table, heading)
            except UnsoundError as error:
                line = table.lines.get(_PARTS.get(error.part, error.part), table.line)
                yield Problem(line, on_board(_board(table), error))


def _fields(file: TextIO) -> Iterator[str]:
    """The text between bars. A link to BBO's hand viewer holds the same, encoded."""
    rest = ""
    while block := file.read(_BLOCK):
        if "%7c" in block.lower():
            block += file.readline(_BLOCK)
            block = re.sub(r"(?im)^.*?\blin=(?=..%7c)(\S*)", lambda m: unquote_plus(m[1]), block)
        *whole, rest = (rest + block).split("|")
        yield from whole
        if len(rest) > 2 * MAX_RECORD:  # Too long to use: only its lines still count.
            rest = "\n" * min(rest.count("\n"), MAX_RECORD) + "?" * MAX_RECORD
    yield rest


def _tables(file: TextIO) -> Iterator[_Table]:
    table, line, command = _Table(), 1, ""
    for text in _fields(file):
        line += text.count("\n")
        # A line may lack its last bar, and then the next command clings to the value.
        value, newline, tail = text.rpartition("\n") if command else ("", "\n", text)
        if not newline or (command and tail.strip().lower() not in ("qx", "pn", "md", "vg")):
            value, tail = text, ""
        if command:
            _add(table, command, value.replace("\n", "").strip().removesuffix("\x1a"))
        found = _COMMAND.search(tail[-100:].replace("\ufeff", " "))
        if command := found[1].lower() if found else "":
            if table.ends_before(command, "\n" in text):
                yield table
                table = _Table()
            table.lines.setdefault(command, line)
            if command in ("qx", "md") and "qx" not in table.values:
                table.line = line
            table.line = table.line or line
    yield table


def _add(table: _Table, command: str, value: str) -> None:
    table.size += len(value) + 4
    if table.size > MAX_RECORD:
        table.values.setdefault(command, "")
    elif command in _MOVES:
        table.moves.append((command, value))
    elif command in ("nt", "at") and value:
        table.comments.append(value)
    else:
        table.values[command] = value


def _room(table: _Table) -> str:
    room = table.values.get("qx", "")[:1].lower()
    return room if room in _ROOMS else ""


def _board(table: _Table) -> str | None:
    title = table.values.get("ah", "")
    titled = board_number(title) if title.lower().startswith("board") or title.isdigit() else None
    number = titled or board_number(table.values.get("qx"))
    return str(number) if number else None


def _record(replay: Replay, table: _Table, heading: dict[str, str]) -> Record:
    part = "md"
    try:
        if table.size > MAX_RECORD:
            raise NotationError(TOO_LONG)
        record = _dealt(table.values.get(part, ""))
        part = "sv"
        if part in table.values:
            record.vulnerable = values.read_vulnerability(table.values[part] or "o")
        part = "rs"
        stated = _listed_result(table, heading)
    except NotationError as error:
        raise UnsoundError(part, str(error)) from None
    record.line, record.comments, record.tags = table.line, table.comments, _tags(table, heading)
    names = heading.get(_room(table) or "o", "").split(",")
    names = [*(names[4:] if _room(table) == "c" and len(names) >= 8 else names), "", "", ""]
    record.names = tuple(
        None if (name := names[(seat - SOUTH) % 4].strip()) in UNKNOWN else name
        for seat in range(4)
    )
    calls, cards, claim = _moves(table, record.notes)
    if claim and not cards and stated.contract is None and any(calls):
        calls += ALL_PASS
    claimed = stated._replace(result=claim or stated.result)
    settle(replay, record, claimed, calls, cards, in_columns=False)
    if claim and stated.result and stated.contract is not None:
        listed = values.read_tricks(stated.result, stated.contract, record.declarer)
        if listed != record.tricks:
            cause = f"{record.tricks} tricks are claimed, but the list of results has {listed}"
            raise UnsoundError("Result", cause)
    # A note on a card is numbered from the auction's end, which is only now certain.
    notes = {
        (at if at > 0 else len(record.auction) - at): text for at, text in record.notes.items()
    }
    last = len(record.auction) + len(record.play)
    record.notes = {at: notes[at] for at in sorted(notes) if at <= last}
    return record


def _dealt(text: str) -> Record:
    if not (text := squeeze(text)):
        raise NotationError("there is no deal")
    if text[0] not in "1234":
        raise NotationError(f"the deal {brief(text, 20)} must begin with its dealer, 1 to 4")
    dealer, texts = (SOUTH + int(text[0]) - 1) % 4, text[1:].split(",")
    texts = [".".join(found.groups()) if (found := _HAND.match(each)) else each for each in texts]
    while len(texts) > 4 and not texts[-1]:
        texts.pop()
    if hands := plain_hands(" ".join(texts)):
        return Record(hands[SOUTH:] + hands[:SOUTH], dealer)
    return Record(values.read_hands(texts, SOUTH), dealer)


def _listed_result(table: _Table, heading: dict[str, str]) -> Stated:
    """A table's result from a broadcast's heading, which lists the open room, then the closed."""
    title = heading.get("vg", "").split(",")
    first = board_number(title[-6] if len(title) >= 9 else "".join(title[3:4]))
    board = board_number(table.values.get("qx"))
    if not (first and board and _room(table)):
        return Stated()
    results, at = heading.get("rs", "").split(","), 2 * (board - first) + (_room(table) == "c")
    try:
        stated = read_stated(results[at].strip()) if 0 <= at < len(results) else Stated()
        if stated.contract is not None and stated.result:
            values.read_tricks(stated.result, stated.contract, stated.declarer)
    except NotationError:  # An adjusted score, say. The table's own record stands.
        return Stated()
    return stated


def _tags(table: _Table, heading: dict[str, str]) -> dict[str, str]:
    tags = {"Board": _board(table), "Room": _ROOMS.get(_room(table))}
    if "vg" in heading:
        title = [part.strip() for part in heading["vg"].split(",")]
        title += [""] * (9 - len(title))
        *event, stage, scoring, _, _, home, _, visitors, _ = title
        tags |= {
            "Event": ", ".join(filter(None, event)),
            "Stage": stage,
            "Scoring": _SCORINGS.get(scoring),
        }
        tags |= {"HomeTeam": home, "VisitTeam": visitors}
    return {name: value for name, value in tags.items() if value and value not in UNKNOWN}


def _moves(table: _Table, notes: dict[int, str]) -> tuple[bytes, bytes, str]:
    """The calls, the cards and any claim. Notes on cards get negative numbers."""
    calls, cards, claim = bytearray(), bytearray(), ""
    for command, value in table.moves:
        if command == "mb":
            for word, alert in _CALL.findall(squeeze(value)):
                if word not in CALL_CODES:
                    raise UnsoundError("mb", f"call {len(calls) + 1}: {brief(value)} is not a call")
                calls.append(CALL_CODES[word])
                if alert:
                    notes[len(calls)] = ALERT
        elif command == "pc" and value:
            if (card := CARD_CODES.get(squeeze(value).rstrip("!"))) is None:
                cause = f"trick {len(cards) // 4 + 1}: {brief(value)} is not a card"
                raise UnsoundError("pc", cause)
            cards.append(card)
        elif command == "an" and value and (at := -len(cards) or len(calls)):
            notes[at] = joined_notes(notes.get(at, ""), value)
        elif command == "mc":
            claim = value
        elif command in ("ub", "up"):  # Moves taken back.
            undone, sign = (calls, 1) if command == "ub" else (cards, -1)
            for _ in range(min(board_number(value) or 1, len(undone))):
                notes.pop(sign * len(undone), None)
                undone.pop()
    return bytes(calls), bytes(cards), claim
