"""Completes an entrant with what its classes say about themselves."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.core.game import Game, game_named
from trickwise.robots.loading.entrant import Entrant, Needs, Part
from trickwise.robots.loading.inspection import ClassInfo, inspect_class
from trickwise.robots.loading.named_files import files_within
from trickwise.robots.loading.placeholder import is_placeholder
from trickwise.robots.loading.supplying import made_whole


def completed(entrant: Entrant, classes: Sequence[ClassInfo]) -> Entrant:
    """The entrant with the files, resources and convention card that its classes declare."""
    parts = (
        replace(
            with_files(part, info.files),
            class_name=info.class_name,
            revision=info.revision,
            methods=frozenset(info.methods),
        )
        for part, info in zip(entrant.parts, classes, strict=True)
    )
    return replace(
        entrant,
        parts=tuple(parts),
        needs=reduce(Needs.beside, [info.needs for info in classes]),
        convention_card=classes[0].convention_card,
        batch_size=min((info.batch_size for info in classes if info.batch_size), default=None),
        concurrency=min((info.concurrency for info in classes if info.concurrency), default=None),
    )


def admitted_here(entrant: Entrant, game: str) -> Entrant:
    """The entrant, checked and completed by importing it in this process."""
    classes = [inspect_class(part, game) for part in entrant.parts]
    return made_whole(completed(entrant, classes), game_named(game))


def with_files(part: Part, patterns: Iterable[str]) -> Part:
    if not (snapshot := part.code):
        return part
    module = Path(snapshot.root, *part.module.split("."))
    folder = module if module.is_dir() else module.parent
    for pattern in patterns:
        if not (paths := files_within(folder, pattern)):
            raise UsageError(f"its `files` name {pattern!r}, which is not within {folder}")
        snapshot = snapshot.with_files(paths)
    return replace(part, snapshot=snapshot)


def reversed_join(parts: Sequence[Part], game: Game) -> Iterator[str]:
    """Warnings for a join the wrong way round, in which a robot that was named makes no move."""
    for part, method in zip(parts, ("bid", "play"), strict=False):
        is_half = not (part.code or is_placeholder(part, game))
        if len(parts) > 1 and is_half and method not in part.methods:
            yield f"{part.class_name} does not {method}: a join is written BIDDER+PLAYER."
