"""Checks each robot before anything is played, and takes its fingerprint."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from importlib import import_module
from pathlib import Path

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.robots.bundle import digest_of
from trickwise.robots.entrant import Entrant, Needs, Part
from trickwise.robots.failures import CHILD_MARK
from trickwise.robots.loading import Findings
from trickwise.tournament import process
from trickwise.tournament.capture import Capture
from trickwise.tournament.host import Host
from trickwise.tournament.manifest import Fingerprint, RobotRecord

IMPORT_MEMORY = 4 * 10**9


def admit(entrants: Sequence[Entrant], game: str, *, in_process: bool) -> list[Entrant]:
    """The entrants, with the files and resources that their classes ask for."""
    if CHILD_MARK in os.environ:
        raise UsageError(
            "importing a robot's file starts a tournament: "
            'put that call under `if __name__ == "__main__":`'
        )
    process.search_path[:] = [str(Path(folder).absolute()) for folder in sys.path]
    output = Capture()
    child: process.Child | None = None

    def examine(part: Part) -> Findings:
        nonlocal child
        if not part.bundle:
            return Host().examine(part, game)
        if in_process:
            with output.own_output():
                return Host().examine(part, game)
        child = child or process.Child(output)
        findings: Findings = child.prepare("importing it", IMPORT_MEMORY, "examine", part, game)
        return findings

    try:
        return [_admitted(entrant, examine) for entrant in entrants]
    finally:
        if child:
            child.close()


def _admitted(entrant: Entrant, examine: Callable[[Part], Findings]) -> Entrant:
    try:
        findings = [examine(part) for part in entrant.parts]
        parts = tuple(map(_completed, entrant.parts, findings))
    except TrickwiseError as error:
        raise UsageError(f"robot {entrant.reference}: {error}") from None
    needs = reduce(Needs.beside, [found.needs for found in findings])
    return replace(entrant, parts=parts, needs=needs)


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
    return replace(part, class_name=findings.class_name, bundle=bundle)


def record_of(entrant: Entrant, folder: Path) -> RobotRecord:
    is_local = any(part.bundle or part.inputs for part in entrant.parts)
    fingerprints = [_fingerprint(part) for part in entrant.parts]
    place = str(folder.absolute()) if is_local else None
    return RobotRecord(entrant.name, entrant.reference, place, fingerprints)


def _fingerprint(part: Part) -> Fingerprint:
    if part.bundle:
        files = dict(sorted(part.bundle.digests.items()))
    else:
        # A built-in robot's source is the same on every platform, where its binary is not.
        binary = Path(str(import_module(part.module).__file__))
        stem = binary.name.partition(".")[0]
        sources = [
            path for path in sorted(binary.parent.glob(f"{stem}*.p*")) if path.suffix != ".pyi"
        ]
        files = {f"built-in {path.name}": digest_of(path) for path in sources}
    files |= {str(part.parameters[name]): file.digest for name, file in part.inputs.items()}
    return Fingerprint(part.class_name, dict(part.parameters), files)
