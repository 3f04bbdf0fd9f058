"""Reads a suite: position records, and lines of the form `auction | hand | answers`."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from trickwise.core.errors import UsageError, brief, unknown
from trickwise.core.files import read_text
from trickwise.core.game import DEFAULT_GAME
from trickwise.core.positions.from_auction import position_with, read_calls
from trickwise.core.positions.position import Position
from trickwise.core.positions.record import END, START, game_in, legal_answers, read_record
from trickwise.core.seats import Seat
from trickwise.workbench.suite.case import Case

MAX_CASES = 10_000
DEFAULTS = {"game": DEFAULT_GAME, "rules": "", "dealer": "N", "vulnerable": "None"}
_SETTING = re.compile(r"([a-z]+)\s*:([^|]*)", re.IGNORECASE)
_CASE = re.compile(r"\||\b(accept|forbid|questioned)\s*:", re.IGNORECASE)
"""Marks a line as part of a case, however broken."""


def read_suite(*files: str | os.PathLike[str]) -> list[Case]:
    """The cases in some files. A mistake raises `UsageError`, with its file and line."""
    return [case for file in files for case in _cases_in(Path(file).expanduser())]


def _cases_in(path: Path) -> list[Case]:
    pieces = list(_pieces(read_text(path, "the suite", 10)))
    if len(pieces) > MAX_CASES:
        raise UsageError(f"{path} is too large: a suite may have {MAX_CASES:,} cases")
    records = [piece for piece in pieces if START.match(piece[1])]
    if len(records) == 1 and not any(map(_CASE.search, (t for _, t in set(pieces) - {*records}))):
        pieces = records  # A lone record may be pasted amid prose, as in an email.
    cases, settings = [], dict(DEFAULTS)
    for line, text in pieces:
        place = f"{path}, line {line}"
        try:
            if START.match(text):
                position = read_record(text)
                if position.table().to_act is None:
                    raise UsageError("that hand is over")
                cases.append(Case(place, position))
            elif setting := _SETTING.fullmatch(text):
                settings = _with_setting(settings, setting[1].lower(), setting[2].strip(" ;"))
            else:
                cases.append(Case(place, _short_case(text, settings)))
        except UsageError as error:
            raise UsageError(f"{place}: {error}") from None
    if not cases:
        raise UsageError(f"{path} holds no case")
    return cases


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Each record and each other line, with the number of its first line."""
    text, line = re.sub(r"(?m)^[ \t]*#.*", "", text), 1
    # Splitting before each record keeps one that has lost its end from swallowing the next.
    for part in re.split(f"(?i)(?={START.pattern.replace('(', '(?:')})", text):
        end = 0
        if START.match(part):
            end = found.end() + 1 if (found := END.search(part)) else len(part)
            yield line, part[:end]
        line += part.count("\n", 0, end)
        for offset, rest in enumerate(part[end:].split("\n")):
            if rest.strip():
                yield line + offset, rest.strip()
        line += part.count("\n", end)


def _with_setting(settings: dict[str, str], name: str, value: str) -> dict[str, str]:
    if name not in DEFAULTS:
        raise UsageError(unknown("setting", name, DEFAULTS))
    changed = (DEFAULTS if name == "game" else settings) | {name: value}
    _facts(changed)
    return changed


def _facts(settings: dict[str, str]) -> dict[str, Any]:
    """Check a file's settings, and return them as arguments for `position_with`."""
    game = game_in(settings["game"])
    if not game.conditions and settings["vulnerable"] != DEFAULTS["vulnerable"]:
        raise UsageError(f"nobody is vulnerable in {game.name}")
    rules = game.rules.read(dict(rule.partition("=")[::2] for rule in settings["rules"].split()))
    dealer, conditions = Seat(settings["dealer"]), game.conditions_code(settings)
    return {"game": game, "rules": rules, "dealer": dealer, "conditions": conditions}


def _short_case(text: str, settings: dict[str, str]) -> Position:
    columns = [column.strip() for column in text.split("|", 3)]
    if len(columns) < 3:
        raise UsageError(
            f"write `auction | hand | answers` or a position record, not {brief(text)}"
        )
    auction, hand, answers, comment = [*columns, ""][:4]
    position = position_with(hand_text=hand, auction=auction, comment=comment, **_facts(settings))
    is_negated = answers.lower().split()[:1] == ["not"]
    calls = read_calls(position.game.call, re.sub(r"(?i)^not\s|\bor\b", " ", answers))
    legal = legal_answers(position.table(), "the answer", calls)
    return replace(position, forbidden=legal) if is_negated else replace(position, accepted=legal)
