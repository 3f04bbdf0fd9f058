"""The versions that a running ladder has loaded, each as it was when it passed its check."""

import math
import time
from dataclasses import replace
from pathlib import Path

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.log import log
from trickwise.core.text.words import visible
from trickwise.ladder.entry_check import stored_entrant
from trickwise.ladder.entry_files import WorkingCopy
from trickwise.ladder.index import FAILED, GOOD, HOUSE, WAITING, Version
from trickwise.ladder.ladder import Ladder
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.snapshot import current_digest
from trickwise.tournament.engine.job import WRITTEN
from trickwise.tournament.store.fingerprints import record_of
from trickwise.tournament.store.manifest import RobotRecord
from trickwise.tournament.store.writer import Store
from trickwise.tournament.workers.sandbox.bubblewrap import NoSandbox

RETRY_SECONDS = 3600


class Roster:
    def __init__(self, ladder: Ladder, store: Store) -> None:
        self._ladder, self._index, self._store = ladder, ladder.index, store
        self._entrants: dict[int, Entrant] = {}
        self._copies: dict[int, WorkingCopy] = {}
        self._tried_at = -math.inf
        self.retired: set[int] = set()
        """The ids of earlier versions that no longer load, or no longer play as they did."""

    def entrant_of(self, version: Version) -> Entrant:
        return self._entrants[version.id]

    def record_of(self, version: Version) -> RobotRecord:
        return record_of(self._entrants[version.id], self._index.files_of(version))

    def is_built_in(self, version: Version) -> bool:
        """False for one that has yet to be loaded."""
        return version.id in self._entrants and self._entrants[version.id].is_built_in

    def is_ready(self, version: Version) -> bool:
        """Load a version if this run has not. One that fails, or has changed, makes way."""
        if version.id in self._copies:
            self._copies[version.id].restore()
        elif not self._load(version):
            return False
        for was in (each for each in self._store.manifest.robots if each.name == version.robot):
            if cause := _change_in(was, self.record_of(version)):
                self._renew(version, cause)
                return False
        return True

    def take_off(self, version: Version, cause: str) -> None:
        if version.entrant == HOUSE:
            raise TrickwiseError(f"the house robot has failed: {cause}")
        if copy := self._copies.pop(version.id, None):
            copy.close()
        self.retired.add(version.id)
        if self._is_current(version):
            name = visible(version.robot)
            log.warning("%s no longer loads, and is off the ladder until it does.", name)
            self._index.set_state(version, FAILED, visible(cause, keep="\n"), may_recover=True)

    def try_again(self) -> None:
        """Now and then, bring back versions whose failure may have been this machine's."""
        if time.monotonic() > self._tried_at + RETRY_SECONDS:
            self._tried_at = time.monotonic()
            self.retired.clear()
            played = self._ladder.standings().boards_of
            for version in self._index.may_recover():
                # An upload that has never played may never have been checked either.
                is_checked = played[version.id] or not version.is_sandboxed
                if not is_checked or self._load(version):
                    self._index.set_state(version, GOOD if is_checked else WAITING)

    def close(self) -> None:
        for copy in self._copies.values():
            copy.close()

    def _load(self, version: Version) -> bool:
        files = self._index.files_of(version)
        copy = self._copies[version.id] = WorkingCopy(files, is_read_only=version.is_sandboxed)
        try:
            entrant = stored_entrant(
                self._ladder.terms, copy.files, version.reference, is_sandboxed=version.is_sandboxed
            )
        except NoSandbox:
            raise
        except UsageError as error:
            self.take_off(version, str(error))
            return False
        is_trusted = not version.is_sandboxed
        self._entrants[version.id] = replace(entrant, name=version.robot, is_trusted=is_trusted)
        return True

    def _is_current(self, version: Version) -> bool:
        current = self._index.current().get(version.entrant)
        return bool(current and current.id == version.id)

    def _renew(self, version: Version, cause: str) -> None:
        self.retired.add(version.id)
        if self._is_current(version):
            log.warning("%s, so %s goes on as a new version.", cause, version.robot)
            self._ladder.renew(version)


def _change_in(was: RobotRecord, now: RobotRecord) -> str | None:
    """What has changed outside a version's copy: a built-in robot, or a file named in full."""
    revisions = [[each.revision for each in record.fingerprints] for record in (was, now)]
    if revisions[0] != revisions[1] or was.supplied != now.supplied:
        return "An upgrade has changed a built-in robot"
    for part in was.fingerprints:
        for path, digest in (part.files | part.loaded).items():
            # A path that it was only seen to read may exist only on a cluster's nodes.
            is_known = path.startswith("/") and (path in part.files or Path(path).is_file())
            if is_known and digest not in (WRITTEN, current_digest(path)):
                return f"{path} has changed"
    return None
