"""Between the core's codes and their values, with the few codes that only files need."""

from trickwise.core.bridge.calls import Call, Contract
from trickwise.core.cards import Card
from trickwise.core.hand import Hand
from trickwise.core.seats import SEATS

CALLS: dict[int, Call] = Call._members
CARDS: dict[int, Card] = Card._members
CONTRACTS: dict[int, Contract] = Contract._members

PACK = Hand(".".join(["AKQJT98765432"] * 4)).mask
PASSED_OUT = len(CONTRACTS)
"""The code of a passed-out board, which follows those of the contracts."""
ALL_PASS = b"\xfe"
"""In an auction: as many passes as end it."""
NO_CARD = b"\xff"
"""In a play: a card that is not known."""

CALL_CODES: dict[str, int] = {text: call.code for text, call in Call._spellings.items()}
"""Each call's code, by every spelling in upper case without spaces. `CARD_CODES` is alike."""
CALL_CODES |= {"AP": ALL_PASS[0], "ALLPASS": ALL_PASS[0]}
CARD_CODES: dict[str, int] = {
    text: card.code for text, card in Card._spellings.items() if PACK >> card.code & 1
}

hand_of = Hand()._with_mask


def seat_name(seat: int) -> str:
    return SEATS[seat].name.title()


def contract_name(contract: int) -> str:
    return "Pass" if contract == PASSED_OUT else str(CONTRACTS[contract])
