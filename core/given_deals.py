"""Deals that a user gives, in a file, a results folder or a list."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from trickwise.core.boards import PACKED, pack_deal
from trickwise.core.deal import GivenDeal, listed_deals
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game, games_with
from trickwise.core.rulebook import Rulebook

MAX_DEALS = 5_000_000


def packed_deals(
    source: object, game: Game, rulebook: Rulebook
) -> tuple[bytes, dict[tuple[int, ...], bytes]]:
    """The deals as `Boards` takes them, and the double-dummy tables that came with them."""
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        read = resolve_name("trickwise.tournament.config.stored_deals:deals_in_folder")
        return cast(tuple[bytes, dict[tuple[int, ...], bytes]], read(Path(source), game, rulebook))
    given, solved = bytearray(), {}
    for place, deal, conditions, solution in islice(_deals(source, game), MAX_DEALS + 1):
        try:
            packed = pack_deal(rulebook, deal, conditions)
        except UsageError as error:
            raise UsageError(f"{place}: {error}") from None
        given += packed
        if solution:
            solved[PACKED.unpack(packed)[:4]] = solution
    return bytes(given), solved


def _deals(source: object, game: Game) -> Iterator[GivenDeal]:
    if not isinstance(source, str | os.PathLike):
        if not isinstance(source, Iterable):
            raise UsageError(f"deals are a file, a results folder or a list, not {brief(source)}")
        for number, deal in enumerate(source, 1):
            yield GivenDeal(f"deal {number}", deal)
    elif game.deals_in:
        yield from resolve_name(game.deals_in)(Path(source))
    elif owner := games_with(lambda each: Path(source).suffix.lower() in each.deal_suffixes):
        raise UsageError(f"{source} is a {owner} file: for {game.name}, give one deal a line")
    else:
        yield from listed_deals(Path(source))
