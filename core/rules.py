"""A game's options: declaring them, and reading the values that users give."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeVar

from trickwise.core.errors import UsageError, brief, unknown

RuleValue = bool | int | str
T = TypeVar("T", bool, int, str)

SWITCH_WORDS = {"on": True, "true": True, "yes": True, "1": True}
SWITCH_WORDS |= {"off": False, "false": False, "no": False, "0": False}


def rule(default: T, allowed: range | tuple[str, ...] = (), *, meaning: str) -> T:
    """Declare an option: a switch, a number within a range, or one of some words.

    `meaning` explains it to a player.
    """
    return field(default=default, metadata={"allowed": allowed, "meaning": meaning})


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The options in force. Values may be given as text, and are always valid."""

    def __post_init__(self) -> None:
        for option in fields(self):
            value = _read(option.name, getattr(self, option.name), option.metadata["allowed"])
            object.__setattr__(self, option.name, value)

    @classmethod
    def read(cls, given: Mapping[str, object]) -> Self:
        if not isinstance(given, Mapping):
            raise UsageError(f"rules must be a dict of names and values, not {brief(given)}")
        known = [option.name for option in fields(cls)]
        game = cls.__name__.removesuffix("Rules").lower()
        values: dict[str, Any] = {}
        for name, value in given.items():
            key = str(name).strip().lower().replace("-", "_")
            if key not in known:
                raise UsageError(unknown(f"{game} rule", str(name), known))
            if key in values:
                raise UsageError(f"the rule {key} is given twice")
            values[key] = value
        return cls(**values)

    def as_dict(self) -> dict[str, RuleValue]:
        return {option.name: getattr(self, option.name) for option in fields(self)}


def _read(name: str, value: object, allowed: range | tuple[str, ...]) -> RuleValue:
    text = str(value).strip().lower()
    if isinstance(allowed, range):
        valid = f"a whole number from {allowed[0]} to {allowed[-1]}"
        if text.removeprefix("-").isdecimal() and len(text) < 12 and int(text) in allowed:
            return int(text)
    elif allowed:
        valid = " or ".join(allowed)
        if (word := text.replace("-", "_")) in allowed:
            return word
    else:
        valid = "on or off"
        if text in SWITCH_WORDS:
            return SWITCH_WORDS[text]
    raise UsageError(f"the rule {name} cannot be {brief(value)}: use {valid}")
