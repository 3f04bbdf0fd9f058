"""Errors whose message is meant for the user. The command line prints them with no traceback."""

from collections.abc import Iterable, Sequence


class TrickwiseError(Exception):
    """Something failed, and the message says what and where."""


class UsageError(TrickwiseError, ValueError):
    """A request that cannot be carried out as given. Nothing has been changed."""


class NotationError(UsageError):
    """Text or parts that do not make a card, call, hand or other value."""


class IllegalActionError(TrickwiseError, ValueError):
    """A well-formed action that the rules do not allow now."""


class GameError(TrickwiseError):
    """A mistake in the rules of a game that is written in Python. It is never a robot's fault."""

    _reached: tuple[object, int, tuple[int, ...]] | None = None
    """The rules, the hand's number and the totals before it, if it arose in a hand."""


ERRORS = {"refusal": UsageError, "game": GameError, "error": TrickwiseError}
"""By the names under which they pass from one process to another."""


def brief(value: object, limit: int = 80) -> str:
    """`repr(value)`, cut to fit in a message."""
    try:
        text = repr(value)
    except ValueError:  # Python refuses to print thousands of digits.
        text = "a huge number"
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def listed(names: Sequence[str], most: int = 100) -> str:
    """Names for a message. A long list is cut short."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not among `known`, with the nearest one."""
    import difflib  # Only errors need it, and robots' processes should start fast.

    names = list(known)
    near = difflib.get_close_matches(name[:100].lower(), names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    choice = f"Choose from: {listed(names)}" if names else "There are none"
    return f"unknown {what} {brief(name)}.{hint} {choice}."
