"""Checks a new version: it must play a short match, and its copy must play as it does at home."""

import math
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from trickwise.core.errors import GameError, TrickwiseError, UsageError
from trickwise.core.game import game_named
from trickwise.core.positions.record import write_record
from trickwise.core.text.words import visible
from trickwise.ladder.entry_files import WorkingCopy, copy_robot, entrant_in, keep, new_copy
from trickwise.ladder.index import Entry, files_in
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.interpreters import NotInstalled
from trickwise.tournament.engine.job import Job, PlaySettings, Shard
from trickwise.tournament.store.manifest import Manifest
from trickwise.tournament.store.stored_tables import StoredTable, tables_from
from trickwise.tournament.workers.copy_checks import check_copy, with_reads
from trickwise.tournament.workers.inspector import Inspector, admitted, naming
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.replaying import (
    Case,
    Difference,
    FreshProcess,
    Habit,
    position_in,
    telling_seat,
)
from trickwise.tournament.workers.sandbox.bubblewrap import NoSandbox, check_available
from trickwise.tournament.workers.sandbox.own_files import OwnFiles, Trespass
from trickwise.tournament.workers.separate_processes import SeparateWorker

BOARDS, SECONDS = 4, 90
SAMPLE_BOARDS, SAMPLE_SECONDS = 200, 0.15
"""The further boards on which a quick robot's copy is compared with the robot at home."""
SETUP_SECONDS = 60.0
MAX_TEXT = 8000
NAME = "entry"


class Check(NamedTuple):
    failure: str | None
    """Why the robot cannot join the ladder, if it cannot."""
    sample: Sequence[Case] = ()
    """Some of the seats that it played."""


class _TooLong(Exception):
    pass


class _CheckingWorker(SeparateWorker):
    """It gives up when time is up, even within a board. Loading has a limit of its own."""

    started = math.inf

    def fill_sheet(self, job: Job) -> None:
        self.started = min(self.started, time.monotonic())
        super().fill_sheet(job)

    def asker(self, ask: Callable[..., Any]) -> Callable[..., Any]:
        def in_time(*question: object) -> Any:
            if time.monotonic() > self.started + SECONDS:
                raise _TooLong
            return ask(*question)

        return in_time


def process_settings() -> ProcessSettings:
    return ProcessSettings(setup_time=SETUP_SECONDS)


def settings_for(terms: Manifest, *, is_sandboxed: bool) -> PlaySettings:
    """The terms of a check, whose deals are not the ladder's."""
    return replace(terms.settings, seed=secrets.token_hex(16), isolate=True, sandbox=is_sandboxed)


def admit(entrant: Entrant, terms: Manifest, own: OwnFiles | None) -> Entrant:
    """Import a robot, to learn its files and needs. With `own`, that is done in a sandbox."""
    if own:
        check_available()
    with closing(
        Inspector(in_process=False, sandbox=own, settings=process_settings())
    ) as inspector:
        idle = partial(game_named(terms.game).idle_methods, terms.settings.rules)
        return inspector.admit(entrant, terms.game, idle)


def stored_entrant(terms: Manifest, files: Path, reference: str, *, is_sandboxed: bool) -> Entrant:
    entrant = entrant_in(files, reference, terms.game)
    return admit(entrant, terms, OwnFiles([entrant], [], folder=files) if is_sandboxed else None)


def check(entrant: Entrant, settings: PlaySettings) -> Check:
    """Try a robot that has been admitted."""
    game = game_named(settings.game)
    opponent = replace(admitted(game.robots.steady, game.name, in_process=False), name="opponent")
    entrants = replace(entrant, name=NAME), opponent
    try:
        with closing(_CheckingWorker(settings, process_settings())) as worker:
            tables = _play(worker, Job(Shard(0, 1, BOARDS), entrants, {}, seconds=SECONDS))
            for fault in (t.fault for t in tables if t.fault and t.names[t.fault.seat] == NAME):
                return Check(f"It had a fault, of the kind {fault.kind}:\n{fault.detail}")
            if not entrant.is_built_in and time.monotonic() < worker.started + SECONDS / 10:
                more = Shard(0, BOARDS + 1, SAMPLE_BOARDS)
                tables += _play(worker, Job(more, entrants, {}, seconds=SAMPLE_SECONDS))
    except _TooLong:
        return Check(f"Playing {BOARDS} boards took more than {SECONDS} s.")
    except (NoSandbox, GameError):
        raise
    except TrickwiseError as error:
        return Check(str(error))
    cards = {each.name: each.convention_card for each in entrants}
    seats = (telling_seat([*each], NAME) for _, each in groupby(tables, attrgetter("board")))
    return Check(
        None, [Case(table, seat, (*map(cards.get, table.names),)) for table, seat in seats]
    )


