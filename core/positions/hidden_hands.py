"""A deal in which some hands are left out, and making those up so that the actions are legal."""

import random
from dataclasses import replace
from typing import Any

from trickwise.core.deal import Deal
from trickwise.core.errors import NotationError, UsageError
from trickwise.core.game import Game
from trickwise.core.positions.position import Position
from trickwise.core.seats import SEATS, Seat
from trickwise.core.table import TableState

UNKNOWN = ("?", "-")
TRIES, BLIND_TRIES = 3000, 20


def read_deal(text: str, game: Game, pack: int) -> tuple[Deal[Any], frozenset[Seat]]:
    """A deal with `?` for each hand that is not known, and those seats, which get any cards."""
    if game.in_python:
        return game.deal(text), frozenset()
    first, colon, rest = text.rpartition(":")
    words = [word.strip() for word in rest.split("/")] if "/" in rest else rest.split()
    if len(words) != 4 or not any(word in UNKNOWN for word in words):
        return Deal(text), frozenset()
    dealer = Seat(first) if colon else Seat.NORTH
    listed = zip(_clockwise(dealer), words, strict=True)
    known = {seat: game.hand(word) for seat, word in listed if word not in UNKNOWN}
    return deal_around(known, dealer, game, pack), frozenset(SEATS) - known.keys()


def deal_around(known: dict[Seat, Any], dealer: Seat, game: Game, pack: int) -> Deal[Any]:
    """A deal in which some seats hold these hands."""
    rest, size = game.hand(())._with_mask(pack), pack.bit_count() // 4
    for seat, hand in known.items():
        if len(hand) != size:
            raise NotationError(f"the hand {str(hand)!r} has {len(hand)} cards, not {size}")
        if strays := hand - rest:
            problem = "a card not in the pack" if strays.mask & ~pack else "cards dealt twice"
            raise NotationError(f"{seat.name.title()} has {problem}: {' '.join(strays)}")
        rest -= hand
    cards = list(rest)
    random.Random(0).shuffle(cards)
    made_up = (game.hand(cards[at : at + size]) for at in range(0, len(cards), size))
    return Deal([known[seat] if seat in known else next(made_up) for seat in SEATS], dealer)


def write_deal(position: Position) -> str:
    deal = position.deal
    if position.game.in_python:
        return str(deal)
    gap = " / " if "/" in str(deal) else " "
    hands = ("?" if s in position.hidden else str(deal[s]) for s in _clockwise(deal.dealer))
    return f"{deal.dealer}:{gap.join(hands)}"


def _clockwise(first: Seat) -> tuple[Seat, ...]:
    return SEATS[first.code :] + SEATS[: first.code]


def fitted(position: Position) -> Position:
    """The position with its hidden cards moved about until every action is legal."""
    rng, hands = random.Random(0), [list(hand) for hand in position.deal]
    furthest, failure = -1, UsageError()
    blind: list[Position] = []
    for _ in range(TRIES if len(position.hidden) > 1 else 1):
        deal = Deal([position.game.hand(cards) for cards in hands], position.deal.dealer)
        trial = replace(position, deal=deal)
        steps = trial.steps()
        table = next(steps)
        try:
            for _ in steps:
                pass
        except UsageError as error:
            if len(table.moves) > furthest:
                furthest, failure = len(table.moves), error
            _mend(hands, table, trial, rng)
            continue
        # Where the lowest club must be led, even whose turn it is depends on the hidden cards.
        if table.to_act not in position.hidden or len(blind) == BLIND_TRIES:
            return trial
        blind.append(trial)
        _shuffle(hands, trial, rng)
    if blind:
        return blind[0]
    raise UsageError(f"{failure}. No way of dealing the hidden cards mends that") from None


def _mend(hands: list[list[Any]], table: TableState, trial: Position, rng: random.Random) -> None:
    """Swap two hidden cards so that the action which has just failed may be legal, or shuffle."""
    hidden = sorted(seat.code for seat in trial.hidden)
    used = {action for _, _, action in table.moves if isinstance(action, trial.game.card)}
    places = [(s, at) for s in hidden for at, card in enumerate(hands[s]) if card not in used]
    card, seat = trial.game.card._find(trial.actions[len(table.moves)]), table.view().seat.code
    own, others = [p for p in places if p[0] == seat], [p for p in places if p[0] != seat]
    if card and card in table.hands[seat]:  # It would be a revoke.
        barred = table.legal | card
        own = [(s, at) for s, at in own if hands[s][at] in table.legal]
        others = [(s, at) for s, at in others if hands[s][at] not in barred]
    else:
        others = [(s, at) for s, at in others if hands[s][at] == card]
    if own and others:
        (one, here), (other, there) = rng.choice(own), rng.choice(others)
        hands[one][here], hands[other][there] = hands[other][there], hands[one][here]
    else:
        _shuffle(hands, trial, rng)


def _shuffle(hands: list[list[Any]], trial: Position, rng: random.Random) -> None:
    hidden = sorted(seat.code for seat in trial.hidden)
    cards = [card for each in hidden for card in hands[each]]
    rng.shuffle(cards)
    for at, each in enumerate(hidden):
        hands[each] = cards[at :: len(hidden)]


def check_in_sight(position: Position, table: TableState) -> None:
    """Refuse a position in which the player to act would see cards that were made up."""
    faced = position.game.faced(table.view()) if table.to_act else {}
    if missing := sorted(seat for seat in position.hidden if faced.get(seat)):
        seats = " and ".join(seat.name.title() for seat in missing)
        raise UsageError(f"{table.to_act} is to act, and sees the cards of {seats}: give them")
