"""Verdicts as Markdown, to paste into a pull request."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from trickwise.analysis.stats.verdict import MatchResult, decimals
from trickwise.commands.output import Figure, escaped, markdown_table, signed, visible
from trickwise.core.game import DEFAULT_GAME, game_named
from trickwise.tournament.store.manifest import PASSED, Manifest, RobotRecord, read_manifest

UNRECORDED = (
    "deals",
    "filter",
    "assigner",
    "skip_ties",
    "move_time",
    "memory",
    "isolate",
    "sandbox",
)
"""The options that bear on a result, and are repeated as they were given."""


def command(words: Sequence[str]) -> str:
    line = visible(shlex.join(["trickwise", *words]))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", line))])
    return f"{fence}sh\n{line}\n{fence}"


def of_match(result: MatchResult, options: Mapping[str, Any]) -> str:
    manifest = read_manifest(result.folder)
    places = decimals((result.high or result.mean) - result.mean)
    counts = result.boards, result.won, result.tied, result.lost, result.faults[0]
    figures = [signed(value, places) for value in (result.mean, result.low, result.high)]
    names = ["Robot", "Boards", "Won", "Tied", "Lost", "Faults", f"{result.unit} a board"]
    row = [result.robots[0], *(Figure(f"{count:,}") for count in counts), *figures]
    rest = result.verdict.removeprefix(result.headline).strip()
    rest += " The audit passed." if result.audit == PASSED else ""
    paragraphs = [
        manifest.label and f"### {escaped(manifest.label)}",
        f"**{escaped(result.headline)}**",
        markdown_table([*names, "95% low", "95% high"], [row]),
        escaped(rest.strip()),
        "To repeat it:",
        command(_repeat(manifest, result, options)),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _repeat(manifest: Manifest, result: MatchResult, options: Mapping[str, Any]) -> list[str]:
    """The words that play the same boards, with each revision as the commit that it was."""
    records, game = {each.name: each for each in manifest.robots}, game_named(manifest.game)
    words = ["match", *(_entry(records[name]) for name in result.robots)]
    words += ["--against", _entry(records[result.against])] if result.against else []
    words += ["--game", game.reference] if game.name != DEFAULT_GAME else []
    usual = game.rules().as_dict()
    for name, value in manifest.settings.rules.as_dict().items():
        words += ["--rule", f"{name}={str(value).lower()}"] if value != usual[name] else []
    words += [f"--seed={manifest.seed}", "--boards", str(manifest.boards)]
    if test := manifest.sprt:
        words += ["--sprt", repr(test.low), repr(test.high)]
    for name in ("alpha", "beta", *UNRECORDED):
        if given := options.get(name):
            flag = f"--{name.replace('_', '-')}"
            words += [flag] if given is True else [flag, str(given)]
    return words


def _entry(record: RobotRecord) -> str:
    # A name that was made from the reference, with its file or parameters, cannot be an alias.
    is_plain = record.name == record.reference or re.search(r"[=,:]|\.pyx?\b", record.name)
    return record.reference if is_plain else f"{record.name}={record.reference}"
