"""Compares the files that a robot has looked for with those that a copy of it holds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.reads import REWRITTEN, Read, sought
from trickwise.robots.loading.revision_checks import check_reads
from trickwise.robots.loading.snapshot import Snapshot, stamp_of
from trickwise.tournament.workers.inspector import naming
from trickwise.tournament.workers.sandbox.own_files import OwnFiles
from trickwise.tournament.workers.sandbox.process import ROBOT


def check_copy(entrant: Entrant, reads: Sequence[Read], sandbox: OwnFiles | None) -> None:
    """Refuse a revision or a sandboxed robot that has looked for a file that its copy lacks."""
    for part in entrant.parts:
        if not (snapshot := part.code):
            continue
        place = snapshot.under(ROBOT).place if sandbox else snapshot.place
        own = [read for read in reads if read.owner == place]
        with naming(f"robot {entrant.reference}"):
            if sandbox:
                own = [read._replace(path=read.path.removeprefix(ROBOT)) for read in own]
                for path in sought(own, snapshot, Path):
                    name = snapshot.name_of(path)
                    if name not in snapshot.digests and sandbox.may_have(entrant, part, path):
                        raise UsageError(
                            f"it looks for {name}, which its sandbox does not show: "
                            "list that in its `files`"
                        )
            check_reads(snapshot, own)


def with_reads(entrant: Entrant, reads: Sequence[Read]) -> Entrant:
    """The entrant with the files that it was seen to read, and its outputs as they now are."""

    def widened(snapshot: Snapshot) -> Snapshot:
        own = {read.path for read in reads if read.owner == snapshot.place and stamp_of(read.path)}
        paths = [Path(each) for each in sorted(own - snapshot.elsewhere.keys())]
        is_from_home = any(
            path.is_relative_to(snapshot.home) and not path.is_relative_to(snapshot.root)
            for path in paths
        )
        spare, needs_home = snapshot.spare | snapshot.outputs(), snapshot.needs_home or is_from_home
        return replace(snapshot, spare=spare, needs_home=needs_home).with_files(paths, spare=True)

    return entrant.with_snapshots(widened)


def unsent_files(entrant: Entrant, reads: Sequence[Read]) -> list[str]:
    """The files that a robot has read at home, and that a copy of `entrant` cannot count on."""
    sent = {each.path_of(name) for each in entrant.snapshots for name in each.digests}
    sent -= {path for each in entrant.snapshots for path in each.elsewhere}
    sent |= {read.path for read in reads if read.stamp == REWRITTEN}
    return [read.path for read in reads if read.path not in sent and stamp_of(read.path)]
