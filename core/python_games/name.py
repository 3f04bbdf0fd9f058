"""The name of a game in Python, which carries the game to other processes and into manifests."""

from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Self

from trickwise.core.errors import UsageError
from trickwise.core.game import LOADER, PYTHON_GAMES, Game, game_named
from trickwise.core.python_games.contract import CardGame
from trickwise.core.python_games.mistakes import blaming
from trickwise.core.python_games.outline import Layout, Outline, layout_of, under_rules
from trickwise.core.rules import Rules


@dataclass(frozen=True)
class Definition:
    """What a manifest keeps of its game."""

    origin: str
    digest: str
    outline: Outline
    layout: Layout


class GameName(str):
    """It equals its text, but not the name of another version of the game. Each exists once."""

    outline: Outline
    digest: str
    """Tells this version of the rules from any other."""
    origin: str
    """What to give as the game to load it again: a built-in name or a full path."""
    code: type[CardGame] | None
    """None until the game is loaded, which a stored folder never does by itself."""
    files: Any
    """What the loader sends to another process, so that the game can be loaded there."""
    _layouts: dict[Rules, Layout]

    def __new__(cls, outline: Outline, digest: str, origin: str) -> Self:
        if (outline, digest) not in _names:
            name = _names[outline, digest] = super().__new__(cls, outline.name)
            name.outline, name.digest, name.origin = outline, digest, origin
            name.code, name.files, name._layouts = None, None, {}
        known: Self = _names[outline, digest]
        return known

    @classmethod
    def stored(cls, definition: Definition, rules: dict[str, Any]) -> Self:
        name = cls(definition.outline, definition.digest, definition.origin)
        name._layouts.setdefault(name.game.rules.read(rules), definition.layout)
        return name

    def definition(self, rules: dict[str, Any]) -> Definition:
        layout = self.layout(self.game.rules.read(rules))
        return Definition(self.origin, self.digest, self.outline, layout)

    @cached_property
    def game(self) -> Game:
        from trickwise.core.python_games.game import game_of  # It needs this class.

        return game_of(self)

    def layout(self, rules: Rules) -> Layout:
        if rules not in self._layouts:
            instance = self.instance(rules)
            with blaming(self):
                self._layouts[rules] = layout_of(instance)
        return self._layouts[rules]

    def instance(self, rules: Rules) -> CardGame:
        if (code := self.loaded_code()) is CardGame:
            raise UsageError("this robot plays any game in Python, so name one with --game")
        with blaming(self):
            return under_rules(code, rules.as_dict())

    def loaded_code(self) -> type[CardGame]:
        if not self.code and self.origin:
            try:
                resolve_name(LOADER).load_game(self.origin)
            except UsageError as error:
                raise UsageError(f"this needs the rules of {self}, but {error}") from None
        if not self.code:
            where = self.origin or "its class"
            raise UsageError(f"this needs the rules of {self} as they were, but {where} differs")
        return self.code

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, GameName) else str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        if self.loaded_code() is CardGame:
            return _any_name, ()
        return resolve_name(LOADER).received_game, (
            self.outline,
            self.digest,
            self.origin,
            self.files,
        )

    def __deepcopy__(self, memo: object) -> Self:
        return self


_names: dict[tuple[Outline, str], Any] = {}


@dataclass(frozen=True, kw_only=True)
class HouseRules(Rules):
    """The base of each game's rules. It pickles with the game, whose class has no module."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _rules_of, (self._name, self.as_dict())  # type: ignore[attr-defined]


def _rules_of(name: GameName, values: dict[str, Any]) -> Rules:
    return name.game.rules(**values)


def _any_name() -> str:
    return game_named(PYTHON_GAMES).name
