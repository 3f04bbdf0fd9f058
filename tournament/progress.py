"""Shows a run's rate and the time left, on stderr."""

import sys
import time

from tqdm import tqdm

LINE_SECONDS = 10


class Progress:
    """A bar on a terminal. Elsewhere, as in a CI log, a plain line now and then."""

    def __init__(self, done: int, total: int, *, shown: bool) -> None:
        self._initial, self._done, self._total = done, done, total
        self._started = self._printed = time.monotonic()
        self._as_lines = shown and not sys.stderr.isatty()
        self._bar = None
        if shown and not self._as_lines:
            tqdm.monitor_interval = 0
            self._bar = tqdm(
                initial=done,
                total=total,
                unit=" boards",
                unit_scale=total >= 10_000,
                smoothing=0.1,
                dynamic_ncols=True,
                leave=False,
            )

    def advance(self, boards: int) -> None:
        self._done += boards
        if self._bar:
            self._bar.update(boards) if boards else self._bar.refresh()
        elif self._as_lines and time.monotonic() - self._printed > LINE_SECONDS:
            self._printed = time.monotonic()
            line = tqdm.format_meter(
                self._done,
                self._total,
                self._printed - self._started,
                ncols=0,
                unit=" boards",
                initial=self._initial,
            )
            print(line, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar:
            self._bar.close()
