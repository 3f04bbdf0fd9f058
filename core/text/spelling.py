"""Seats and cards as players write them, for the pages. Everywhere else they are their codes."""

from trickwise.core.cards import Card, Rank
from trickwise.core.seats import Seat

SIGNS = {"S": "♠", "H": "♥", "D": "♦", "C": "♣"}


def spelled(term: object) -> str:
    if isinstance(term, Seat):
        return term.name.title()
    if not isinstance(term, Card):
        return str(term)
    if term.rank > Rank.ACE:
        return f"the {term.rank.name.lower().replace('_', ' ')}"
    return SIGNS[term[0]] + term[1].replace("T", "10")
