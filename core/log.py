"""The logger that takes all of Trickwise's warnings and progress messages. Its name is public."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("trickwise")


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    """For a command, which prints INFO messages as well as warnings."""
    handlers, propagate, level = log.handlers, log.propagate, log.level
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.handlers, log.propagate = handlers, propagate
        log.setLevel(level)


@contextmanager
def only_new_warnings() -> Iterator[None]:
    """Drop INFO messages, and warnings that repeat but for numbers, while many tournaments run."""
    said: set[str] = set()

    def is_news(record: logging.LogRecord) -> bool:
        text = re.sub(r"\d+", "", record.getMessage())
        is_new = record.levelno >= logging.WARNING and text not in said
        said.add(text)
        return is_new

    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)
