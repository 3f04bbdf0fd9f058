"""What one seat has seen of a board, and a table that looks the same from there."""

from dataclasses import dataclass, field
from itertools import combinations

from trickwise.core.bridge.calls import Call, Vulnerability
from trickwise.core.bridge.game import GAME, BridgeRules
from trickwise.core.cards import Card, Rank, Suit
from trickwise.core.deal import Deal
from trickwise.core.errors import IllegalActionError, NotationError
from trickwise.core.hand import Hand
from trickwise.core.seats import SEATS, Seat
from trickwise.core.table import TableState

_PACK = Hand(suit + rank for suit in Suit for rank in Rank if rank <= Rank.ACE)
_RULEBOOK = GAME.rulebook(BridgeRules())


@dataclass
class SeenBoard:
    dealer: Seat
    vulnerability: Vulnerability
    hands: dict[Seat, Hand]
    """The seat's own hand and later dummy's, as dealt."""
    calls: list[Call] = field(default_factory=list)
    plays: list[tuple[Seat, Card]] = field(default_factory=list)

    def imagine(self, seed: str = "", board: int = 0) -> TableState:
        """Replay the moves on a deal with made-up hidden cards. This seat's view is the same.

        Raises `IllegalActionError` if no deal fits. `seed` and `board` seed the random streams.
        """
        table = TableState(_RULEBOOK, seed)
        try:
            table.start(Deal(self._hands(), self.dealer), self.vulnerability.code, board=board)
        except NotationError as error:
            raise IllegalActionError(str(error)) from None
        for move in (*self.calls, *(card for _, card in self.plays)):
            table.apply(move)
        return table

    def _hands(self) -> list[Hand]:
        hands = [self.hands.get(seat, Hand()) for seat in SEATS]
        voids: list[set[Suit]] = [set() for _ in SEATS]
        for at, (seat, card) in enumerate(self.plays):
            hands[seat] |= [card]
            if card.suit != (led := self.plays[at - at % 4][1].suit):
                voids[seat].add(led)
        hidden = _PACK - hands[0] - hands[1] - hands[2] - hands[3]
        left = {suit: hidden.length(suit) for suit in Suit}
        room = [13 - len(hand) for hand in hands]
        for card in hidden:
            left[card.suit] -= 1
            for seat in SEATS:
                if room[seat] > 0 and card.suit not in voids[seat]:
                    room[seat] -= 1
                    if _can_fill(room, voids, left):
                        hands[seat] |= [card]
                        break
                    room[seat] += 1
            else:
                raise IllegalActionError("no deal fits the cards played")
        return hands


def _can_fill(room: list[int], voids: list[set[Suit]], left: dict[Suit, int]) -> bool:
    """Hall's condition: no group of seats needs more cards than there are that it may hold."""
    short = [seat for seat in range(4) if room[seat] and voids[seat]]
    return all(
        sum(room[seat] for seat in group)
        <= sum(n for suit, n in left.items() if any(suit not in voids[seat] for seat in group))
        for size in range(len(short))
        for group in combinations(short, size + 1)
    )
