"""Reading a set of cards, in the ways that players write one."""

import re
from collections.abc import Iterable
from typing import Any

from trickwise.core.errors import NotationError, brief
from trickwise.core.notation import Letter, Term, squeeze

MAX_TEXT = 1000


def read_cards(kind: type[Term], cards: object) -> int:
    """The bit set of `cards`: a text, or cards one by one."""
    if isinstance(cards, Letter):  # As text, a suit would quietly read as a void in it.
        raise NotationError(f"{cards!r} is not a set of cards: for a suit's, use hand.suit(suit)")
    if isinstance(cards, Term):
        cards = [cards]
    if isinstance(cards, str):
        members = _from_text(kind, cards)
    elif isinstance(cards, Iterable):
        members = (kind(card) for card in cards)
    else:
        raise NotationError(f"{brief(cards)} is not a hand: give a text or a list of cards")
    bits = 0
    for card in members:
        if bits >> card.code & 1:
            raise NotationError(f"{card} appears twice in {brief(cards)}")
        bits |= 1 << card.code
    return bits


def _from_text(kind: type[Term], text: str) -> Iterable[Term]:
    if len(text) > MAX_TEXT:
        raise NotationError(f"a hand's text has at most {MAX_TEXT} characters")
    words = text.replace(",", " ").split()
    listed = [card for word in words if (card := kind._find(word))]
    if len(listed) == len(words):
        return listed

    any_card: Any = kind._members[0]
    suits: Any = type(any_card.suit)
    signs = "".join(sign for sign in suits._spellings() if len(sign) == 1)
    before, *rest = re.split(f"([{signs}])", squeeze(text))
    if rest and not before:
        holdings = list(zip(rest[::2], rest[1::2], strict=True))
    else:
        groups = text.split(".") if "." in text else words
        if rest or len(groups) != 4:
            raise NotationError(
                f"{brief(text)} is not a hand: list its cards ({kind._example}), or give four "
                f"suits in the order {' '.join(reversed(suits))}, with dots between"
            )
        holdings = list(zip(reversed(suits), map(squeeze, groups), strict=True))
    try:
        return [
            kind(suit + rank)
            for suit, ranks in holdings
            for rank in _with_spots(re.findall(r"10|[^-\u2013\u2014:.,;]", ranks), any_card.rank)
        ]
    except NotationError as error:
        raise NotationError(f"in the hand {brief(text)}: {error}") from None


def _with_spots(ranks: list[str], any_rank: Letter) -> list[str]:
    """Each x becomes the lowest spot card that is not named."""
    spots = (rank for rank in type(any_rank) if rank.isdigit() and rank not in ranks)
    return [next(spots, rank) if rank == "X" else rank for rank in ranks]
