"""Cuts PBN text into games: their tags, the sections that follow some tags, and comments."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TextIO

from trickwise.core.bridge.calls import Call
from trickwise.core.bridge.files.record import MAX_RECORD, Problem
from trickwise.core.cards import Card
from trickwise.core.errors import brief

OPENING_TAGS = (
    *("Event", "Site", "Date", "Board", "West", "North", "East", "South"),
    *("Dealer", "Vulnerable", "Deal", "Scoring", "Declarer", "Contract", "Result"),
)
"""Every exported game begins with these."""
_OTHER_TAGS = ("Auction", "Play", "Note", "Score", "ScoreIMP", "Room", "HomeTeam", "VisitTeam")
_NAMES = {name.lower(): name for name in (*OPENING_TAGS, *_OTHER_TAGS)}
_NAMES |= {"vul": "Vulnerable", "vulnerability": "Vulnerable"}
_STARTERS = frozenset(("Event", "Board", "Dealer", "Deal"))

_PLAIN_TAG = re.compile(r'\[(\w+) "([^"\\]*)"\]\n').fullmatch
_SPECIAL = re.compile(r"[\[{;%\x1a\ufeff]").search
# A value ends at the first quote before a bracket, since programs forget to escape quotes.
_PIECE = re.compile(
    r'\[\s*(?P<name>\w+)\s*(?:["“](?P<value>(?:\\.|[^\\])*?\\?)["”]\s*|(?<=\s)(?P<bare>[^]["]*))\]'
    r'|;(?P<remark>.*)|\{(?P<comment>[^}]*)(?P<closed>\})?|(?P<text>(?:"[^"]*"|[^[{;])+)|\[.*'
)
_DEAL_TAG = re.compile(r"\s*\[\s*Deal\s", re.IGNORECASE).match
_ESCAPED = re.compile(r'\\(["\\])')
_MAX_LINE = 20_000


@dataclass(slots=True)
class Game:
    line: int = 0
    tags: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    sections: dict[str, list[str]] = field(default_factory=dict)
    notes: list[tuple[bool, str]] = field(default_factory=list)
    """Each with whether it follows the play."""
    comments: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    size: int = 0


def games_in(file: TextIO) -> Iterator[Game]:
    """A paragraph begins a game, unless it only adds new tags to the one before."""
    game, is_spread = Game(), False
    for part in _Scanner(file).paragraphs():
        if not part.tags.keys().isdisjoint(game.tags):
            yield game
            game, is_spread = part, False
        elif not game.size:
            game = part
        elif game.size <= MAX_RECORD:
            _join(game, part, is_spread)
            is_spread = is_spread or ("Deal" in game.tags and len(part.tags) == 1)
            if game.size > MAX_RECORD:
                game.problems.append(Problem(part.line, f"more than {MAX_RECORD:,} characters"))
    yield game


def _join(game: Game, part: Game, is_spread: bool) -> None:
    last = next(reversed(game.tags), "")
    if loose := part.sections.get(""):
        word = loose[0].split()[0].rstrip("!?")
        kind = {"Auction": Call, "Play": Card}.get(last)
        continues = kind._find(word) or word in ("-", "*", "AP") if kind else is_spread
        if continues and last in game.sections:
            game.sections[last] += part.sections.pop("")
    if "" in part.sections:
        game.sections.setdefault("", part.sections.pop(""))
        game.lines.setdefault("", part.lines[""])
    game.line = game.line if game.tags else part.line
    game.notes += [(follows or "Play" in game.tags, note) for follows, note in part.notes]
    game.tags |= part.tags
    game.lines = part.lines | game.lines
    game.sections |= part.sections
    game.comments += part.comments
    game.problems += part.problems
    game.size += part.size


class _Scanner:
    """Text outside any section goes to the section with an empty name."""

    def __init__(self, file: TextIO) -> None:
        self.source = enumerate(iter(partial(file.readline, _MAX_LINE), ""), 1)
        self.file = file
        self.ahead: deque[tuple[int, str]] = deque()
        self.unclosed_until = 0
        self.game = Game()
        self.section: list[str] | None = None
        self.done: list[Game] = []

    def paragraphs(self) -> Iterator[Game]:
        for number, line in self._lines():
            game = self.game
            game.size += len(line)
            if game.size > MAX_RECORD and not line.isspace():
                if game.size - len(line) <= MAX_RECORD:
                    self._refuse(number, f"more than {MAX_RECORD:,} characters")
            elif tag := _PLAIN_TAG(line):
                self._add_tag(number, *tag.groups())
            elif line.isspace():
                self._end_paragraph()
            elif self.section is not None and not _SPECIAL(line):
                self.section.append(line)
            else:
                self._add_pieces(number, line)
            if self.done:
                yield from self.done
                self.done.clear()
        yield self.game

    def _lines(self) -> Iterator[tuple[int, str]]:
        ahead = self.ahead
        for number, line in self.source:
            yield number, line if len(line) < _MAX_LINE else self._cut(number, line)
            while ahead:
                yield ahead.popleft()

    def _cut(self, number: int, line: str) -> str:
        if line.endswith("\n"):
            return line
        while (rest := self.file.readline(_MAX_LINE)) and not rest.endswith("\n"):
            pass
        self._refuse(number, f"a line has more than {_MAX_LINE:,} characters")
        return "%"

    def _refuse(self, number: int, cause: str) -> None:
        if not self.game.problems:
            self.game.problems.append(Problem(number, cause))
            self.game.size += 1

    def _end_paragraph(self) -> None:
        self.done.append(self.game)
        self.game, self.section = Game(), None

    def _add_tag(self, number: int, name: str, value: str) -> None:
        game, name = self.game, _NAMES.get(name.lower(), name)
        self.section = None
        if name == "Note":
            game.notes.append(("Play" in game.tags, value))
            return
        if name in game.tags:
            if name in _STARTERS and "Deal" in game.tags:  # The blank line was left out.
                self._end_paragraph()
                game = self.game
                game.size = 1
            else:
                if name in ("Auction", "Play") or name.endswith("Table"):
                    self.section = []
                return  # The standard has the first one count.
        game.line = game.line or number
        game.tags[name], game.lines[name] = value, number
        if name in ("Auction", "Play") or (name.endswith("Table") and name != "Table"):
            self.section = game.sections[name] = []

    def _add_pieces(self, number: int, line: str) -> None:
        line = line.strip().strip("\ufeff\x1a")
        at = 0
        while not line.startswith("%") and (piece := _PIECE.match(line, at)):
            at = piece.end()
            if piece["name"]:
                value = piece["bare"] if piece["value"] is None else piece["value"]
                self._add_tag(number, piece["name"], _ESCAPED.sub(r"\1", value))
            elif piece["remark"] is not None:
                self._add_comment(piece["remark"])
            elif piece["closed"]:
                self._add_comment(piece["comment"])
            elif piece["comment"] is not None:
                number, line = self._finish_comment(number, piece["comment"])
                at = 0
            elif not piece["text"] and re.match(r'\[\s*\w+\s*("|$)', piece[0]):
                self._refuse(number, f"{brief(piece[0])} is not a whole tag")
                self.section = []
            elif piece[0].strip():
                self._add_text(number, piece[0])

    def _add_text(self, number: int, text: str) -> None:
        if self.section is None:
            self.section = self.game.sections.setdefault("", [])
            self.game.lines.setdefault("", number)
        self.section.append(text)

    def _add_comment(self, text: str) -> None:
        if text := text.strip():
            self.game.comments.append(text)

    def _finish_comment(self, opened: int, start: str) -> tuple[int, str]:
        """Read on to the closing brace, and return the rest of its line."""
        taken: list[tuple[int, str]] = []
        size, has_deal = 0, False
        while opened >= self.unclosed_until and size < MAX_RECORD:
            if not (numbered := self.ahead.popleft() if self.ahead else next(self.source, None)):
                break
            taken.append(numbered)
            inside, closed, rest = numbered[1].partition("}")
            if has_deal and "{" in inside:  # That brace closes a later game's comment.
                break
            if closed:
                self.game.size += size
                self._add_comment("".join([start, "\n", *(line for _, line in taken[:-1]), inside]))
                return numbered[0], rest.strip()
            size, has_deal = size + len(inside), has_deal or bool(_DEAL_TAG(inside))
        self.unclosed_until = max(self.unclosed_until, taken[-1][0] if taken else 0)
        self.ahead.extendleft(reversed(taken))
        self._refuse(opened, "a comment is opened with { and never closed")
        return opened, ""
