"""The auction and play sections of a PBN game, and the notes on their calls and cards."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from trickwise.core.bridge.files.codes import NO_CARD
from trickwise.core.bridge.files.pbn_lines import read_plain_words
from trickwise.core.bridge.files.pbn_syntax import SECTION_CODES, PbnGame
from trickwise.core.bridge.files.record import ALERT, Loss, Problem, Record, add_note
from trickwise.core.errors import NotationError, brief

JUDGEMENTS = ("!", "?", "!!", "??", "!?", "?!")
"""PBN also writes them as $1 to $6 after a call, and as $7 to $12 after a card."""

_WORD = re.compile(r"=\d+=|==\d+==|[=^]\d+|\(\d+\)|\$\d+|[!?]+|\^[A-Za-z]|[^\s=$!?^,+(]+|[^\s,]")
_SPACED_CALL = re.compile(
    r"(?i) (?:(?<=all )(?=pass)|(?<=no )(?=bid)|(?<=\b[1-7] )(?=NT|[CDHS]\b))"
)
_NOTE = re.compile(r"\s*=?(\d+)[:=.]?(.*)", re.DOTALL)
_IRREGULAR = {
    "Auction": {"^I": "an insufficient bid", "^S": "a call out of turn"},
    "Play": {"^R": "a revoke", "^L": "a lead out of turn"},
}
_GLYPHS = {f"${number}": mark for number, mark in enumerate(JUDGEMENTS * 2, 1)}
# With the usual cases listed, the compiled loop needs only to look a word up.
_WORD_CODES = {
    name: {form(text): code for text, code in codes.items() for form in (str, str.lower, str.title)}
    for name, codes in SECTION_CODES.items()
}


class Section(NamedTuple):
    codes: bytes = b""
    marks: Sequence[tuple[int, str]] = ()
    """Annotations, as (the number of calls or cards before it, its text)."""
    ending: str = ""
    """`*` if nothing more will be given, and `+` if the game is to be continued."""
    skipped: int = 0
    """The seats that an auction passes over before the dealer."""
    is_irregular: bool = False


def read_section(game: PbnGame, name: str) -> Section:
    if not (rows := game.sections.get(name)):
        return Section()
    text = " ".join(rows)
    if plain := read_plain_words(text.removesuffix(" *").split(), _WORD_CODES[name]):
        return Section(*plain, "*" if text[-1] == "*" else "")
    if name == "Auction":  # Dashes may fill up the last row.
        text = _SPACED_CALL.sub("", text).rstrip("- \t")
    return _read_words(game, name, _WORD.findall(text.replace("\ufe0f", "")))


def _read_words(game: PbnGame, name: str, words: list[str]) -> Section:
    codes, is_play = _WORD_CODES[name], name == "Play"
    listed, marks, ending, skipped = bytearray(), [], "", 0
    starts: list[int] = []  # Where each call or card stands among the words.
    for at, word in enumerate(words):
        place = f"trick {len(listed) // 4 + 1}" if is_play else f"call {len(listed) + 1}"
        code = codes.get(word, codes.get(word.upper().removesuffix("*")))
        if word in ("*", "+"):
            ending, code = "+" if ending == "+" else word, NO_CARD[0] if is_play else None
        elif word == "-" and not is_play and (ending or not listed):
            if not ending:
                skipped += 1
        elif word[0] in "=^(" and (number := word.strip("=^()")).isdecimal():
            marks.append((len(listed), f"={number}="))
        elif word[0] in "$!?" and word != "$":
            marks.append((len(listed), _GLYPHS.get(word, word)))
        elif irregularity := _IRREGULAR[name].get(word.upper()):
            # Only lawful moves can be stored as moves.
            kept = len(listed) & ~3 if is_play else 0
            rest = words[min([*starts[kept:], at]) :]
            game.comments.append(f"Irregular {name.lower()}: {' '.join(rest)}")
            cause = f"{place}: {irregularity}, so the {name.lower()} is kept only as a comment"
            if is_play:
                cause += " from there"
            game.problems.append(Problem(game.lines[name], cause, Loss.NOTHING))
            marks = [mark for mark in marks if mark[0] <= kept]
            return Section(bytes(listed[:kept]), marks, "*", skipped, is_irregular=True)
        elif ending and (code is None or not is_play):
            cause = f"{brief(' '.join(words[at:]))} follows the {name.lower()}, and is skipped"
            game.problems.append(Problem(game.lines[name], cause, Loss.PART))
            break
        elif code is None:
            raise NotationError(f"{place}: {brief(word)} is not a {'card' if is_play else 'call'}")
        elif word.endswith("*") and is_play:
            ending = ending or "*"
        elif word.endswith("*"):
            marks.append((len(listed) + 1, ALERT))
        if code is not None:
            listed.append(code)
            starts.append(at)
    return Section(bytes(listed), marks, ending, skipped)


def attach_notes(record: Record, game: PbnGame, auction: Section, play: Section) -> None:
    # The auction and the play may each number their notes from 1.
    texts: dict[tuple[bool, str], str] = {}
    for follows_play, note in game.notes:
        number, text = found.groups() if (found := _NOTE.match(note)) else ("", "")
        if number and (follows_play, number) not in texts:
            texts[follows_play, number] = text.strip()
        elif note.strip():
            record.comments.append(note.strip())
    unused, bid = dict(texts), len(record.auction)
    for in_play, section in ((False, auction), (True, play)):
        for count, text in section.marks:
            if text[0] == "=":
                key = in_play, text[1:-1]
                key = key if key in texts else (not in_play, key[1])
                text = texts.get(key) or ALERT
                unused.pop(key, None)
            if move := _card_number(record, play.codes[:count]) if in_play else min(count, bid):
                add_note(record.notes, move, text)
            else:
                record.comments.append(text)
    if play.marks:
        record.notes = dict(sorted(record.notes.items()))
    record.comments += filter(None, unused.values())


def _card_number(record: Record, listed: bytes) -> int:
    """The move at which the last of these cards was played, or 0. Columns are not in that order."""
    at = record.play.find(listed[-1]) if listed else -1
    return 0 if at < 0 else len(record.auction) + at + 1
