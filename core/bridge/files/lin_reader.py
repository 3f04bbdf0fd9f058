"""Records from LIN, the format of Bridge Base Online's hand records and vugraph broadcasts."""

import re
from collections.abc import Iterator
from typing import TextIO

from trickwise.core.bridge.files import values
from trickwise.core.bridge.files.checking import UnsoundError, replay_and_score
from trickwise.core.bridge.files.codes import ALL_PASS, CALL_CODES, CARD_CODES, PASSED_OUT
from trickwise.core.bridge.files.lin_heading import SOUTH, Heading, board_of
from trickwise.core.bridge.files.lin_syntax import LinTable, tables_in
from trickwise.core.bridge.files.record import (
    ALERT,
    MAX_RECORD,
    TOO_LONG,
    Loss,
    Problem,
    Record,
    add_note,
    on_board,
)
from trickwise.core.bridge.files.replay import Replay, plain_hands
from trickwise.core.bridge.files.values import Stated, board_number, read_stated
from trickwise.core.errors import NotationError, brief
from trickwise.core.notation import squeeze

_CALL = re.compile(r"(?P<call>[1-7](?:NT|[^!*])|PASS|AP|DBL|RDBL|XX|[^-!*])(?P<alert>[!*]*)")
_CONTRACT_ALONE = re.compile(r"(?i)-([1-7](?:NT|[NSHDC])X{0,2}[NESW]X{0,2})").fullmatch
_HAND = re.compile(r"S([^SHDC]*)H([^SHDC]*)D([^SHDC]*)C([^SHDC]*)")
_PARTS = {"Auction": "mb", "Play": "pc", "Result": "mc"}


def read_lin(file: TextIO, *, deals_only: bool = False) -> Iterator[Record | Problem]:
    replay, heading = None if deals_only else Replay(), Heading()
    for table in tables_in(file):
        if "vg" in table.values:
            yield from _only_listed(replay, heading)
            heading = Heading(table.values["vg"])
        heading.take(table)
        yield from _read(replay, table, heading)
    yield from _only_listed(replay, heading)


def _only_listed(replay: Replay | None, heading: Heading) -> Iterator[Record | Problem]:
    if not replay:
        return
    for each in heading.only_listed():
        if isinstance(each, Problem):
            yield each
        else:
            yield from _read(replay, each, heading)


def _read(replay: Replay | None, table: LinTable, heading: Heading) -> Iterator[Record | Problem]:
    """A table's record or, without a `replay`, just its deal."""
    if "md" in table.values or table.moves:
        try:
            record = _dealt(table)
            yield _played(replay, record, table, heading) if replay else record
        except UnsoundError as error:
            table.problems.append(Problem(_line_of(table, error.part), str(error)))
    for problem in table.problems:
        yield problem._replace(cause=on_board(str(board_of(table) or ""), problem.cause))


def _line_of(table: LinTable, part: str) -> int:
    return table.lines.get(_PARTS.get(part, part), table.line)


def _dealt(table: LinTable) -> Record:
    part = "md"
    try:
        if table.size > MAX_RECORD:
            raise NotationError(TOO_LONG)
        record = _deal(table.values.get(part, ""))
        part = "sv"
        if part in table.values:
            record.vulnerable = values.read_vulnerability(table.values[part] or "o")
        elif board := board_of(table):
            # If the dealer is not the board's usual one, its number is only a label.
            dealer, vulnerable = values.usual_conditions(board)
            record.vulnerable = vulnerable if dealer == record.dealer else None
    except NotationError as error:
        raise UnsoundError(part, str(error)) from None
    record.line = table.line
    return record


def _deal(text: str) -> Record:
    if not (text := squeeze(text)):
        raise NotationError("there is no deal")
    if text[0] not in "1234":
        raise NotationError(f"the deal {brief(text, 20)} must begin with its dealer, 1 to 4")
    dealer, texts = (SOUTH + int(text[0]) - 1) % 4, [*map(_dotted, text[1:].split(","))]
    while len(texts) > 4 and not texts[-1]:
        texts.pop()
    if hands := plain_hands(" ".join(texts)):
        return Record(hands[SOUTH:] + hands[:SOUTH], dealer)
    return Record(values.read_hands(texts, SOUTH), dealer)


