"""Reads the tables. docs/tables.md describes what they may say."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from trickwise.core.bridge.calls import Call
from trickwise.core.errors import NotationError

UNLIMITED = 63  # As in measures.pxd.
MOST_TAGS = 64
MOST_ROWS = 10_000
EFFECTS = ("forcing", "game-force", "artificial")

_SUIT = "(?P<suit>[CDHSxMmpoatuU])"
_RANGE = r"(?P<range>\d\d?(?:\+|-\d\d?)?)"
_TESTS = [
    re.compile(f"(?P<negated>not )?{pattern}")
    for pattern in (
        r"(?P<fact>(?:I|LHO|partner|RHO) called|last bid) (?P<calls>.+)",
        r"(?P<fact>(?:I|LHO|partner|RHO) said|(?:I|partner) once said) (?P<tags>.+)",
        f"(?P<fact>my bids|partner's bids|their bids|level|unbid suits) {_RANGE}",
        f"(?P<fact>(?:I have|partner has|partner may have) hcp|their fit) {_RANGE}",
        f"(?P<fact>I have|partner has|partner may have) {_SUIT} {_RANGE}",
        f"(?P<fact>unbid|theirs|playing|reverse|agreed) {_SUIT}",
        r"(?P<fact>ours|doubled|forced|game force|game reached|balancing)",
        r"(?P<fact>vulnerable|they are vulnerable)",
    )
]
_CONDITIONS = [
    re.compile(f"(?:(?P<whose>we|at best) )?{pattern}")
    for pattern in (
        f"(?P<measure>hcp|points|rule of twenty|shortness|aces|kings) {_RANGE}",
        f"(?P<measure>controls|losers|tens) {_RANGE}",
        f"(?:(?P<measure>support|quality|defence|stopper|control|top honours) )?{_SUIT} {_RANGE}",
        f"(?P<measure>stopper|longest) {_SUIT}",
    )
]
_SHORTHAND = {"balanced": "shortness 0-1", "unbalanced": "shortness 2+"}
_CALL = re.compile(r"(else )?(?:(Pass|XX?|step [1-4])|([1-7]|\+{1,3}|game) ?(NT|[CDHSxMmpoat]))")
_MEANING = re.compile(r"([^][]+?)(?: \[([a-z -]+)\])?")
_STRAINS = {"x": "CDHS", "M": "HS", "m": "CD"}


class Test(NamedTuple):
    """One requirement on the auction."""

    fact: str
    suit: str
    negated: bool
    calls: frozenset[Call | None]
    """The calls that fit. None stands for not having called yet."""
    tags: frozenset[str]
    numbers: range


class Condition(NamedTuple):
    """One requirement on the hand."""

    measure: str
    suit: str
    whose: str
    low: int
    high: int


class Row(NamedTuple):
    level: str
    strain: str
    """For a pass, double, redouble or step, which has no level, the call itself."""
    situation: list[Test]
    hand: list[Condition]
    text: str
    tags: list[str]
    variable: str
    is_last: bool
    source: str
    """The row as it is written."""


class Section(NamedTuple):
    situation: list[Test]
    rows: list[Row]
    is_heard: bool = False
    """Whether its rows only say what others' calls mean, where no other row does."""
    source: str = ""


def read_tables(tables: Iterable[tuple[str, str]]) -> list[Section]:
    """The sections of some tables, each given as its name and its text."""
    sections: list[Section] = []
    given = dict.fromkeys(EFFECTS, "")  # Where each tag is first given, and first asked about.
    asked: dict[str, str] = {}
    rows = 0
    for name, text in tables:
        first = len(sections)
        for number, line in enumerate(map(str.strip, text.split("\n")), 1):
            if not line or line.startswith("#"):
                continue
            place = f"{name}, line {number}"
            try:
                if line.startswith(("when ", "heard when ")):
                    situation = _heading(line.partition("when ")[2])
                    sections.append(Section(situation, [], line.startswith("heard"), line))
                elif len(sections) == first:
                    raise NotationError("a row needs a 'when' line above it")
                else:
                    row = _row(line)
                    sections[-1].rows.append(row)
                    situation, rows = row.situation, rows + 1
                    given = dict.fromkeys(row.tags, place) | given
                if len(given) > MOST_TAGS:
                    raise NotationError(f"the tables may use at most {MOST_TAGS} tags")
                if rows > MOST_ROWS:
                    raise NotationError(f"the tables may have at most {MOST_ROWS:,} rows")
            except NotationError as error:
                raise NotationError(f"{place}: {error}") from None
            for tag in (tag for test in situation for tag in test.tags):
                asked.setdefault(tag, place)
    _check_tags(given, asked)
    return sections


