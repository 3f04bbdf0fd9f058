"""All that can be said of a game without running it. A results folder keeps this."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import Field, dataclass, make_dataclass
from functools import cached_property
from typing import Any

from trickwise.core.errors import UsageError, brief
from trickwise.core.notation import squeeze
from trickwise.core.python_games.contract import CardGame
from trickwise.core.python_games.pack import Pack
from trickwise.core.rules import Rules, RuleValue, rule

NOTHING_TO_DECLARE = "Play"
MAX_CALLS, MAX_HANDS, MAX_SCORE = 64, 1000, 1_000_000
_LAYOUT_NAMES = ("seats", "partners", "passing", "left_out", "hand_limit", "forfeit")
_RESERVED = {*dir(CardGame), *dir(Rules)} - {*_LAYOUT_NAMES}


@dataclass(frozen=True)
class HouseRule:
    name: str
    default: RuleValue
    meaning: str
    limits: tuple[int, ...] = ()
    """A number's `range`, as its start, stop and step."""
    words: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z][a-z0-9_]{0,39}", self.name) or self.name in _RESERVED:
            raise UsageError(f"{brief(self.name)} cannot name a house rule")
        if not (self.limits or self.words or isinstance(self.default, bool)):
            raise UsageError(f"the rule {self.name} needs a range, or a tuple of its words")
        if strays := [word for word in self.words if not re.fullmatch("[a-z0-9_]+", word)]:
            raise UsageError(f"the rule {self.name}: write {strays[0]!r} in a-z, 0-9 and _")
        if self.limits and not self.allowed:
            raise UsageError(f"the rule {self.name} has an empty range")

    @property
    def allowed(self) -> range | tuple[str, ...]:
        return range(*self.limits) if self.limits else self.words


@dataclass(frozen=True)
class Outline:
    """What holds under any house rules."""

    name: str
    summary: str
    unit: str
    suits: str
    ranks: tuple[str, ...]
    extra: tuple[str, ...]
    copies: int
    bids: tuple[str, ...]
    declarations: tuple[str, ...]
    house_rules: tuple[HouseRule, ...]

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z][a-z0-9_]{0,29}", self.name):
            raise UsageError(f"its `name` is up to 30 of a-z, 0-9 and _, not {brief(self.name)}")
        if not re.fullmatch(r"\w[\w ]{0,29}", self.unit):
            raise UsageError(f"its `unit` is a word such as points, not {brief(self.unit)}")
        for call in self.calls:
            if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9 +-]{0,29}", call) or call != call.strip():
                raise UsageError(f"a call is up to 30 letters, digits and spaces, not {call!r}")
        if len(self.calls) > MAX_CALLS:
            raise UsageError(f"it may have {MAX_CALLS} bids and declarations in all")
        if len({*map(squeeze, self.calls)}) < len(self.calls):
            raise UsageError("two of its calls differ only in capitals or spaces")
        if self.declarations and NOTHING_TO_DECLARE in (*self.bids, *self.declarations):
            raise UsageError(f"the call {NOTHING_TO_DECLARE} is kept for declaring nothing")

    @property
    def calls(self) -> tuple[str, ...]:
        declining = (NOTHING_TO_DECLARE,) if self.declarations else ()
        calls = dict.fromkeys((*self.bids, *declining, *self.declarations))
        # Calls compare by their place here, so the numbers among them must rise.
        numbers = iter(sorted(filter(str.isdecimal, calls), key=int))
        return tuple(next(numbers) if call.isdecimal() else call for call in calls)

    @cached_property
    def pack(self) -> Pack:
        return Pack(self.suits, self.ranks, self.extra, self.copies)

    def rules_class(self, base: type[Rules]) -> type[Rules]:
        fields = [
            (each.name, Any, rule(each.default, each.allowed, meaning=each.meaning))  # type: ignore[type-var]
            for each in self.house_rules
        ]
        return make_dataclass(f"{self.name}Rules", fields, bases=(base,), frozen=True, kw_only=True)


@dataclass(frozen=True)
class Layout:
    """What may depend on the house rules. `CardGame` explains each."""

    seats: int = 4
    partners: bool = False
    passing: bool = False
    left_out: tuple[str, ...] = ()
    hand_limit: int = 1
    forfeit: int = 1

    def __post_init__(self) -> None:
        limits = {"seats": (2, 4), "hand_limit": (1, MAX_HANDS), "forfeit": (1, 2 * 10**9)}
        for name, (low, high) in limits.items():
            if type(value := getattr(self, name)) is not int or not low <= value <= high:
                raise UsageError(f"its `{name}` must be {low} to {high:,}, not {brief(value)}")

    @property
    def seatings(self) -> tuple[tuple[int, ...], ...]:
        """Sides swap seats. Where there are none, each robot sits alone in each seat in turn."""
        seats = range(self.seats)
        if self.partners or self.seats == 2:
            return tuple(tuple((seat + first) % 2 for seat in seats) for first in (0, 1))
        return tuple(
            tuple(alone if seat == place else 1 - alone for seat in seats)
            for alone in (0, 1)
            for place in seats
        )


def outline_of(game: type[CardGame]) -> Outline:
    if not inspect.isgeneratorfunction(game.play_hand):
        raise UsageError("it needs a method `play_hand` that yields the table's steps")
    if not isinstance(pack := game.pack, Pack):
        raise UsageError(f"its `pack` must be a Pack, not {brief(pack)}")
    bases = [base for base in game.__mro__[::-1] if base is not CardGame]
    attributes = {name: each for base in bases for name, each in vars(base).items()}
    return Outline(
        name=str(game.name),
        summary=inspect.cleandoc(vars(game).get("__doc__") or "").partition("\n")[0],
        unit=str(game.unit),
        suits="".join(pack.suits),
        ranks=pack.ranks,
        extra=pack.extra,
        copies=pack.copies,
        bids=_calls("bids", game.bids),
        declarations=_calls("declarations", game.declarations),
        house_rules=tuple(_house_rule(n, f) for n, f in attributes.items() if isinstance(f, Field)),
    )


def _calls(name: str, calls: object) -> tuple[str, ...]:
    if isinstance(calls, str | set | frozenset) or not isinstance(calls, Iterable):
        raise UsageError(f"its `{name}` must be a tuple, a list or a range, not {brief(calls)}")
    return tuple(str(call) for call, _ in zip(calls, range(MAX_CALLS + 1), strict=False))


def _house_rule(name: str, field: Field[Any]) -> HouseRule:
    allowed, meaning = field.metadata["allowed"], str(field.metadata["meaning"])
    default: Any = field.default
    if isinstance(allowed, range):
        return HouseRule(name, default, meaning, (allowed.start, allowed.stop, allowed.step))
    return HouseRule(name, default, meaning, words=tuple(map(str, allowed)))


def under_rules(game: type[CardGame], rules: Mapping[str, RuleValue]) -> CardGame:
    """An instance whose house rules have these values."""
    instance = game.__new__(game)
    vars(instance).update(rules)
    instance.__init__()  # type: ignore[misc]
    return instance


def layout_of(game: CardGame) -> Layout:
    return Layout(
        seats=game.seats,
        partners=bool(game.partners) and game.seats == 4,
        passing=bool(game.passing),
        left_out=tuple(map(str, game.pack.cards(game.left_out))),
        hand_limit=game.hand_limit,
        forfeit=game.forfeit,
    )
