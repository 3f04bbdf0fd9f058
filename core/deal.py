"""Four hands and a dealer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Generic, NamedTuple, TypeVar, overload

from trickwise.core.errors import NotationError, brief
from trickwise.core.files import read_text
from trickwise.core.hand import Hand
from trickwise.core.seats import SEATS, Seat
from trickwise.core.sets import CardSet

H = TypeVar("H", bound="CardSet[Any]")


@dataclass(frozen=True, init=False, repr=False)
class Deal(Generic[H]):
    """A whole pack in four equal hands.

    Give PBN text (`"E:AKQ.… … … …"`, clockwise from the named seat), or the hands of North, East,
    South and West. Unless given, the dealer is the first seat named. Hands whose text has spaces,
    as German hands do, take a slash between them.
    """

    hands: tuple[H, H, H, H]
    dealer: Seat

    @overload
    def __init__(self: "Deal[Hand]", hands: Iterable[str], dealer: str | None = None) -> None: ...
    @overload
    def __init__(self, hands: Iterable[H], dealer: str | None = None) -> None: ...
    def __init__(self, hands: Iterable[Any], dealer: str | None = None) -> None:
        first = Seat.NORTH
        if isinstance(hands, str):
            seat, colon, rest = hands.rpartition(":")
            first = Seat(seat) if colon else first
            hands = rest.split("/") if "/" in rest else rest.split()
        elif isinstance(hands, Deal):
            dealer = hands.dealer if dealer is None else dealer
        elif not isinstance(hands, Iterable):
            raise NotationError(f"{brief(hands)} is not a deal: give PBN text or four hands")
        given = _read_hands(list(hands))
        if len(given) != 4:
            raise NotationError(f"a deal has four hands, not {len(given)}")
        by_seat = tuple(given[(seat.code - first.code) % 4] for seat in SEATS)
        _check_whole_pack(by_seat)
        object.__setattr__(self, "hands", by_seat)
        object.__setattr__(self, "dealer", first if dealer is None else Seat(dealer))

    @classmethod
    def _unchecked(cls, hands: tuple[H, H, H, H], dealer: Seat) -> "Deal[H]":
        """Skip the checks for a deal that the dealer made, since a filter may look at millions."""
        deal = object.__new__(cls)
        vars(deal).update(hands=hands, dealer=dealer)
        return deal

    def __getitem__(self, seat: str) -> H:
        return self.hands[Seat(seat).code]

    def __iter__(self) -> Iterator[H]:
        return iter(self.hands)

    def __reduce__(self) -> tuple[type["Deal[H]"], tuple[tuple[H, ...], Seat]]:
        return type(self), (self.hands, self.dealer)

    def __str__(self) -> str:
        start = self.dealer.code
        gap = " " if isinstance(self.hands[0], Hand) else " / "
        return f"{self.dealer}:{gap.join(map(str, self.hands[start:] + self.hands[:start]))}"

    def _repr_html_(self) -> str:
        return str(resolve_name("trickwise.analysis.report.notebook:of_deal")(self))

    def __repr__(self) -> str:
        return f"Deal({str(self)!r})"


class GivenDeal(NamedTuple):
    place: str
    """Where the user gave it, for a message."""
    deal: object
    """A `Deal`, or what should make one."""
    conditions: int | None = None
    solved: bytes | None = None
    """Its double-dummy table, if the file gave one."""


def listed_deals(path: Path) -> Iterator[GivenDeal]:
    """The lines of a file that has one deal on each. A line that begins with # is a comment."""
    for number, line in enumerate(read_text(path, "the list of deals", 100).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield GivenDeal(f"{path}, line {number}", line.strip())


def _read_hands(hands: list[Any]) -> list[CardSet[Any]]:
    if all(isinstance(hand, CardSet) for hand in hands):
        return hands
    hands = [list(hand) if isinstance(hand, Iterator) else hand for hand in hands]
    # Packs share some cards' text, such as HA, so another pack is known by suits of its own.
    letters = {
        part[:1].upper() for hand in hands if isinstance(hand, Iterable) for part in map(str, hand)
    }
    others: list[Any] = [kind for kind in CardSet.__subclasses__() if kind is not Hand]
    kind = next((each for each in others if letters >= getattr(each, "_own_suits", {None})), Hand)
    return [hand if isinstance(hand, CardSet) else kind(hand) for hand in hands]


def _check_whole_pack(hands: tuple[CardSet[Any], ...]) -> None:
    packs = getattr(hands[0], "_packs", None)
    if not packs or any(type(hand) is not type(hands[0]) for hand in hands):
        raise NotationError("the hands of a deal come from one pack")
    size = packs[0].bit_count() // 4
    dealt = hands[0] - hands[0]
    for seat, hand in zip(SEATS, hands, strict=True):
        if len(hand) != size:
            raise NotationError(f"{seat.name.title()} has {len(hand)} cards, not {size}")
        if twice := dealt & hand:
            raise NotationError(f"dealt twice: {' '.join(twice)}")
        dealt |= hand
    if dealt.mask not in packs:
        raise NotationError("both jokers or neither: they replace the twos of clubs and diamonds")