def _check_tags(given: dict[str, str], asked: dict[str, str]) -> None:
    if missing := sorted(asked.keys() - given):
        raise NotationError(f"{asked[missing[0]]}: no row is tagged {missing[0]}")
    for tag in sorted(given.keys() - {*asked, *EFFECTS}):
        if close := get_close_matches(tag, [*EFFECTS, *asked], 1, cutoff=0.8):
            hint = f"Did you mean {close[0]}?"
            raise NotationError(f"{given[tag]}: nothing uses the tag {tag}. {hint}")


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")] if text else []


def _heading(text: str) -> list[Test]:
    tests = [_test(phrase) for phrase in _phrases(text)]
    if any(test.suit in _STRAINS or test.fact == "level" for test in tests):
        raise NotationError("x, M, m and level belong in a row, not in a 'when' line")
    return tests


def _row(line: str) -> Row:
    columns = [column.strip() for column in line.split("|")]
    if len(columns) != 4:
        raise NotationError("a row has four columns: call | situation | hand | meaning")
    call, meaning = _CALL.fullmatch(columns[0]), _MEANING.fullmatch(columns[3])
    if not call:
        raise NotationError(f"cannot read the call {columns[0]!r}")
    if not meaning:
        raise NotationError(f"cannot read the meaning {columns[3]!r}")
    situation = [_test(phrase) for phrase in _phrases(columns[1])]
    hand = [_condition(phrase) for phrase in _phrases(columns[2])]
    strain = call[2] or call[4]
    suits = {strain, *[test.suit for test in situation], *[condition.suit for condition in hand]}
    variable = "".join(suits & _STRAINS.keys())
    if len(variable) > 1:
        raise NotationError("a row may use only one of x, M and m")
    if not _is_possible(hand):
        raise NotationError(f"no hand can have {columns[2]!r}")
    tags = sorted(set((meaning[2] or "").split()))
    level, is_last = call[3] or "", bool(call[1])
    return Row(level, strain, situation, hand, meaning[1], tags, variable, is_last, line)


def _is_possible(hand: list[Condition]) -> bool:
    """False if two conditions plainly clash, or if they need more than thirteen cards."""
    least = dict.fromkeys("CDHS", 0)
    spans: dict[object, range] = {}
    for measure, suit, whose, low, high in hand:
        span = spans.get((measure, suit, whose), range(UNLIMITED + 1))
        spans[measure, suit, whose] = range(max(low, span.start), min(high + 1, span.stop))
        if measure == "length" and suit in least and not whose:
            least[suit] = max(least[suit], low)
    return sum(least.values()) <= 13 and all(spans.values())


def _parts(patterns: list[re.Pattern[str]], phrase: str, what: str) -> dict[str, str]:
    for pattern in patterns:
        if found := pattern.fullmatch(phrase):
            return {name: text for name, text in found.groupdict().items() if text}
    raise NotationError(f"cannot read {phrase!r} as {what}")


def _range(text: str) -> tuple[int, int]:
    start, _, end = text.rstrip("+").partition("-")
    low, high = int(start), UNLIMITED if text.endswith("+") else int(end or start)
    if not low <= high <= UNLIMITED:
        raise NotationError(f"{text} is not a range within 0-{UNLIMITED}")
    return low, high


@cache
def _test(phrase: str) -> Test:
    parts = _parts(_TESTS, phrase, "a situation")
    calls = frozenset(call for word in parts.get("calls", "").split() for call in _calls(word))
    tags = frozenset(parts.get("tags", "").split())
    low, high = _range(parts.get("range", "1"))
    numbers = range(0) if calls or tags else range(low, high + 1)
    return Test(parts["fact"], parts.get("suit", ""), "negated" in parts, calls, tags, numbers)


def _calls(word: str) -> list[Call | None]:
    """`1NT`, any of `2M` or the like, a run such as `1D-2S`, or `nothing`."""
    if word == "nothing":
        return [None]
    if word[1:] in _STRAINS:
        return [Call(word[0] + suit) for suit in _STRAINS[word[1:]]]
    start, dash, end = word.partition("-")
    if dash and not end:
        raise NotationError(f"{word} needs a call to end at, such as 7NT")
    if Call(end or start) < start:
        raise NotationError(f"{word} runs downwards")
    return [Call._members[code] for code in range(Call(start).code, Call(end or start).code + 1)]


@cache
def _condition(phrase: str) -> Condition:
    spelled_out = _SHORTHAND.get(phrase) or re.sub("^fit ", "we ", phrase)
    spelled_out = re.sub("^no (stopper .)$", r"\1 0", spelled_out)
    parts = _parts(_CONDITIONS, spelled_out, "a condition on the hand")
    measure, suit = parts.get("measure", "length"), parts.get("suit", "")
    return Condition(measure, suit, parts.get("whose", ""), *_range(parts.get("range", "1+")))