def _dotted(hand: str) -> str:
    """A hand as PBN writes it. The suits may come in any order, and a void may be left out."""
    if found := _HAND.fullmatch(hand):
        return ".".join(found.groups())
    if not hand.startswith(tuple("SHDC")):
        return hand
    return ".".join("".join(re.findall(f"{suit}([^SHDC]*)", hand)) for suit in "SHDC")


def _played(replay: Replay, record: Record, table: LinTable, heading: Heading) -> Record:
    record.comments, record.names = table.comments, heading.names(table)
    record.tags = heading.tags(table)
    for command, given in table.others.items():
        record.tags[f"Lin_{command}"] = "|".join(given)
    if (title := table.values.get("ah")) and not re.fullmatch(r"(?i)(board)? *\d+", title):
        record.comments.insert(0, title)
    stated = _stated(table, heading.result(table))
    calls, cards, claim = _moves(table, record.notes)
    if claim and not cards and stated.contract is None and any(calls):
        calls += ALL_PASS
    if stated.result and stated.contract not in (None, PASSED_OUT):
        _replay_with_listed_result(replay, record, table, stated, (calls, cards, claim))
    else:
        stated = stated._replace(result=claim)
        replay_and_score(replay, record, stated, calls, cards, in_columns=False)
    if claim and record.tricks is None:
        record.comments.append(f"Claimed: {claim}")
    # A note on a card is numbered from the auction's end, which is only now certain.
    notes = {at if at > 0 else len(record.auction) - at: text for at, text in record.notes.items()}
    last = len(record.auction) + len(record.play)
    record.notes = {at: notes[at] for at in sorted(notes) if at <= last}
    record.comments += [text for at, text in notes.items() if at > last]
    return record


def _stated(table: LinTable, listed: str) -> Stated:
    """What a broadcast's list says of a table, or a contract given in place of the auction."""
    if table.moves and (alone := _CONTRACT_ALONE(table.moves[0][1])):
        del table.moves[0]
        return read_stated(alone[1])
    try:
        stated = read_stated(listed)
        if stated.contract not in (None, PASSED_OUT) and stated.result:
            values.read_tricks(stated.result, stated.contract, stated.declarer)
    except NotationError:  # An adjusted score, say. The table's own record stands.
        table.comments.append(f"The list of results has: {listed}")
        return Stated()
    return stated


def _replay_with_listed_result(
    replay: Replay, record: Record, table: LinTable, stated: Stated, moves: tuple[bytes, bytes, str]
) -> None:
    """The list of results is corrected from the official scores, so its tricks count."""
    calls, cards, claim = moves
    stated = stated._replace(result=f"^{stated.result}")
    replay_and_score(replay, record, stated, calls, cards, in_columns=False)
    won, left, listed = replay.won, 13 - len(record.play) // 4, record.tricks or 0
    if not won <= listed <= won + left:
        record.tags["Result"] = f"^{listed}"
        said = f"declarer has {won} tricks after trick {13 - left}"
    elif claim and claim.lstrip("0") != str(listed).lstrip("0"):
        said = f"{claim[:20]} tricks are claimed"
    else:
        return
    cause = f"{said}, but the list of results has {listed}, which is used"
    table.problems.append(Problem(_line_of(table, "Result"), cause, Loss.PART))


def _moves(table: LinTable, notes: dict[int, str]) -> tuple[bytes, bytes, str]:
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
        elif command == "an" and value:
            if at := -len(cards) or len(calls):
                add_note(notes, at, value)
            else:
                table.comments.append(value)
        elif command == "mc":
            claim = value
        elif command in ("ub", "up"):  # Moves taken back.
            undone, sign = (calls, 1) if command == "ub" else (cards, -1)
            for _ in range(min(board_number(value) or 1, len(undone))):
                notes.pop(sign * len(undone), None)
                undone.pop()
    return bytes(calls), bytes(cards), claim
