"""Records as PBN 2.1."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial
from urllib.parse import quote

from trickwise.core.bridge.calls import Vulnerability
from trickwise.core.bridge.files.codes import CALLS, CARDS, PASSED_OUT, contract_name, hand_of
from trickwise.core.bridge.files.pbn_games import FAULT_TAG
from trickwise.core.bridge.files.pbn_lines import MORE, has_section
from trickwise.core.bridge.files.pbn_sections import JUDGEMENTS
from trickwise.core.bridge.files.pbn_syntax import NAME_TAGS, OPENING_TAGS
from trickwise.core.bridge.files.record import Record, is_finished, is_judgement, written_name
from trickwise.core.seats import SEATS

HEADER = "% PBN 2.1\r\n% EXPORT\r\n%Content-type: text/x-pbn; charset=UTF-8\r\n"
LONGEST = 253
"""The most bytes in a line, apart from its end."""

_VULNERABILITIES = tuple(map(str, Vulnerability))
# A backslash is escaped only where it must be: tables' headings are full of them.
_TO_ESCAPE = re.compile(r'"|\\(?=["\\]|$)')
_TO_QUOTE = re.compile(r'[\x00-\x1f%"\\]|^\s|\s$')
_PIECE = re.compile(r"[ -~]{1,60}|.{1,15}", re.DOTALL)


def write_pbn(record: Record) -> str:
    """One game in PBN's export format, with the blank line that ends it."""
    values = _own_tags(record) | record.tags
    lines = [_tag(name, values.pop(name, "?")) for name in OPENING_TAGS]
    lines += [_fitted("{", text, _comment) for text in record.comments]
    lines += [_tag(name, values[name]) for name in sorted(values) if not has_section(name)]
    if record.auction:
        words, notes = _annotated(record, [CALLS[call] for call in record.auction], 0)
        lines.append(_tag("Auction", SEATS[record.dealer]))
        lines += _in_rows(words, is_finished(record.auction)) + notes
    if record.play and record.declarer is not None:
        cards = [CARDS[card] for card in record.play]
        words, notes = _annotated(record, cards, len(record.auction))
        leader = (record.declarer + 1) % 4
        lines.append(_tag("Play", SEATS[leader]))
        lines += _in_rows(_by_seat(record, words, leader), len(cards) == 52) + notes
    lines += [_tag(name, values[name]) for name in sorted(values) if has_section(name)]
    return "\n".join([*lines, "\n"]).replace("\t", " ").replace("\n", "\r\n")


def _own_tags(record: Record) -> dict[str, str]:
    dealer = record.dealer
    hands = [hand_of(mask) for mask in record.hands[dealer:] + record.hands[:dealer]]
    names = zip(NAME_TAGS, record.names, strict=True)
    tags = {tag: written_name(name) for tag, name in names if name}
    tags |= {"Dealer": SEATS[dealer], "Deal": f"{SEATS[dealer]}:{' '.join(map(str, hands))}"}
    # Readers that refuse a question mark here take an empty value.
    tags["Vulnerable"] = "" if record.vulnerable is None else _VULNERABILITIES[record.vulnerable]
    if record.contract is not None:
        tags["Contract"] = contract_name(record.contract)
    if record.contract == PASSED_OUT:
        tags["Declarer"] = tags["Result"] = ""
    if record.declarer is not None:
        tags["Declarer"] = SEATS[record.declarer]
    if record.tricks is not None:
        tags["Result"] = str(record.tricks)
    if record.score is not None:
        tags["Score"] = f"NS {record.score}"
    if record.fault:
        seat, kind, detail = record.fault
        one_line = _TO_QUOTE.sub(lambda found: quote(found[0]), detail)
        tags[FAULT_TAG] = f"{SEATS[seat]} {kind}: {one_line}"
    return tags


def _tag(name: str, value: str) -> str:
    return _fitted(name, value, partial(_whole_tag, name))


def _whole_tag(name: str, value: str) -> str:
    if not has_section(name):
        value = value.replace("\n", " ")
    value, newline, rows = value.partition("\n")
    if '"' in value or "\\" in value:
        value = _TO_ESCAPE.sub(r"\\\g<0>", value)
    if value == "#" or value.startswith("##"):  # The space keeps it from meaning "as before".
        value = f" {value}"
    return f'[{name} "{value}"]{newline}{rows}'


def _comment(text: str) -> str:
    return "; " + text.replace("\n", " ") if "}" in text else f"{{{text}}}"


def _fitted(name: str, text: str, write: Callable[[str], str]) -> str:
    """A tag or comment. From its first line that is too long, the rest goes in `MORE` lines."""
    if len(whole := write(text)) * 4 <= LONGEST or _fits(whole):
        return whole
    # This is the longest beginning that fits.
    end = max(1, bisect(range(len(text)), False, key=lambda at: not _fits(write(text[: at + 1]))))
    if has_section(name) and "\n" in text[:end]:  # Half a row would not be read.
        end = text.rindex("\n", 0, end)
    start = text[:end].rstrip()
    rest = [f"{MORE}{name} {quote(piece)}" for piece in _PIECE.findall(text[len(start) :])]
    return "\n".join([write(start), *rest])


def _fits(text: str) -> bool:
    return all(len(line) <= LONGEST for line in text.encode(errors="replace").split(b"\n"))


def _annotated(record: Record, moves: Sequence[str], before: int) -> tuple[list[str], list[str]]:
    """The calls or the cards with their marks, and the tags that hold their notes."""
    words = list(moves)
    numbers: dict[str, int] = {}
    for move, note in sorted(record.notes.items()):
        if not 0 <= (at := move - before - 1) < len(words):
            continue
        if is_judgement(note) and len(note) < 20:
            first = 1 if moves[at] in CALLS.values() else 7
            glyphs = {mark: f"${number}" for number, mark in enumerate(JUDGEMENTS, first)}
            words[at] += "".join(f" {glyphs.get(mark, mark)}" for mark in note.split())
        else:
            words[at] += f" ={numbers.setdefault(note, len(numbers) + 1)}="
    return words, [_tag("Note", f"{number}:{note}") for note, number in numbers.items()]


def _by_seat(record: Record, words: list[str], leader: int) -> list[str]:
    """The cards as the play section lists them: each seat keeps its column, whoever leads."""
    _, east, south, west = record.hands
    odd, far = east | west, south | west
    listed = ["-"] * (len(words) + -len(words) % 4)
    for at, card in enumerate(record.play):
        seat = (odd >> card & 1) + 2 * (far >> card & 1)
        listed[(at & ~3) + (seat - leader) % 4] = words[at]
    return listed


def _in_rows(words: list[str], is_whole: bool) -> list[str]:
    rows = [" ".join(words[at : at + 4]) for at in range(0, len(words), 4)]
    return rows if is_whole else [*rows, "*"]
