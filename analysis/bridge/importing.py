"""PBN and LIN files into a results folder."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import TypeVar

from trickwise.analysis.bridge.records import BATCH_ROWS, SCHEMA, Row, batch_of
from trickwise.analysis.bridge.staging import Staging
from trickwise.core.bridge.files.matching import Sides, matches_among, sides_of
from trickwise.core.bridge.files.reading import BridgeFile
from trickwise.core.bridge.files.record import Loss, Record
from trickwise.core.bridge.game import GAME
from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.log import log
from trickwise.core.text.words import counted, visible
from trickwise.core.version import VERSION
from trickwise.tournament.store.arrow import encode_batches
from trickwise.tournament.store.import_writer import ImportWriter
from trickwise.tournament.store.manifest import Manifest

FILE_BATCHES = 16
MATCHING_WINDOW = 4096
"""The two tables of a team match must be within one run of this many records of their deal."""

T = TypeVar("T")


def import_into(
    out: str | os.PathLike[str], files: Iterable[str | os.PathLike[str]], *, strict: bool
) -> Path:
    if not os.fspath(out):
        raise UsageError("the results folder's name is empty")
    folder, paths = Path(out).expanduser(), [Path(file).expanduser() for file in files]
    if not paths:
        raise UsageError("name at least one PBN or LIN file")
    for path in paths:
        if path.is_dir() or not path.exists():
            problem = "is a folder: name its files" if path.is_dir() else "does not exist"
            raise UsageError(f"{path} {problem}")
    names = [os.fsencode(path).decode(errors="replace") for path in paths]
    manifest = Manifest(
        trickwise=VERSION,
        game=GAME.name,
        rules=GAME.rules().as_dict(),
        seed="",
        boards=0,
        move_time=0,
        memory=0,
        isolate=False,
        robots=[],
        pairings=[],
        imported=names,
    )
    tally: Counter[str] = Counter()
    unscored: Counter[str] = Counter()
    try:
        with ImportWriter(folder, manifest) as writer:
            with closing(Staging(writer.scratch / "records")) as staging:
                losses, unread = _stage(staging, paths, strict)
                rows = _rows(staging.by_board(), names, tally, unscored)
                batches = map(batch_of, _pieces(rows, BATCH_ROWS))
                for first in batches:
                    of_file = chain([first], islice(batches, FILE_BATCHES - 1))
                    writer.add_rows(*encode_batches(of_file, SCHEMA))
            writer.finish(tally["board"])
    except sqlite3.OperationalError as error:
        raise TrickwiseError(f"cannot write to {folder}: {error}") from None
    if tally["repeat"]:
        repeats = counted(tally["repeat"], "repeat")
        log.warning("A board counts once between two sides: %s made no swing.", repeats)
    if tally["guess"]:
        log.warning(
            "No teams or rooms are named on %s with just two tables, which are taken for the "
            "rooms of a team match.",
            counted(tally["guess"], "board"),
        )
    flaws = ""
    if unscored:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in unscored.most_common())
        flaws += f" Not scored: {reasons}."
    if losses[Loss.RECORD]:
        flaws += f" Left out: {counted(losses[Loss.RECORD], 'unsound record')}."
    if losses[Loss.PART]:
        flaws += f" Not used: {counted(losses[Loss.PART], 'part')} of records."
    if unread:
        flaws += f" Not read: {counted(unread, 'file')}."
    log.info(
        "Imported %s of %s into %s: %s scored, %s.%s",
        counted(tally["record"], "record"),
        counted(tally["board"], "board"),
        folder,
        f"{tally['record'] - unscored.total():,}",
        counted(tally["swing"], "swing"),
        flaws,
    )
    return folder


def _stage(staging: Staging, paths: Sequence[Path], strict: bool) -> tuple[Counter[Loss], int]:
    """Read the files into `staging`. Return what was lost, and how many files gave nothing."""
    losses: Counter[Loss] = Counter()
    kept = unread = 0
    for source, file in enumerate(map(BridgeFile, paths)):
        try:
            found = staging.add(source, file)
        except UsageError as error:
            log.warning("%s.", visible(str(error)))
            unread += 1
            continue
        if not found and not file.losses[Loss.RECORD]:
            log.warning("%s holds no deal in PBN or LIN.", visible(str(file.path)))
            unread += 1
        kept += found
        losses += file.losses
    if not kept:
        raise TrickwiseError("no record could be read, so nothing was imported")
    flaws = {
        "unsound record": losses[Loss.RECORD],
        "unused part": losses[Loss.PART],
        "unread file": unread,
    }
    if strict and (listed := [counted(count, flaw) for flaw, count in flaws.items() if count]):
        raise TrickwiseError(f"{' and '.join(listed)}, so this strict import wrote nothing")
    return losses, unread


def _pieces(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while piece := list(islice(rest, size)):
        yield piece


def _rows(
    staged: Iterable[tuple[int, int, Record]],
    files: Sequence[str],
    tally: Counter[str],
    unscored: Counter[str],
) -> Iterator[Row]:
    pairings: set[Sides] = set()  # The views need each pairing in only one order.
    for board, of_board in groupby(staged, itemgetter(0)):
        tally["board"] += 1
        label = str(board)
        numbers: dict[Sides, int] = {}
        swung: set[Sides] = set()
        for piece in _pieces(of_board, MATCHING_WINDOW):
            matched: dict[int, tuple[Sides, float | None]] = {}
            for first, second, sides, margin, is_guess in matches_among([e[2] for e in piece]):
                if sides[::-1] in pairings:
                    sides, margin = (sides[1], sides[0]), margin and -margin
                pairings.add(sides)
                if sides in swung:  # The same deal is no new evidence, and files often overlap.
                    if margin is not None:
                        tally["repeat"] += 1
                    margin = None
                elif margin is not None:
                    swung.add(sides)
                    tally["swing"] += 1
                    if is_guess:
                        tally["guess"] += 1
                matched[first], matched[second] = (sides, margin), (sides, None)
            for at, (_, source, record) in enumerate(piece):
                sides, margin = matched.get(at) or (sides_of(record), None)
                if sides[::-1] in pairings:
                    sides = sides[1], sides[0]
                number = numbers[sides] = numbers.get(sides, 0) + 1
                if record.tags.get("Board") == label:
                    del record.tags["Board"]
                yield Row(*sides, board, number, margin, files[source], record)
            tally["record"] += len(piece)
            unscored.update(each[2].why_unscored for each in piece if each[2].score is None)
