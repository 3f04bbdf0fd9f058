"""A queue of sends to a program and reads from it, run in order on a background thread."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from trickwise.robots.protocols.bluechip.connection import Line
from trickwise.robots.runtime.faults import SeatFault


class Steps:
    """A step that fails stays at the head of the queue, since a late program may yet answer."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._steps: deque[Callable[[], object]] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._fault: SeatFault | None = None

    def __bool__(self) -> bool:
        return bool(self._steps)

    def add(self, step: Callable[[], object]) -> None:
        self._steps.append(step)

    def start(self, seconds: float) -> None:
        """Do the steps in the background, allowing `seconds` for each. `finish` raises a fault."""
        self._thread.submit(self._run, seconds)

    def finish(self, seconds: float) -> None:
        self._thread.submit(self._run, seconds).result()
        fault, self._fault = self._fault, None
        if fault:
            raise fault

    def drop(self) -> None:
        """Discard the remaining steps. A pending fault is raised, unless it is a timeout."""
        self._thread.submit(self._steps.clear).result()
        fault, self._fault = self._fault, None
        if fault and fault.kind != "timeout":
            raise fault

    def close(self) -> None:
        self._thread.shutdown(wait=False)

    def _run(self, seconds: float) -> None:
        try:
            while self._steps and not self._fault:
                self._line.allow(seconds)
                self._steps[0]()
                self._steps.popleft()
        except SeatFault as fault:
            self._fault = fault
