"""Stops rules that loop for ever, which no robot's move limit would."""

import threading
import time
from functools import cache

from trickwise.core.python_games.rulebook import interrupt_rules, running_rules

MAX_SECONDS = 5
"""Processor time, so that neither a debugger nor a busy machine counts."""


class EndlessRules(Exception):
    def __str__(self) -> str:
        return f"the rules ran for {MAX_SECONDS} s without a step"


@cache
def watch_rules() -> None:
    threading.Thread(target=_watch, name="rules watchdog", daemon=True).start()


def _watch() -> None:
    seen, since = 0, 0.0
    while True:
        time.sleep(0.5)
        if (running := running_rules()) != seen:
            seen, since = running, time.process_time()
        elif running and time.process_time() - since > MAX_SECONDS:
            interrupt_rules(EndlessRules)
