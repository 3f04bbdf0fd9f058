"""The protocol's messages: written in one form, and parsed in every form that programs use."""

import re

from trickwise.core.bridge.calls import Call, Vulnerability
from trickwise.core.cards import Card
from trickwise.core.errors import NotationError, UsageError, brief
from trickwise.core.hand import Hand
from trickwise.core.seats import SEATS, Seat
from trickwise.robots.runtime.faults import SeatFault

VERSION = 18
START, END = "Start of board", "End of session"

_SEAT = "(north|east|south|west)"
_VERBS = {"Pass": "passes", "X": "doubles", "XX": "redoubles"}
_SIDES = dict(zip(Vulnerability, ("Neither", "N/S", "E/W", "Both"), strict=True))
_REMARK = r"(?:[. !].*)?"  # A full stop, an alert or an explanation.


def plain(text: str) -> str:
    """`text` with its case, spacing and final full stop normalised, for comparison."""
    return " ".join(text.lower().split()).rstrip(". ")


def unexpected(text: str, awaited: str) -> SeatFault:
    return SeatFault("illegal", f"sent {brief(text)} instead of {awaited}")


def name(seat: Seat) -> str:
    return seat.name.title()


def read_seats(text: str) -> tuple[Seat, ...]:
    """Seats as a user gives them: `N`, `NS`, `N-S` or `north,south`."""
    words = re.findall(r"north|east|south|west|[^\s,/-]", text.lower())
    if not words or any(word[0] not in "nesw" for word in words):
        raise UsageError(f"{brief(text)} does not name seats: write N, North, NS or NESW")
    return tuple(seat for seat in SEATS if seat in map(Seat, words))


def team_name(text: str) -> str:
    """A robot's name, with the characters that the protocol cannot carry replaced."""
    return re.sub(r"[^ !#-~]", "_", text)[:100]


def write_connecting(team: str, seat: Seat) -> str:
    return f'Connecting "{team}" as {name(seat)} using protocol version {VERSION}'


def read_connecting(text: str) -> tuple[str, Seat | None]:
    """The team, and its seat unless any will do."""
    found = re.fullmatch(r'connecting\s+"([^"\0-\x1f\x7f]{0,100})"(.*)', text, re.IGNORECASE)
    wish = rf"as (?:{_SEAT}|anypl) using protocol version (\d{{1,9}})\b.*"
    if not found or not (rest := re.fullmatch(wish, plain(found[2]))):
        raise unexpected(text, repr(write_connecting("team", Seat.NORTH)))
    if int(rest[2]) != VERSION:
        raise SeatFault("illegal", f"speaks version {rest[2]} of the protocol, not {VERSION}")
    return found[1], Seat(rest[1]) if rest[1] else None


def write_seated(team: str, seat: Seat) -> str:
    return f'{name(seat)} ("{team}") seated'


def write_teams(team: str, seat: Seat, opponent: str) -> str:
    north_south, east_west = (opponent, team) if seat.code % 2 else (team, opponent)
    return f'Teams : N/S : "{north_south}" E/W : "{east_west}"'


def write_ready(seat: Seat) -> str:
    return f"{name(seat)} ready to start"


def write_request(seat: Seat, news: str) -> str:
    return f"{name(seat)} ready for {news}"


def write_board(number: int, dealer: Seat, vulnerability: Vulnerability) -> str:
    return f"Board number {number}. Dealer {name(dealer)}. {_SIDES[vulnerability]} vulnerable."


def read_board(text: str) -> tuple[int, Seat, Vulnerability]:
    sides = "(neither|none|n[/-]?s|e[/-]?w|both|all)"
    pattern = rf"board number (\d{{1,10}}) ?\.? dealer {_SEAT} ?\.? {sides} vulnerable{_REMARK}"
    if not (found := re.fullmatch(pattern, plain(text))):
        raise unexpected(text, "the board's number, dealer and vulnerability")
    return int(found[1]), Seat(found[2]), Vulnerability(found[3])


def write_hand(owner: str, hand: Hand) -> str:
    ranks = {suit: " ".join(card.rank for card in sorted(hand.suit(suit))[::-1]) for suit in "SHDC"}
    return f"{owner}'s cards : " + " ".join(f"{suit} {ranks[suit] or '-'}." for suit in ranks)


def read_hand(text: str, *owners: str) -> Hand:
    """The hand in a line that names one of `owners`. The suits may come in any order."""
    owner, _, holding = plain(text).replace("10", "t").partition("'s cards")
    if owner in map(str.lower, owners) and re.fullmatch(r"[-:. shdc2-9tjqka]*", holding):
        suits = re.findall("([shdc])([^shdc]*)", holding)
        cards = [suit + rank for suit, ranks in suits for rank in ranks if rank.isalnum()]
        if len(cards) == len(set(cards)) == 13:
            return Hand(cards)
    raise unexpected(text, f"{owners[0]}'s 13 cards")


def write_move(seat: Seat, move: Call | Card) -> str:
    if isinstance(move, Card):
        return f"{name(seat)} plays {move.rank}{move.suit}"
    return f"{name(seat)} {_VERBS.get(move) or f'bids {move}'}"


def read_call(text: str, seat: Seat) -> Call:
    pattern = rf"{name(seat).lower()} (?:(passes|doubles|redoubles)|bids ([1-7] ?(?:nt?|[shdc])))"
    if not (found := re.fullmatch(pattern + _REMARK, plain(text))):
        raise unexpected(text, f"{name(seat)}'s call")
    return Call(found[2] or next(call for call, verb in _VERBS.items() if verb == found[1]))


def read_card(text: str, seat: Seat, *other_names: str) -> Card:
    names = "|".join([name(seat), *other_names]).lower()
    found = re.fullmatch(rf"(?:{names}) plays (\w\w\w?){_REMARK}", plain(text))
    try:
        if found and (card := Card(found[1])).rank <= "A":
            return card
    except NotationError:
        pass
    raise unexpected(text, f"{name(seat)}'s card")
