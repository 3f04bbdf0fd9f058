"""Records from PBN (Portable Bridge Notation 2.1), as programs really write it."""

import re
from collections.abc import Iterator
from typing import TextIO
from urllib.parse import unquote

from trickwise.core.bridge.files import values
from trickwise.core.bridge.files.checking import UnsoundError, settle
from trickwise.core.bridge.files.codes import seat_name
from trickwise.core.bridge.files.pbn_lines import read_plain_words
from trickwise.core.bridge.files.pbn_syntax import OPENING_TAGS, SECTION_CODES, Game, games_in
from trickwise.core.bridge.files.record import ALERT, Problem, Record, joined_notes, on_board
from trickwise.core.bridge.files.replay import Replay
from trickwise.core.bridge.files.values import UNKNOWN, read_deal, read_sided, seat_code
from trickwise.core.errors import NotationError, brief

FAULT_TAG = "TrickwiseFault"
NAME_TAGS = ("North", "East", "South", "West")

_FAULT = re.compile(r"([NESW]) (exception|illegal|timeout|crash): ?(.*)")
_WORD = re.compile(r"=\d+=|\$\d+|[!?]+|\^[A-Za-z]|[^\s=$!?^,]+|[^\s,]")
_SPACED_CALL = re.compile(r"(?i) (?:(?<=all )(?=pass)|(?<=no )(?=bid)|(?<=[1-7] )(?=NT|[CDHS]\b))")
_NOTE = re.compile(r"\s*=?(\d+)[:=.]?(.*)", re.DOTALL)
_IRREGULAR = {"^I": "an insufficient bid", "^S": "a call out of turn", "^R": "a revoke"}
_IRREGULAR |= {"^L": "a lead out of turn"}
_OPENING = frozenset(OPENING_TAGS)
# With the usual cases listed, the compiled loop needs only to look a word up.
_WORD_CODES = {
    name: {form(text): code for text, code in codes.items() for form in (str, str.lower, str.title)}
    for name, codes in SECTION_CODES.items()
}

Marks = list[tuple[int, str]]
"""Annotations, each after the number of calls or cards listed before it."""


def read_pbn(file: TextIO) -> Iterator[Record | Problem]:
    replay = Replay()
    before = Game()
    standing: dict[str, str] = {}
    for game in games_in(file):
        loose = game.sections.pop("", None)
        if game.tags:
            _inherit(game, before, standing)
            before = game
        if game.problems:
            line, cause, _ = game.problems[0]
            yield Problem(line, on_board(game.tags.get("Board"), cause))
        elif any(game.tags.get(name, "") not in UNKNOWN for name in ("Deal", "Board", "Contract")):
            try:
                yield _record(replay, game)
            except UnsoundError as error:
                line = game.lines.get(error.part, game.line)
                yield Problem(line, on_board(game.tags.get("Board"), error))
        elif game.tags:
            yield Problem(game.line, "tags with no deal", is_loss="Auction" in game.tags)
        if loose:
            yield Problem(game.lines[""], f"{brief(loose[0].strip())} is not PBN", is_loss=False)


def _inherit(game: Game, before: Game, standing: dict[str, str]) -> None:
    """`#` repeats the last game's value. `##value` also stands for later games that omit it."""
    tags = game.tags
    for name, value in tags.items():
        if "#" not in value:
            continue
        if value == "#":
            tags[name] = before.tags.get(name, standing.get(name, ""))
            if not game.sections.get(name) and name in before.sections:
                game.sections[name] = before.sections[name]
        elif value.startswith("##"):
            tags[name] = value[2:].strip() or before.tags.get(name, "")
            if len(standing) < 1000:
                standing[name] = tags[name]
        else:
            tags[name] = value.strip()
    if standing:
        game.tags = standing | tags


def _record(replay: Replay, game: Game) -> Record:
    tags = game.tags.copy()
    take = tags.pop
    part = "Deal"
    try:
        if (deal := take("Deal", "")) in UNKNOWN:
            raise NotationError("there is no deal")
        hands, first = read_deal(deal)
        part = "Vulnerable"
        vulnerable = values.read_vulnerability(take(part, ""))
        part = "Auction"
        calls, call_marks, skipped = _section(game, part)
        part = "Dealer"
        dealer = _dealer(take(part, ""), take("Auction", ""), skipped, bool(calls), first)
        part = "Play"
        cards, card_marks, _ = _section(game, part)
        take(part, "")
        part = "Contract"
        stated = values.read_stated(
            take(part, ""), tags.get("Declarer", ""), tags.get("Result", "")
        )
    except NotationError as error:
        raise UnsoundError(part, str(error)) from None
    names = tuple([None if (name := take(tag, "")) in UNKNOWN else name for tag in NAME_TAGS])
    record = Record(hands, dealer, vulnerable, names, comments=game.comments, line=game.line)
    settle(replay, record, stated, calls, cards, in_columns=True)
    if call_marks or card_marks or game.notes:
        _attach_notes(record, game, call_marks, card_marks, cards)
    _take_outcome(record, tags)
    for name, rows in game.sections.items():
        if name in tags:
            tags[name] = "\n".join([tags[name], *rows])
    record.tags = {
        name: value for name, value in tags.items() if value not in UNKNOWN or name not in _OPENING
    }
    return record


