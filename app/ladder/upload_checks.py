"""Checks uploads in the background, while the ladder plays."""

from threading import Thread

from trickwise.ladder.entry_check import failure_of
from trickwise.ladder.index import FAILED, GOOD, WAITING, Version
from trickwise.ladder.ladder import Ladder
from trickwise.robots.loading.interpreters import NotInstalled

CHECKS_AT_ONCE = 3


class UploadChecks:
    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder
        self._threads: dict[str, Thread] = {}
        """By entrant, since each has one check at a time."""
        self._errors: list[Exception] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._threads)

    def start_due(self) -> None:
        for error in self._errors:
            raise error
        self._threads = {name: each for name, each in self._threads.items() if each.is_alive()}
        for version in self._ladder.index.versions("state = ?", WAITING):
            if version.entrant not in self._threads and len(self._threads) < CHECKS_AT_ONCE:
                # A run ends without waiting for it, and the upload is then checked by the next.
                thread = Thread(target=self._check, args=[version], daemon=True)
                self._threads[version.entrant] = thread
                thread.start()

    def _check(self, version: Version) -> None:
        index, terms = self._ladder.index, self._ladder.terms
        try:
            try:
                failure = failure_of(terms, index.files_of(version), version.reference)
            except NotInstalled as error:
                index.set_state(version, FAILED, str(error), may_recover=True)
            else:
                index.set_state(version, FAILED if failure else GOOD, failure or "")
        except Exception as error:
            self._errors.append(error)
