"""Shows a run's rate and the time left, on stderr."""

import sys
import time

LINE_SECONDS = 10


def is_watched() -> bool:
    """Whether stderr goes to a terminal or to a notebook, both of which can redraw a line."""
    return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel.")


class Progress:
    """A progress bar on a terminal. Elsewhere, as in a CI log, it prints a line now and then."""

    def __init__(
        self, done: int, total: int, *, shown: bool, is_open: bool = False, unit: str = "boards"
    ) -> None:
        """`is_open` says that `total` is only a cap, from which no time left can be told."""
        self._initial, self._done, self._total = done, done, None if is_open else total
        self._started = self._printed = time.monotonic()
        self._as_lines = shown and not is_watched()
        self._bar, self._unit = None, f" {unit}"
        if shown and not self._as_lines:
            from tqdm import tqdm

            tqdm.monitor_interval = 0
            self._bar = tqdm(
                initial=done,
                total=self._total,
                unit=self._unit,
                unit_scale=total >= 10_000,
                smoothing=0.1,
                dynamic_ncols=True,
                leave=False,
            )

    def advance(self, boards: int, note: str = "") -> None:
        self._done += boards
        if self._bar is not None:
            self._bar.set_postfix_str(note, refresh=False)
            if boards:
                self._bar.update(boards)
            else:
                self._bar.refresh()
        elif self._as_lines and time.monotonic() - self._printed > LINE_SECONDS:
            from tqdm import tqdm

            self._printed = time.monotonic()
            line = tqdm.format_meter(
                self._done,
                self._total or 0,
                self._printed - self._started,
                ncols=0,
                unit=self._unit,
                postfix=note,
                initial=self._initial,
            )
            print(line, file=sys.stderr, flush=True)

    def reduce_total(self, boards: int) -> None:
        self._total = self._total and self._total - boards
        if self._bar is not None:
            self._bar.total = self._total

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