def _dealer(dealer: str, opener: str, skipped: int, has_calls: bool, first_hand: int) -> int:
    caller = None if opener in UNKNOWN else (seat_code(opener) + skipped) % 4
    if dealer in UNKNOWN:
        return first_hand if caller is None else caller
    seat = seat_code(dealer)
    if has_calls and caller is not None and caller != seat:
        raise NotationError(f"{seat_name(seat)} deals, but {seat_name(caller)} calls first")
    return seat


def _section(game: Game, name: str) -> tuple[bytes, Marks, int]:
    """A section's codes and annotations, and how many seats an auction skips before its start."""
    if not (rows := game.sections.get(name)):
        return b"", [], 0
    codes, text = _WORD_CODES[name], " ".join(rows).removesuffix("*")
    if plain := read_plain_words(text.split(), codes):
        return *plain, 0
    listed, marks, skipped = bytearray(), [], 0
    if name == "Auction":  # Dashes may fill up the last row.
        text = _SPACED_CALL.sub("", text).rstrip("- \t")
    for word in _WORD.findall(text.replace("\ufe0f", "")):
        if (code := codes.get(word, codes.get(word.upper()))) is not None:
            listed.append(code)
        elif word in ("*", "+"):
            break
        elif word[0] in "=$!?" and word not in ("=", "$"):
            marks.append((len(listed), word))
        elif word == "-" and not listed:
            skipped += 1
        elif word.endswith("*") and (code := codes.get(word[:-1].upper())) is not None:
            listed.append(code)
            if name == "Auction":
                marks.append((len(listed), "!"))
        else:
            place = f"trick {len(listed) // 4 + 1}" if name == "Play" else f"call {len(listed) + 1}"
            what = "card" if name == "Play" else "call"
            cause = _IRREGULAR.get(word.upper(), f"{brief(word)} is not a {what}")
            raise NotationError(f"{place}: {cause}")
    return bytes(listed), marks, skipped


def _attach_notes(record: Record, game: Game, calls: Marks, cards: Marks, listed: bytes) -> None:
    # The auction and the play may each number their notes from 1.
    texts: dict[tuple[bool, str], str] = {}
    for follows_play, note in game.notes:
        number, text = found.groups() if (found := _NOTE.match(note)) else ("", "")
        if number and (follows_play, number) not in texts:
            texts[follows_play, number] = text.strip()
        elif note.strip():
            record.comments.append(note.strip())
    unused, notes, bid = dict(texts), record.notes, len(record.auction)
    for in_play, marks in ((False, calls), (True, cards)):
        for count, mark in marks:
            if mark[0] == "=":
                key = in_play, mark[1:-1]
                key = key if key in texts else (not in_play, key[1])
                text = texts.get(key) or ALERT
                unused.pop(key, None)
            else:
                text = ALERT if mark == "!" and not in_play else mark
            if move := _card_number(record, listed[:count]) if in_play else min(count, bid):
                notes[move] = joined_notes(notes[move], text) if move in notes else text
            else:
                record.comments.append(text)
    if cards:
        record.notes = dict(sorted(notes.items()))
    record.comments += filter(None, unused.values())


def _card_number(record: Record, listed: bytes) -> int:
    """The move at which the last of these cards was played, or 0. Columns are not in that order."""
    at = record.play.find(listed[-1]) if listed else -1
    return 0 if at < 0 else len(record.auction) + at + 1


def _take_outcome(record: Record, tags: dict[str, str]) -> None:
    """Check the recorded score, and drop the tags that the record's own fields now hold."""
    if record.contract is not None:
        tags.pop("Declarer", None)
        if not tags.get("Result", "").startswith("^"):
            tags.pop("Result", None)
    if record.score is not None and "Score" in tags:
        if sided := read_sided(tags["Score"]):
            side, points = sided
            # With no side named, programs differ about whose score it is.
            ours = {0: [record.score], 1: [-record.score], None: [record.score, -record.score]}
            if points not in ours[side]:
                said = brief(tags["Score"])
                raise UnsoundError("Score", f"the score is given as {said}, not NS {record.score}")
        if sided or tags["Score"] in UNKNOWN:
            del tags["Score"]
    if FAULT_TAG in tags and record.score is None and (found := _FAULT.match(tags[FAULT_TAG])):
        record.fault = seat_code(found[1]), found[2], unquote(found[3])
        del tags[FAULT_TAG]
