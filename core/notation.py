"""Bases of the small values. Each is a string, equal to the text that players write for it."""

from enum import StrEnum
from typing import Any, ClassVar, NoReturn, Self

from trickwise.core.errors import NotationError, brief


def squeeze(text: str) -> str:
    """`text` without the differences that never matter: case, spaces and emoji styling."""
    return "".join(text.split()).replace("\ufe0f", "").upper()


class _Ordered:
    """Orders by the game's ranking, where a plain string would order by the alphabet."""

    __slots__ = ()
    code: int

    def _code_of(self, other: object) -> int:
        kind: Any = type(self)
        return int(other.code if isinstance(other, kind) else kind(other).code)

    def __lt__(self, other: object) -> bool:
        return self.code < self._code_of(other)

    def __le__(self, other: object) -> bool:
        return self.code <= self._code_of(other)

    def __gt__(self, other: object) -> bool:
        return self.code > self._code_of(other)

    def __ge__(self, other: object) -> bool:
        return self.code >= self._code_of(other)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):  # Enum sets its own underscored names.
            raise AttributeError(f"a {type(self).__name__} cannot be changed")
        super().__setattr__(name, value)

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


class Letter(_Ordered, StrEnum):
    """An enumeration read from its letter or its name, in any case."""

    def __init__(self, _text: str) -> None:
        object.__setattr__(self, "code", len(type(self).__members__))

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    @classmethod
    def _other_spellings(cls) -> dict[str, str]:
        return {}

    @classmethod
    def _spellings(cls) -> dict[str, Self]:
        """Every accepted text, squeezed."""
        return (
            {member.name: member for member in cls}
            | {text: cls(value) for text, value in cls._other_spellings().items()}
            | {squeeze(member): member for member in cls}
        )

    @classmethod
    def _missing_(cls, value: object) -> Self:
        if isinstance(value, str) and (member := cls._spellings().get(squeeze(value))):
            return member
        raise NotationError(f"{brief(value)} is not a {cls.__name__}: use one of {' '.join(cls)}")


class Term(_Ordered, str):
    """One of a fixed list of values with parts, such as the cards. Each exists once."""

    __slots__ = ("code",)
    _example: ClassVar[str]
    _members: ClassVar[dict[int, Any]]
    _spellings: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, example: str) -> None:
        cls._example, cls._members, cls._spellings = example, {}, {}

    def __new__(cls, text: str) -> Self:
        member = cls._find(text)
        if member is None:
            raise NotationError(
                f"{brief(text)} is not a {cls.__name__}: write it like {cls._example}"
            )
        return member

    @classmethod
    def _find(cls, text: object) -> Self | None:
        if isinstance(text, cls):
            return text
        # The call 2S must not pass for the card 2S.
        if not isinstance(text, str) or isinstance(text, Term):
            return None
        return cls._spellings.get(squeeze(text))

    @classmethod
    def _define(cls, code: int, text: str, *spellings: str, **parts: object) -> Self:
        member = str.__new__(cls, text)
        for name, value in {"code": code, **parts}.items():
            object.__setattr__(member, name, value)
        cls._members[code] = member
        cls._spellings.update({squeeze(spelling): member for spelling in (text, *spellings)})
        return member

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (str(self),)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"


def short_spellings(letter: Letter) -> list[str]:
    """The ways to write `letter` as part of a card or call."""
    return [
        text for text, member in letter._spellings().items() if member is letter and len(text) < 3
    ]
