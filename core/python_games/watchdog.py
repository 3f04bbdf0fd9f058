"""Stops rules that loop for ever, which no robot's move limit would."""

import threading
import time
from functools import cache

from trickwise.core.python_games.rulebook import interrupt_rules, running_rules

MOST_SECONDS, LEAST_SECONDS = 5.0, 0.4
"""Processor time, so that neither a debugger nor a busy machine counts."""


class EndlessRules(Exception):
    def __str__(self) -> str:
        return "the rules ran for too long without a step"


class _Watchdog(threading.Thread):
    seconds = MOST_SECONDS

    def allow_for(self, move_time: float) -> None:
        """Be quicker than the move limit, which a robot would meet while it searches."""
        self.seconds = min(max(move_time / 4, LEAST_SECONDS), MOST_SECONDS)

    def run(self) -> None:
        seen, since = 0, 0.0
        while True:
            time.sleep(0.1)
            if (running := running_rules()) != seen:
                seen, since = running, time.process_time()
            elif running and time.process_time() - since > self.seconds:
                interrupt_rules(EndlessRules)


@cache
def watch_rules() -> _Watchdog:
    (watchdog := _Watchdog(name="rules watchdog", daemon=True)).start()
    return watchdog
