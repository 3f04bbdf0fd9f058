"""A game's cards, and how they rank."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from trickwise.core.cards import Card
from trickwise.core.errors import UsageError, brief
from trickwise.core.hand import Hand
from trickwise.core.notation import Term
from trickwise.core.python_games.own_cards import OwnCards
from trickwise.core.schafkopf.cards import GermanCard
from trickwise.core.schafkopf.hand import GermanHand
from trickwise.core.sets import ActionSet, CardSet

MAX_CARDS = 64
TWIN = "'"
"""Ends the name of a card's second copy."""
NO_SUIT = ""
TRUMP_STRENGTH = 64
"""What the lowest trump's strength is at least."""


class Ranking(NamedTuple):
    """By card's code: the suit that it follows, as a mask, and its strength within that."""

    trumps: int
    suits: list[int]
    strengths: list[int]
    trump_suit: int
    """The index of the suit whose cards are all trumps, or -1."""


class Pack:
    """A card for each of the letters `suits` with each of `ranks`, which go from low to high.

    `extra` names cards of no suit, such as jokers, also from low to high. With 2 `copies`, the
    second of each card has a `'` after its name, and of two equal cards the first played wins.
    """

    def __init__(
        self, suits: str, ranks: Sequence[str], extra: Sequence[str] = (), copies: int = 1
    ) -> None:
        self.suits, self.ranks = tuple(map(str, suits)), _words(ranks)
        self.extra, self.copies = tuple(extra.split() if isinstance(extra, str) else extra), copies
        if not self.suits or not all(re.fullmatch("[A-Z]", suit) for suit in self.suits):
            raise UsageError(f"a pack's suits are capital letters, as in CDHS, not {brief(suits)}")
        if copies not in (1, 2):
            raise UsageError(f"a pack has 1 or 2 copies of each card, not {brief(copies)}")
        if isinstance(ranks, str) and "10" in ranks and " " not in ranks:
            raise UsageError(f"the ranks {ranks} have a 1 and a 0: write T, or add spaces")
        faces = [(suit + rank, suit, rank) for suit in self.suits for rank in self.ranks]
        faces += [(name, NO_SUIT, name) for name in self.extra]
        names = [name for name, _, _ in faces]
        if strays := [n for n in names if not re.fullmatch("[A-Z][A-Z0-9]{1,3}", str(n))]:
            raise UsageError(f"a card is named by 2 to 4 capitals or digits, not {strays[0]!r}")
        if len({*names}) < len(names) or not 2 <= len(names) * copies <= MAX_CARDS:
            raise UsageError(f"a pack has 2 to {MAX_CARDS} cards, each with a name of its own")
        self.pattern = pattern_of(names)
        cards = [(name + TWIN * copy, *parts) for name, *parts in faces for copy in range(copies)]
        self._nothing = _empty_set(self.pattern if copies == 1 else "plain", tuple(cards))
        self._faces = {self.cards([name])[0]: (suit, rank) for name, suit, rank in cards}
        self._all = self.cards(self._faces)

    def cards(self, cards: str | Iterable[str] = ()) -> Any:
        """A set of cards, from a text such as "SQ HA" or from a list."""
        return self._nothing | cards

    def suit(self, suit: str) -> Any:
        """The cards of one suit, given by its letter."""
        if suit not in self.suits:
            raise UsageError(f"{brief(suit)} is not a suit: use one of {' '.join(self.suits)}")
        return self.cards([card for card, face in self._faces.items() if face[0] == suit])

    def rank(self, rank: str) -> Any:
        if rank not in self.ranks:
            raise UsageError(f"{brief(rank)} is not a rank: use one of {' '.join(self.ranks)}")
        return self.cards([card for card, face in self._faces.items() if face[1] == rank])

    def __iter__(self) -> Iterator[Any]:
        return iter([*self._all])

    def __len__(self) -> int:
        return len(self._all)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pack, ("".join(self.suits), self.ranks, self.extra, self.copies)

    def __repr__(self) -> str:
        return f"<Pack of {len(self)} cards>"

    def _ranking(self, trumps: str | Sequence[str] | None, ranks: Sequence[str] | None) -> Ranking:
        order = self.ranks if ranks is None else _words(ranks)
        if sorted(order) != sorted(self.ranks):
            raise UsageError(f"the ranks must be {' '.join(self.ranks)}, in some order")
        strength = {rank: at for each in (order, self.extra) for at, rank in enumerate(each)}
        high_first = self._trump_faces(trumps, order)
        groups: dict[str | None, int] = {}
        strengths, suits = [0] * MAX_CARDS, [0] * MAX_CARDS
        group_of = {c: None if face in high_first else face[0] for c, face in self._faces.items()}
        for card, face in self._faces.items():
            groups[group_of[card]] = groups.get(group_of[card], 0) | 1 << card.code
            strengths[card.code] = strength[face[1]]
            if face in high_first:
                strengths[card.code] = TRUMP_STRENGTH + high_first[::-1].index(face)
        for card, group in group_of.items():
            suits[card.code] = groups[group]
        whole = [at for at, suit in enumerate(self.suits) if suit not in groups]
        return Ranking(groups.get(None, 0), suits, strengths, whole[0] if whole else -1)

    def _is_card(self, text: str) -> bool:
        return bool(type(self._all[0])._find(text))

    def _trump_faces(
        self, trumps: str | Sequence[str] | None, order: Sequence[str]
    ) -> list[tuple[str, str]]:
        if trumps in self.suits:
            return [(str(trumps), rank) for rank in reversed(order)]
        if isinstance(trumps, ActionSet | set | frozenset):
            raise UsageError("a set has no order: give trumps as a suit, or as a list, high to low")
        if isinstance(trumps, str) and trumps.isalpha() and not self._is_card(trumps):
            raise UsageError(f"{brief(trumps)} is not a suit: use one of {' '.join(self.suits)}")
        names = trumps.split() if isinstance(trumps, str) else trumps or ()
        cards = [self.cards([name])[0] for name in names]
        if strays := [card for card in cards if card not in self._faces]:
            raise UsageError(f"{strays[0]} is not in this pack")
        return [*dict.fromkeys(self._faces[card] for card in cards)]


