"""Records as PBN 2.1."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from trickwise.core.bridge.calls import Vulnerability
from trickwise.core.bridge.files.codes import CALLS, CARDS, PASSED_OUT, contract_name, hand_of
from trickwise.core.bridge.files.pbn_reader import FAULT_TAG, NAME_TAGS
from trickwise.core.bridge.files.pbn_syntax import OPENING_TAGS
from trickwise.core.bridge.files.record import Record, is_finished
from trickwise.core.seats import SEATS

HEADER = "% PBN 2.1\n% EXPORT\n%Content-type: text/x-pbn; charset=UTF-8\n"

_VULNERABILITIES = tuple(map(str, Vulnerability))
# A backslash is escaped only where it must be: tables' headings are full of them.
_TO_ESCAPE = re.compile(r'"|\\(?=["\\]|$)')
_TO_QUOTE = re.compile(r'[\x00-\x1f%"\\]|^\s|\s$')


def write_pbn(record: Record) -> str:
    """One game, with the blank line that ends it."""
    values = _own_tags(record) | record.tags
    lines = [_tag(name, values.pop(name, "?")) for name in OPENING_TAGS]
    lines += [f"; {text}" if "}" in text else f"{{{text}}}" for text in record.comments]
    lines += [_tag(name, value) for name, value in values.items()]
    numbers = {move: number for number, move in enumerate(sorted(record.notes), 1)}
    calls = len(record.auction)
    if record.auction:
        lines.append(_tag("Auction", SEATS[record.dealer]))
        lines += _auction(record, numbers)
        lines += [
            _tag("Note", f"{n}:{record.notes[at]}") for at, n in numbers.items() if at <= calls
        ]
    if record.play and record.declarer is not None:
        leader = (record.declarer + 1) % 4
        lines.append(_tag("Play", SEATS[leader]))
        lines += _play(record, leader, numbers)
        lines += [
            _tag("Note", f"{n}:{record.notes[at]}") for at, n in numbers.items() if at > calls
        ]
    return "\n".join(lines) + "\n\n"


def _own_tags(record: Record) -> dict[str, str]:
    dealer = record.dealer
    hands = [hand_of(mask) for mask in record.hands[dealer:] + record.hands[:dealer]]
    tags = {tag: name for tag, name in zip(NAME_TAGS, record.names, strict=True) if name}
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
    value, newline, rows = value.partition("\n")
    if '"' in value or "\\" in value:
        value = _TO_ESCAPE.sub(r"\\\g<0>", value)
    if value == "#" or value.startswith("##"):  # The space keeps it from meaning "as before".
        value = f" {value}"
    return f'[{name} "{value}"]{newline}{rows}'


def _marked(action: str, number: int | None) -> str:
    return f"{action} ={number}=" if number else action


def _auction(record: Record, numbers: dict[int, int]) -> Iterator[str]:
    calls = record.auction
    words = [_marked(CALLS[call], numbers.get(at)) for at, call in enumerate(calls, 1)]
    for at in range(0, len(words), 4):
        yield " ".join(words[at : at + 4])
    if not is_finished(calls):
        yield "*"


def _play(record: Record, leader: int, numbers: dict[int, int]) -> Iterator[str]:
    """The rows of the play section, in which each seat keeps its column whoever leads."""
    _, east, south, west = record.hands
    odd, far = east | west, south | west
    for start in range(0, len(record.play), 4):
        row = ["-"] * 4
        for move, card in enumerate(
            record.play[start : start + 4], len(record.auction) + start + 1
        ):
            seat = (odd >> card & 1) + 2 * (far >> card & 1)
            row[seat - leader] = _marked(CARDS[card], numbers.get(move))
        yield " ".join(row)
    if len(record.play) < 52:
        yield "*"