def failure_of(terms: Manifest, files: Path, reference: str) -> str | None:
    """Why an upload cannot join the ladder, in words for its author, or None if it can."""
    try:
        entrant = stored_entrant(terms, files, reference, is_sandboxed=True)
        failure = check(entrant, settings_for(terms, is_sandboxed=True)).failure
    except (NoSandbox, NotInstalled):
        raise
    except UsageError as error:
        failure = str(error).replace(": see --game", "")
        failure = failure.replace(
            "add :Class to choose a robot of", "say which robot to enter, from"
        )
    return failure and shown(failure, files)


def checked_copy(
    terms: Manifest, ladder: Path, entrant: Entrant, *, is_sandboxed: bool
) -> tuple[Entry, str | None]:
    """Check a robot where it lies, and copy it. The text says why it cannot join, if it cannot."""
    own = OwnFiles([entrant], [], forbidden=ladder) if is_sandboxed else None
    entrant = own.of(entrant) if own else entrant
    settings = settings_for(terms, is_sandboxed=is_sandboxed)
    try:
        entrant = admit(entrant, terms, own)
        failure, sample = check(entrant, settings)
    except (NoSandbox, Trespass):
        raise
    except UsageError as error:
        failure, sample = str(error), ()
    if failure or entrant.is_built_in:
        return _copy(entrant, terms, ladder, is_sandboxed), failure and shown(failure, Path())
    with closing(FreshProcess(settings, process_settings(), entrant)) as home:
        deadline = time.monotonic() + SECONDS / 10
        at_home = [home.difference(case) for case in sample if time.monotonic() < deadline]
        reads, sample = home.reads(), sample[: len(at_home)]
    check_copy(entrant, reads, own)
    entry = _copy(entrant if own else with_reads(entrant, reads), terms, ladder, is_sandboxed)
    working = WorkingCopy(files_in(ladder, entry.digest), is_read_only=is_sandboxed)
    with closing(working), naming(f"the copy of {entrant.reference}"):
        stored = stored_entrant(terms, working.files, entry.reference, is_sandboxed=is_sandboxed)
        with closing(FreshProcess(settings, process_settings(), stored)) as copy:
            _compare(copy, sample, at_home)
    return entry, None


def _copy(entrant: Entrant, terms: Manifest, ladder: Path, is_sandboxed: bool) -> Entry:
    with new_copy(ladder) as files:
        reference = copy_robot(entrant, terms.game, files)
        return Entry(keep(files), reference, is_sandboxed)


def _compare(
    copy: FreshProcess, sample: Sequence[Case], at_home: Sequence[Difference | None]
) -> None:
    """Refuse a copy that makes other moves, each time, than the robot did where it lies."""
    found = [
        (case, difference)
        for case, expected in zip(sample, at_home, strict=True)
        if (difference := copy.difference(case)) and not expected
    ]
    if found and copy.habit(sample, [case for case, _ in found[:3]]) is Habit.STEADY:
        case, (hand, before, was, now, _) = found[0]
        raise UsageError(
            f"it chooses {now} where the robot itself chose {was}. The likely cause is a file that "
            f"was not copied: list that in its `files`.\n\n"
            f"{write_record(position_in(case.stored, hand, before))}"
        )


def _play(worker: SeparateWorker, job: Job) -> list[StoredTable]:
    rows = pa.ipc.open_file(worker.play(job).arrow).read_all().to_pylist()
    return tables_from(rows, game_named(worker.settings.game), worker.settings.rules)


def shown(text: str, files: Path) -> str:
    if files != Path():
        text = text.replace(f"{files.absolute()}/", "").replace(str(files.absolute()), "the upload")
    return visible(text.replace(f"{Path.cwd()}/", ""), keep="\n").strip()[-MAX_TEXT:]
