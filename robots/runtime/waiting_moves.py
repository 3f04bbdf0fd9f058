"""The moves that async robots are waiting over, each with a clock and surroundings of its own."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from trickwise.robots.runtime import global_random
from trickwise.robots.runtime.awaiting import Outcome, finished, start_within
from trickwise.robots.runtime.pauses import running_time
from trickwise.robots.runtime.python_seat import Unanswered

LOOKS = 8
"""How often the clocks are read within the time of a move."""
GRACE_SECONDS = 1.0
"""How long a cancelled move gets to tidy up."""


@dataclass
class Move:
    lane: int
    unanswered: Unanswered
    generators: global_random.State
    seconds: float
    """How long it has run, less how long the loop had been idle before it began."""
    is_over: bool = False


class WaitingMoves:
    """A move's clock counts its own work and the loop's idle time, and so no other table's work.

    `on_step` is told the lane of each move that is about to run, or None as a sign of life.
    """

    def __init__(self, move_time: float, on_step: Callable[[int | None], None]) -> None:
        self._move_time, self._on_step = move_time, on_step
        self._moves: dict[Any, Move] = {}
        self._cancelled: set[asyncio.Task[Outcome]] = set()
        self._idle = 0.0
        self._busy = 0.0

    def __bool__(self) -> bool:
        return bool(self._moves)

    def add(self, lane: int, unanswered: Unanswered, seconds: float) -> None:
        move = Move(lane, unanswered, global_random.state(), seconds - self._idle)
        task = start_within(unanswered.awaitable, partial(self._running, move))
        task.add_done_callback(lambda _: setattr(move, "is_over", True))
        self._moves[task] = move

    def wait(self) -> list[tuple[int, Unanswered, Outcome | None, float]]:
        """Some moves that have ended: the lane, the outcome or None if it is late, and the time."""
        self._on_step(None)
        started, self._busy = running_time(), 0.0
        patience = min(self._move_time / LOOKS, 1.0)
        finished(asyncio.wait(self._moves, timeout=patience, return_when=asyncio.FIRST_COMPLETED))
        self._idle += max(0.0, running_time() - started - self._busy)
        ended = []
        for task, move in list(self._moves.items()):
            is_late = (seconds := move.seconds + self._idle) > self._move_time
            if is_late or task.done():
                del self._moves[task]
                outcome = task.result() if task.done() else None
                if is_late and not (outcome and isinstance(outcome[1], KeyboardInterrupt)):
                    outcome = None
                ended.append((move.lane, move.unanswered, outcome, seconds))
                self._cancel(task)
        self._let_cancelled_end()
        return ended

    def close(self) -> None:
        for task in self._moves:
            self._cancel(task)
        self._moves.clear()
        self._let_cancelled_end()

    def _cancel(self, task: asyncio.Task[Outcome]) -> None:
        if task.cancel():
            self._cancelled.add(task)

    def _let_cancelled_end(self) -> None:
        """They must have ended before others take their places within the concurrency."""
        if self._cancelled:
            self._on_step(None)
            grace = min(GRACE_SECONDS, self._move_time / 2)
            finished(asyncio.wait(self._cancelled, timeout=grace))
            self._cancelled = set()

    @contextmanager
    def _running(self, move: Move) -> Iterator[None]:
        if move.is_over:  # A task that outlives its move, such as a client's, belongs to no table.
            yield
            return
        self._on_step(move.lane)
        started = running_time()
        global_random.restore(move.generators)
        before = move.unanswered.enter()
        try:
            yield
        finally:
            move.unanswered.leave(before)
            move.generators = global_random.state()
            seconds = running_time() - started
            move.seconds += seconds
            self._busy += seconds