def _words(ranks: Sequence[object]) -> tuple[str, ...]:
    """The ranks in "9TJQKA", in "9 10 J" or in a list."""
    return tuple(map(str, ranks.split() if isinstance(ranks, str) and " " in ranks else ranks))


def pattern_of(names: Sequence[str]) -> str:
    """How the cards are drawn."""
    for pattern, kind in (("french", Card), ("german", GermanCard)):
        if {*names} <= {*kind._members.values()}:
            return pattern
    return "plain"


@cache
def _empty_set(pattern: str, cards: tuple[tuple[str, str, str], ...]) -> CardSet[Any]:
    """French and German cards are the ones that robots know from the other games."""
    if pattern != "plain":
        return Hand() if pattern == "french" else GermanHand()

    class Card(OwnTerm, example=cards[0][0]):
        __slots__ = ("rank", "suit")
        _restoring = _restored_set, cards

    for code, (name, suit, rank) in enumerate(cards):
        Card._define(code, name, suit=suit, rank=rank)
    return OwnCards(Card)


def _restored_set(cards: tuple[tuple[str, str, str], ...], mask: int) -> CardSet[Any]:
    return _empty_set("plain", cards)._with_mask(mask)


class OwnTerm(Term, example=""):
    """A card or a call of one game. Its class has no importable name, so it pickles as text."""

    __slots__ = ()

    def __reduce__(self) -> Any:
        return str, (str(self),)


FRENCH = Pack("CDHS", "23456789TJQKA")
GERMAN = Pack("SHGE", "789TUOKA")
