"""Imports and checks each robot before anything is played."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import Game, game_named, other_game, plays
from trickwise.core.log import log
from trickwise.core.text.words import visible
from trickwise.robots.loading import inspection
from trickwise.robots.loading.admission import completed, reversed_join
from trickwise.robots.loading.entrant import Entrant, Needs, Part
from trickwise.robots.loading.importer import forget_outdated, imported_places
from trickwise.robots.loading.inspection import ClassInfo, inspect_class
from trickwise.robots.loading.reads import Read
from trickwise.robots.loading.recorded import recorded_entrant
from trickwise.robots.loading.resolve import resolve, resolve_function
from trickwise.robots.loading.revision_checks import check_reads
from trickwise.robots.loading.supplying import Idle, made_whole, nothing_idle
from trickwise.tournament.workers.child_process import Child
from trickwise.tournament.workers.output import OutputFile
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.sandbox.bubblewrap import NoSandbox
from trickwise.tournament.workers.sandbox.own_files import OwnFiles, Trespass
from trickwise.tournament.workers.sandbox.process import SandboxedChild
from trickwise.tournament.workers.side_effects import undoing_side_effects

IMPORT_MEMORY = 4 * 10**9
MAX_CLAIMS = 4000


class OtherGame(UsageError):
    """A robot is for another game than the one being played."""

    def __init__(self, message: str, game: str = "") -> None:
        super().__init__(message)
        self.game = game


class Inspector:
    """Imports users' code, in a child process unless `in_process`. Close it afterwards.

    With `sandbox`, which says what files are each robot's own, robots are imported in one.
    `is_audited` says that an audit will follow.
    """

    def __init__(
        self,
        *,
        in_process: bool,
        sandbox: OwnFiles | None = None,
        settings: ProcessSettings | None = None,
        is_audited: bool = False,
    ) -> None:
        self._is_audited = is_audited
        self._settings = settings or ProcessSettings()
        if in_process:
            forget_outdated()
        self._in_process, self._output = in_process, OutputFile()
        self._sandbox = sandbox
        self._said: set[str] = set()
        self._child: Child | None = None

    def inspect_class(self, part: Part, game: str | None, *, check: bool = True) -> ClassInfo:
        info: ClassInfo = self._call(ClassInfo, inspect_class, part, game, check)
        return info

    def admit(self, entrant: Entrant, game: str, idle: Idle = nothing_idle) -> Entrant:
        """Check an entrant, and return it whole, with the files and resources that it asks for."""
        with naming(f"robot {entrant.reference}"):
            entrant = replace(entrant, parts=tuple(map(self._as_in_memory, entrant.parts)))
            if self._sandbox:
                entrant = self._sandbox.of(entrant)
            else:
                for part in (each for each in entrant.parts if each.code and each.code.origin):
                    self._check_revision(part)
            classes = [self.inspect_class(part, None) for part in entrant.parts]
            if self._sandbox:
                entrant = self._sandbox.of(completed(entrant, [*map(_within_limits, classes)]))
            else:
                entrant = completed(entrant, classes)
        for info in classes:
            if not plays(info.game, game):
                cause = visible(f"{other_game(info.class_name, info.game, game)}: see --game")
                raise OtherGame(f"robot {entrant.reference}: {cause}", info.game)
        doubts = {visible(doubt) for info in classes for doubt in info.doubts}
        for doubt in doubts.union(reversed_join(entrant.parts, game_named(game))) - self._said:
            log.warning("%s", doubt)
            self._said.add(doubt)
        return made_whole(entrant, game_named(game), idle)

    def admit_function(self, role: str, given: object, folder: Path) -> Entrant:
        """Find and check a filter or an assigner, as `role` says."""
        function = resolve_function(role, given, folder)
        with naming(f"{function.name} {function.reference}"):
            # These are the organiser's own, and see every deal in any case.
            sandbox, self._sandbox = self._sandbox, None
            try:
                part = self._as_in_memory(function.parts[0])
                self._call(None, inspection.check_function, part)
            finally:
                self._sandbox = sandbox
        return replace(function, parts=(part,))

    def close(self) -> None:
        if self._child:
            self._child.close()

    def _as_in_memory(self, part: Part) -> Part:
        if part.live is None or not part.code:
            return replace(part, live=None)
        from trickwise.robots.loading.from_memory import as_in_memory  # Few robots need it.

        self.close()  # Another robot may have changed what its file imports.
        return as_in_memory(part, partial(self._call_child, str, inspection.digest_in_file))

    def _check_revision(self, part: Part) -> None:
        assert part.code
        reads, failure = self._call(tuple[list[Read], str], inspection.reads_on_import, part)
        # A missing file may be a cache that it goes on to write, which the audit can tell.
        is_too_soon = self._is_audited and not failure
        check_reads(part.code, [read for read in reads if read.stamp or not is_too_soon])
        if failure:
            raise UsageError(failure)

    def _call(self, returns: Any, function: Callable[..., Any], part: Part, *more: object) -> Any:
        if not part.code:
            return function(part, *more)
        is_used = self._child and not self._child.process.was_ended
        try:
            if not self._in_process or part.python:
                return self._call_child(returns, function, part, *more)
            is_used = bool(imported_places() - {part.code.place})
            with undoing_side_effects([part.code], self._output):
                return function(part, *more)
        except TrickwiseError:
            if not is_used:
                raise
        self.close()  # An earlier robot may have spoilt the process.
        return self._call_child(returns, function, part, *more)

    def _call_child(
        self, returns: Any, function: Callable[..., Any], part: Part, *more: object
    ) -> Any:
        call = "importing it", IMPORT_MEMORY, "call", function
        if self._sandbox:
            alone = Entrant(part.module, "", (part,))
            with closing(
                SandboxedChild(self._settings, self._output, alone, IMPORT_MEMORY)
            ) as child:
                return child.prepare(*call, child.entrant.parts[0], *more, returns=returns)
        if not self._child or self._child.process.was_ended or self._child.python != part.python:
            self.close()
            self._child = Child(self._settings, self._output, python=part.python)
        return self._child.prepare(*call, part, *more, returns=returns)


@contextmanager
def naming(what: str) -> Iterator[None]:
    try:
        yield
    except (NoSandbox, Trespass):
        raise
    except TrickwiseError as error:
        raise UsageError(f"{what}: {error}") from None


def admitted(
    robot: object, game: str, folder: Path = Path(), *, in_process: bool, idle: Idle = nothing_idle
) -> Entrant:
    """Find one robot, given as text or as a class, and check it."""
    with closing(Inspector(in_process=in_process)) as inspector:
        return inspector.admit(resolve(robot, game, folder), game, idle)


def admit_recorded(references: Sequence[str | None], game: Game) -> list[Entrant]:
    with closing(Inspector(in_process=False)) as inspector:
        check = partial(inspector.admit, game=game.name)
        found = {each: recorded_entrant(each, game, check) for each in dict.fromkeys(references)}
    return [found[each] for each in references]


def _within_limits(info: ClassInfo) -> ClassInfo:
    """What a stranger's class says. It may not claim resources, or send others long texts."""
    if len(repr((info.class_name, info.convention_card, info.doubts, info.methods))) > MAX_CLAIMS:
        raise UsageError(f"its name and convention card may have {MAX_CLAIMS:,} characters")
    if not re.fullmatch(r"\w{1,30}", info.game) or not 0 < info.revision < 1000:
        raise UsageError("it has tampered with its own description")
    return info._replace(needs=Needs(), batch_size=None, concurrency=None)
