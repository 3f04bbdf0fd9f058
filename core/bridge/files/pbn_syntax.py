"""Cuts PBN text into games: their tags, the sections that follow some tags, and comments."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TextIO
from urllib.parse import unquote

from trickwise.core.bridge.files.codes import CALL_CODES, CARD_CODES, NO_CARD
from trickwise.core.bridge.files.pbn_lines import MAX_LINE, MORE, has_section, read_plain_lines
from trickwise.core.bridge.files.record import MAX_RECORD, TOO_LONG, UNKNOWN, Loss, Problem
from trickwise.core.errors import brief
from trickwise.core.notation import squeeze

OPENING_TAGS = (
    *("Event", "Site", "Date", "Board", "West", "North", "East", "South"),
    *("Dealer", "Vulnerable", "Deal", "Scoring", "Declarer", "Contract", "Result"),
)
"""The tags with which every exported game begins."""
NAME_TAGS = ("North", "East", "South", "West")
SECTION_CODES = {"Auction": CALL_CODES, "Play": CARD_CODES | {"-": NO_CARD[0], "--": NO_CARD[0]}}
_OTHER_TAGS = (
    *("Auction", "Play", "Note", "Score", "ScoreIMP", "ScoreTable"),
    *("Room", "HomeTeam", "VisitTeam"),
)
TAG_NAMES = {name.lower(): name for name in (*OPENING_TAGS, *_OTHER_TAGS)}
"""The usual spelling of each tag that is read, by its name in small letters."""
TAG_NAMES |= {"vul": "Vulnerable", "vulnerability": "Vulnerable"}
TAG_NAMES |= {name: name for name in TAG_NAMES.values()}
_STARTERS = frozenset(("Event", "Board", "Dealer", "Deal"))

_PIECE = re.compile(
    r"""
    \[ \s* (?P<name>\w++) \s*+ (?:
        " (?P<value>(?:\\.|[^"\\])*+) "
        | ["“] (?P<unescaped>.*?) ["”]
        | (?<=\s) (?P<bare>[^]["]*+)
    ) \s*+ \]
    | ; (?P<remark>.*)
    | \{ (?P<comment>[^}]*) (?P<closed>\})?
    | (?P<text>(?:"[^"]*"|[^[{;])+)
    | \[ .*
    """,
    re.VERBOSE,
)
_TAG_LINE = re.compile(r'(?m)^\s*\[\s*[A-Za-z]\w*\s*"[^\n]*"\s*\]').search
_BROKEN_TAG = re.compile(rf'\[\s*(\w+\s*("|$)|({"|".join(TAG_NAMES)})\W)', re.IGNORECASE).match
_ESCAPED = re.compile(r'\\(["\\])')


@dataclass(slots=True)
class PbnGame:
    line: int = 0
    tags: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    sections: dict[str, list[str]] = field(default_factory=dict)
    notes: list[tuple[bool, str]] = field(default_factory=list)
    """The notes, each with whether it follows the play."""
    comments: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    refusal: Problem | None = None
    """The first fault that keeps it from being read."""
    size: int = 0


def games_in(file: TextIO) -> Iterator[PbnGame]:
    """The games in a file. A paragraph begins one, unless it only adds new tags to the last."""
    game = PbnGame()
    is_spread = False  # Whether a blank line follows every line, as when CR CR LF ends them.
    for part in _Scanner(file).paragraphs():
        if "" in part.sections and "Deal" in part.tags:
            cause = f"{brief(part.sections.pop('')[0])} is not PBN, and is skipped"
            part.problems.append(Problem(part.lines.pop(""), cause, Loss.PART))
        is_full = game.size > MAX_RECORD
        if (is_full and part.tags) or not part.tags.keys().isdisjoint(game.tags):
            yield game
            game, is_spread = part, False
        elif not game.size:
            game = part
        elif not is_full:
            _join(game, part, is_spread)
            is_spread = is_spread or ("Deal" in game.tags and len(part.tags) == 1)
            if game.size > MAX_RECORD:
                game.refusal = game.refusal or Problem(part.line, TOO_LONG)
    yield game


def _join(game: PbnGame, part: PbnGame, is_spread: bool) -> None:
    last = next(reversed(game.tags), "")
    if loose := part.sections.get(""):
        word, codes = squeeze(loose[0].split()[0]).rstrip("!?"), SECTION_CODES.get(last)
        continues = (word in codes or word in ("-", "*")) if codes else is_spread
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
    game.refusal = game.refusal or part.refusal
    game.size += part.size


def _begins_another(game: PbnGame, name: str, value: str) -> bool:
    """Whether a tag that a game already has begins the next game, with no blank line before it."""
    if name not in _STARTERS or "Deal" not in game.tags:
        return False
    fills_blank = game.tags[name] in UNKNOWN and value not in UNKNOWN
    return not fills_blank or (name in ("Board", "Dealer") and name == next(iter(game.tags)))


class _Scanner:
    """Reads a file's paragraphs. Text outside any section goes to the one with an empty name."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.number = 0
        self.ahead: deque[tuple[int, str]] = deque()
        self.unclosed_until = 0
        self.game = PbnGame()
        self.section: list[str] | None = None
        self.done: list[PbnGame] = []

    def paragraphs(self) -> Iterator[PbnGame]:
        while True:
            if not self.ahead:  # The compiled loop takes the usual lines, and stops at any other.
                self.number, line, self.section = read_plain_lines(
                    self.file.readline, self.number, self.game, self.section, TAG_NAMES
                )
                self.ahead.append((self.number, line))
            number, line = self.ahead.popleft()
            if not line:
                break
            self.game.size += len(line)
            if line.isspace():
                self._end_paragraph()
            elif len(line) >= MAX_LINE and not line.endswith("\n"):
                self._skip_rest(number)
            elif self.game.size > MAX_RECORD:
                self._refuse(number, TOO_LONG)
            elif line.startswith(MORE):
                self._add_more(*line[len(MORE) :].strip().partition(" ")[::2])
            else:
                self._add_pieces(number, line)
            yield from self.done
            self.done.clear()
        yield self.game

    def _next_line(self) -> tuple[int, str]:
        if self.ahead:
            return self.ahead.popleft()
        self.number += 1
        return self.number, self.file.readline(MAX_LINE)

    def _skip_rest(self, number: int) -> None:
        while (rest := self.file.readline(MAX_LINE)) and not rest.endswith("\n"):
            pass
        self._refuse(number, f"a line has more than {MAX_LINE:,} characters")

    def _refuse(self, number: int, cause: str) -> None:
        if not self.game.refusal:
            self.game.refusal = Problem(number, cause)
            self.game.size += 1

    def _end_paragraph(self) -> None:
        self.done.append(self.game)
        self.game, self.section = PbnGame(), None

    def _add_tag(self, number: int, name: str, value: str) -> None:
        game, name = self.game, TAG_NAMES.get(name.lower(), name)
        self.section = None
        if name == "Note":
            game.notes.append(("Play" in game.tags, value))
            return
        if name in game.tags:
            if _begins_another(game, name, value):
                self._end_paragraph()
                game = self.game
                game.size = 1
            elif game.sections.get(name, game.tags[name] not in UNKNOWN):
                self.section = [] if has_section(name) else None
                if has_section(name) or value.strip() not in (*UNKNOWN, game.tags[name]):
                    cause = f"{name} is given again, as {brief(value)}, and the first one counts"
                    game.problems.append(Problem(number, cause, Loss.PART))
                return
            elif value in UNKNOWN and not has_section(name):
                return
        game.line = game.line or number
        # A space before a # keeps it from meaning "as before".
        game.tags[name], game.lines[name] = value if "#" in value else value.strip(), number
        if has_section(name):
            self.section = game.sections[name] = []

    def _add_more(self, name: str, quoted: str) -> None:
        game, text = self.game, unquote(quoted)
        if name == "Note" and game.notes:
            game.notes[-1] = game.notes[-1][0], game.notes[-1][1] + text
        elif texts := game.comments if name == "{" else game.sections.get(name):
            texts[-1] += text
        elif name in game.tags:
            game.tags[name] += text

    def _add_pieces(self, number: int, line: str) -> None:
        line = line.strip().strip("\ufeff\x1a")
        at = 0
        while not line.startswith("%") and (piece := _PIECE.match(line, at)):
            at = piece.end()
            if piece["name"]:
                value = piece["value"] or piece["unescaped"] or piece["bare"] or ""
                self._add_tag(number, piece["name"], _ESCAPED.sub(r"\1", value))
            elif piece["remark"] is not None:
                self._add_comment(piece["remark"])
            elif piece["closed"]:
                self._add_comment(piece["comment"])
            elif piece["comment"] is not None:
                number, line = self._finish_comment(number, piece["comment"])
                at = 0
            elif not piece["text"] and (whole := self._finish_tag(piece[0])):
                line, at = whole, 0
            elif not piece["text"] and _BROKEN_TAG(piece[0]):
                self._refuse(number, f"{brief(piece[0])} is not a whole tag")
                self.section = []
            elif piece[0].strip():
                self._add_text(number, piece[0].strip())

    def _add_text(self, number: int, text: str) -> None:
        if self.section is None:
            self.section = self.game.sections.setdefault("", [])
            self.game.lines.setdefault("", number)
        self.section.append(text)

    def _add_comment(self, text: str) -> None:
        if text := text.strip():
            self.game.comments.append(text)

    def _finish_tag(self, start: str) -> str | None:
        """A tag that goes on over the next few lines, as one line. None if there is none."""
        taken: list[tuple[int, str]] = []
        while len(taken) < 3:
            taken.append(self._next_line())
            if not (more := taken[-1][1].strip()) or more.startswith("["):
                break
            start = f"{start} {more}"
            if len(start) < MAX_LINE and (piece := _PIECE.match(start)) and piece["name"]:
                self.game.size += len(start)
                return start
        self.ahead.extendleft(reversed(taken))
        return None

    def _finish_comment(self, opened: int, start: str) -> tuple[int, str]:
        """Read on to the closing brace, and return the rest of its line."""
        taken: list[tuple[int, str]] = []
        size, has_tags = 0, False
        while opened >= self.unclosed_until and size < MAX_RECORD:
            if not (numbered := self._next_line())[1]:
                break
            taken.append(numbered)
            inside, closed, rest = numbered[1].partition("}")
            if has_tags and "{" in inside:  # The next closing brace is that comment's.
                break
            has_tags = has_tags or bool(_TAG_LINE(inside))
            if closed:
                self.game.size += size
                self._add_comment("".join([start, "\n", *(line for _, line in taken[:-1]), inside]))
                if has_tags:
                    cause = "a comment holds tags, which are kept only as its text"
                    self.game.problems.append(Problem(opened, cause, Loss.NOTHING))
                return numbered[0], rest.strip()
            size += len(inside)
        self.unclosed_until = max(self.unclosed_until, taken[-1][0] - 1 if taken else 0)
        # Calls or cards may follow, and must not become part of the comment.
        is_text = self.section is None
        own = [*takewhile(lambda each: is_text and not _ends_text(each[1]), taken)]
        self.ahead.extendleft(reversed(taken[len(own) :]))
        self._add_comment("".join([start, "\n", *(line for _, line in own)]))
        cause = f"a comment is never closed, and is taken to end on line {opened + len(own)}"
        self.game.problems.append(Problem(opened, cause, Loss.PART))
        return opened, ""


def _ends_text(line: str) -> bool:
    return line.isspace() or bool(_TAG_LINE(line))
