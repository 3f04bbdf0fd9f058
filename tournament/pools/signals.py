"""Holding back Ctrl-C and SIGTERM, which would leave a library half started or half stopped."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uninterrupted() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    numbers = signal.SIGINT, signal.SIGTERM
    handlers = {each: signal.signal(each, lambda got, _: held.append(got)) for each in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        if held:
            signal.raise_signal(held[0])
