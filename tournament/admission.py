"""Checks each robot before anything is played."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import Game, game_named
from trickwise.robots import failures
from trickwise.robots.bundle import Bundle
from trickwise.robots.entrant import Entrant, Needs, Part
from trickwise.robots.importer import added_to_path, forget_outdated, imported_places
from trickwise.robots.loading import Findings
from trickwise.robots.occupant import roster
from trickwise.robots.strangers import recorded_entrant
from trickwise.tournament import process
from trickwise.tournament.capture import Capture
from trickwise.tournament.host import Host
from trickwise.tournament.in_process import running_here

IMPORT_MEMORY = 4 * 10**9

log = logging.getLogger("trickwise")


class Examiner:
    """Imports users' code, in a child process unless `in_process`. Close it afterwards."""

    def __init__(self, *, in_process: bool) -> None:
        if failures.is_child:
            raise UsageError(
                "importing a robot's file starts a tournament: "
                'put that call under `if __name__ == "__main__":`'
            )
        callers = [folder for folder in sys.path if folder not in added_to_path]
        process.search_path[:] = [str(Path(folder).absolute()) for folder in callers]
        process.environment = dict(os.environ)
        if in_process:
            forget_outdated()
        self._in_process, self._output = in_process, Capture()
        self._said: set[str] = set()
        self._child: process.Child | None = None

    def examine(self, part: Part, game: str | None, *, check: bool = True) -> Findings:
        findings: Findings = self._call("examine", part, game, check)
        return findings

    def admit(self, entrant: Entrant, game: str | None) -> Entrant:
        """The entrant, with the files and resources that its classes ask for."""
        with naming(f"robot {entrant.reference}"):
            parts = tuple(map(self._as_in_memory, entrant.parts))
            findings = [self.examine(part, game) for part in parts]
            parts = tuple(map(_completed, parts, findings))
        doubts = {doubt for found in findings for doubt in found.doubts}
        for doubt in (doubts | {*_swapped(parts, findings[0].game)}) - self._said:
            log.warning("%s", doubt)
            self._said.add(doubt)
        return replace(
            entrant,
            parts=parts,
            needs=reduce(Needs.beside, [found.needs for found in findings]),
            convention_card=findings[0].convention_card,
            batch_size=min(filter(None, (found.batch_size for found in findings)), default=None),
        )

    def admit_function(self, aide: Entrant) -> Entrant:
        with naming(f"{aide.name} {aide.reference}"):
            part = self._as_in_memory(aide.parts[0])
            self._call("examine_function", part)
        return replace(aide, parts=(part,))

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _as_in_memory(self, part: Part) -> Part:
        """The part, with any values that the caller has changed since importing its file."""
        live, part = part.live, replace(part, live=None)
        if live is None or not part.bundle:
            return part
        from trickwise.robots.live_state import with_changes  # Few robots need it.

        def after_import(bundle: Bundle) -> Any:
            self.close()  # Another robot may have changed what its file imports.
            return self._call_child("live_digests", replace(part, bundle=bundle))

        return replace(part, bundle=with_changes(live, part.bundle, after_import))

    def _call(self, method: str, part: Part, *more: object) -> Any:
        if not part.bundle:
            return getattr(Host(), method)(part, *more)
        is_used = self._child and not self._child.line.closed
        try:
            if not self._in_process:
                return self._call_child(method, part, *more)
            is_used = bool(imported_places() - {part.bundle.place})
            with running_here([part.bundle], self._output):
                return getattr(Host(), method)(part, *more)
        except TrickwiseError:
            if not is_used:
                raise
        self.close()  # An earlier robot may have spoilt the process.
        return self._call_child(method, part, *more)

    def _call_child(self, method: str, part: Part, *more: object) -> Any:
        if not self._child or self._child.line.closed:
            self._child = process.Child(self._output)
        return self._child.prepare("importing it", IMPORT_MEMORY, method, part, *more)


@contextmanager
def naming(what: str) -> Iterator[None]:
    try:
        yield
    except TrickwiseError as error:
        raise UsageError(f"{what}: {error}") from None


def admit(entrants: Sequence[Entrant], game: str, *, in_process: bool) -> list[Entrant]:
    with closing(Examiner(in_process=in_process)) as examiner:
        return [examiner.admit(entrant, game) for entrant in entrants]


def admit_recorded(references: Sequence[str | None], game: Game) -> list[Entrant]:
    with closing(Examiner(in_process=False)) as examiner:
        check = partial(examiner.admit, game=game.name)
        found = {each: recorded_entrant(each, game, check) for each in dict.fromkeys(references)}
    return [found[each] for each in references]


def _swapped(parts: Sequence[Part], game: str) -> Iterator[str]:
    """A join the wrong way round plays as the placeholder does, and nothing would fail."""
    listed = roster(game_named(game))
    for part, group, verb in zip(parts, ("ONLY_PLAY", "ONLY_BID"), ("bid", "play"), strict=False):
        if len(parts) > 1 and not part.bundle and part.class_name in getattr(listed, group, ()):
            yield f"{part.class_name} does not {verb}: a join is written BIDDER+PLAYER."


def _completed(part: Part, findings: Findings) -> Part:
    bundle = part.bundle
    for pattern in findings.files if bundle else ():
        assert bundle
        module = Path(bundle.root, *part.module.split("."))
        folder = module if module.is_dir() else module.parent
        is_inside = pattern and not Path(pattern).is_absolute() and ".." not in Path(pattern).parts
        if not is_inside or not (paths := sorted(folder.glob(pattern))):
            raise UsageError(f"its `files` name {pattern!r}, which is not within {folder}")
        bundle = bundle.with_files(paths)
    return replace(part, class_name=findings.class_name, revision=findings.revision, bundle=bundle)
