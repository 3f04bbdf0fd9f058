"""Completes an entrant with what its classes say about themselves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.game import game_named
from trickwise.robots.loading.bundle import files_within
from trickwise.robots.loading.entrant import Entrant, Needs, Part
from trickwise.robots.loading.inspection import ClassInfo, inspect_class


def completed(entrant: Entrant, classes: Sequence[ClassInfo]) -> Entrant:
    """The entrant with the files, resources and convention card that its classes declare."""
    parts = (
        replace(
            with_files(part, info.files),
            class_name=info.class_name,
            revision=info.revision,
            leaves=info.leaves,
        )
        for part, info in zip(entrant.parts, classes, strict=True)
    )
    return replace(
        entrant,
        parts=tuple(parts),
        needs=reduce(Needs.beside, [info.needs for info in classes]),
        convention_card=classes[0].convention_card,
        batch_size=min((info.batch_size for info in classes if info.batch_size), default=None),
    )


def admitted_here(entrant: Entrant, game: str) -> Entrant:
    """The entrant, checked and completed by importing it in this process."""
    return completed(entrant, [inspect_class(part, game) for part in entrant.parts])


def with_files(part: Part, patterns: Iterable[str]) -> Part:
    if not (bundle := part.bundle):
        return part
    module = Path(bundle.root, *part.module.split("."))
    folder = module if module.is_dir() else module.parent
    for pattern in patterns:
        if not (paths := files_within(folder, pattern)):
            raise UsageError(f"its `files` name {pattern!r}, which is not within {folder}")
        bundle = bundle.with_files(paths)
    return replace(part, bundle=bundle)


def reversed_join(parts: Sequence[Part], game: str) -> Iterator[str]:
    """Warnings for a join the wrong way round, which would silently play as the placeholder."""
    robots = game_named(game).robots
    halves = {"bid": robots.only_play, "play": robots.only_bid}
    for part, (verb, unable) in zip(parts, halves.items(), strict=False):
        if len(parts) > 1 and not part.bundle and part.class_name in unable:
            yield f"{part.class_name} does not {verb}: a join is written BIDDER+PLAYER."
