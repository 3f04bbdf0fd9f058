"""A tournament's deals when they are given or filtered, and its assigner of contracts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

from trickwise.core.boards import PACKED, pack_deal
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game, game_named
from trickwise.core.text import read_text
from trickwise.robots.entrant import Entrant
from trickwise.robots.resolve import resolve_function
from trickwise.tournament.admission import Examiner
from trickwise.tournament.shard import Shard
from trickwise.tournament.spec import Spec

MAX_DEALS = 5_000_000
STANDARD = "standard"


@dataclass(frozen=True)
class Dealing:
    given: bytes
    aides: Mapping[str, Entrant]
    """The `filter` and the `assigner`, where set. They travel to workers as robots do."""

    @property
    def count(self) -> int:
        return len(self.given) // PACKED.size

    def digest(self, boards: int) -> str | None:
        return sha256(self.given[: boards * PACKED.size]).hexdigest() if self.given else None

    def given_for(self, shard: Shard) -> bytes:
        return self.given[(shard.first - 1) * PACKED.size : shard.last * PACKED.size]


def prepare_dealing(spec: Spec, examiner: Examiner) -> Dealing:
    game, aides = game_named(spec.game), {}
    functions: dict[str, str | Callable[..., Any] | None] = {"filter": spec.filter}
    if spec.assigner is not None:
        standard = game.checked_assigning().standard
        functions["assigner"] = standard if spec.assigner == STANDARD else spec.assigner
    for role, function in functions.items():
        if function is not None:
            aides[role] = examiner.admit_function(resolve_function(role, function, spec.folder))
    return Dealing(b"" if spec.deals is None else _packed(spec, game), aides)


def _packed(spec: Spec, game: Game) -> bytes:
    rulebook, given = game.rulebook(spec.checked_rules()), bytearray()
    for place, deal, conditions in islice(_deals(spec.deals, game), MAX_DEALS + 1):
        try:
            given += pack_deal(rulebook, deal, conditions)
        except UsageError as error:
            raise UsageError(f"{place}: {error}") from None
    if not 0 < len(given) <= MAX_DEALS * PACKED.size:
        raise UsageError(f"give 1 to {MAX_DEALS:,} deals")
    return bytes(given)


def _deals(source: object, game: Game) -> Iterator[tuple[str, object, int | None]]:
    if not isinstance(source, str | os.PathLike):
        if not isinstance(source, Iterable):
            raise UsageError(f"deals are a file or a list, not {brief(source)}")
        for number, deal in enumerate(source, 1):
            yield f"deal {number}", deal, None
    elif game.deals_in and Path(source).suffix.lower() != ".txt":
        for deal, conditions in game.deals_in(Path(source)):
            yield str(source), deal, conditions
    elif Path(source).suffix.lower() in (".pbn", ".lin"):
        raise UsageError(f"{source} is a bridge file: for {game.name}, give one deal a line")
    else:
        lines = read_text(Path(source), "the list of deals", 100).split("\n")
        for number, line in enumerate(lines, 1):
            if line.strip() and not line.lstrip().startswith("#"):
                yield f"{source}, line {number}", line.strip(), None
