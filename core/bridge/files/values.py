"""Deals, contracts, results and scores, in the spellings that files use."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from trickwise.core.bridge.calls import Contract, Vulnerability
from trickwise.core.bridge.files.codes import CONTRACTS, PACK, PASSED_OUT, hand_of, seat_name
from trickwise.core.bridge.files.record import UNKNOWN
from trickwise.core.bridge.files.replay import plain_hands
from trickwise.core.deal import Deal
from trickwise.core.errors import NotationError, brief
from trickwise.core.hand import Hand
from trickwise.core.notation import squeeze
from trickwise.core.seats import Seat

_PASSED = frozenset(("PASS", "P", "AP", "ALLPASS", "PASSED", "PASSOUT", "PASSEDOUT", "PASSES"))
_CONTRACT = re.compile(
    r"(?P<bid>[1-7](?:NT|[^X*]))(?P<before>[X*]{0,2}|[DR])(?:-|/|BY)?(?P<seat>[NESW])?"
    r"(?P<after>[X*]{0,2})(?P<result>=|[-+]\d\d?)?"
)
_SIDED = re.compile(r"(NS|EW)?:?([-+]?\d{1,5}(?:\.\d{1,9})?)(?:,?(?:NS|EW):?[-+]?[\d.]+)?")


class Stated(NamedTuple):
    """What a file says of a table, apart from its calls and cards."""

    contract: int | None = None
    declarer: int | None = None
    result: str = ""
    is_swapped: bool = False
    """Whether dummy played the hand by mistake, and is given as declarer."""


def read_deal(text: str) -> tuple[tuple[int, ...], int]:
    """The hands by seat, and the seat that PBN text names first."""
    seat, colon, rest = text.rpartition(":")
    first = seat_code(seat) if colon else 0
    if hands := plain_hands(rest):
        return hands[-first:] + hands[:-first], first
    return read_hands(re.sub(r"\s*[,/]\s*", " ", rest).split(), first), first


def read_hands(texts: Sequence[str], first: int) -> tuple[int, ...]:
    """Each seat's mask, from hands listed clockwise. One left out gets the remaining cards."""
    if len(texts) not in (3, 4):
        raise NotationError(f"a deal has four hands, not {len(texts)}")
    hands = [Hand(text) if text.strip(" -.?") else Hand() for text in [*texts, ""][:4]]
    if (unknown := hands.count(Hand())) > 1:
        raise NotationError(f"{unknown} of the hands are not given")
    rest = PACK & ~(hands[0] | hands[1] | hands[2] | hands[3]).mask
    if unknown and rest.bit_count() != 13:  # Blame a hand that is given.
        for at, hand in enumerate(hands):
            if hand and len(hand) != 13:
                raise NotationError(f"{seat_name((first + at) % 4)} has {len(hand)} cards, not 13")
        twice = [card for card in hand_of(PACK) if sum(card in hand for hand in hands) > 1]
        raise NotationError(f"dealt twice: {' '.join(twice)}")
    hands = [hand or hand_of(rest) for hand in hands]
    masks = tuple(hand.mask for hand in Deal(hands[-first:] + hands[:-first]))
    if sum(masks) != PACK:
        raise NotationError("bridge has no jokers")
    return masks


@lru_cache(256)
def seat_code(text: str) -> int:
    return Seat(text).code


@lru_cache(256)
def read_vulnerability(text: str) -> int | None:
    if text in ("", "?"):
        return None
    others = {"O": "None", "0": "None", "NIL": "None", "NOBODY": "None", "B": "All"}
    return Vulnerability((others | {"N": "NS", "E": "EW"}).get(squeeze(text), text)).code


@lru_cache(4096)
def read_stated(contract: str, declarer: str = "", result: str = "") -> Stated:
    """Read a contract, declarer and result. The first text may hold all three, as in `4SWx-2`."""
    if (text := squeeze(contract)) in _PASSED:
        return Stated(PASSED_OUT)
    seat = None if declarer in UNKNOWN else seat_code(declarer.removeprefix("^"))
    result, is_swapped = "" if result in UNKNOWN else result, declarer.startswith("^")
    if text in UNKNOWN:
        return Stated(None, seat, result, is_swapped)
    if not (found := _CONTRACT.fullmatch(text)):
        return Stated(Contract(contract).code, seat, result, is_swapped)
    doubled = {"D": "X", "R": "XX"}.get(found["before"], found["before"]) + found["after"]
    if found["seat"]:
        if seat not in (None, seat_code(found["seat"])):
            raise NotationError(f"the contract is {brief(contract)}, and declarer {declarer}")
        seat = seat_code(found["seat"])
    code = Contract(found["bid"] + doubled).code
    return Stated(code, seat, result or found["result"] or "", is_swapped)


@lru_cache(4096)
def read_tricks(result: str, contract: int, declarer: int | None) -> int | None:
    """Declarer's tricks, from `9`, `NS 9`, `=`, `+1` or `-2`."""
    text = squeeze(result).removeprefix("^").replace("\u2212", "-")
    needed = 6 + CONTRACTS[contract].level
    side, number = read_sided(text) or (None, -1)
    if text == "=":
        number = needed
    elif side is None and re.fullmatch(r"[-+]\d\d?", text):
        number += needed
    if number not in range(14):
        raise NotationError(f"{brief(result)} is not a result: give declarer's tricks, 0 to 13")
    if side is None:
        return int(number)
    return None if declarer is None else int(number if side == declarer & 1 else 13 - number)


@lru_cache(4096)
def read_sided(text: str) -> tuple[int | None, float] | None:
    """The side, if one is named, and its number: from `420`, `EW -50` or `NS 4 EW -4`."""
    if not (found := _SIDED.fullmatch(squeeze(text).replace("\u2212", "-"))):
        return None
    return {"NS": 0, "EW": 1}.get(found[1]), float(found[2])


def board_number(text: str | None) -> int | None:
    """The board's number in a label such as `12` or `Board 12`, or None."""
    found = re.fullmatch(r"\D*0*([1-9]\d{0,8}|1000000000)(?:\D.*)?", (text or "")[:100])
    return int(found[1]) if found else None


def usual_conditions(board: int) -> tuple[int, int]:
    """The dealer and vulnerability that Law 2 gives a board."""
    return (board - 1) % 4, (board - 1 + (board - 1) // 4) % 4
