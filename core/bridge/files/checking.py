"""Holds what a file says of a table against the laws and against itself, and scores it."""

from trickwise.core.bridge.calls import shortest_auction
from trickwise.core.bridge.files import codes
from trickwise.core.bridge.files.codes import CARDS, NO_CARD, PASSED_OUT, contract_name, seat_name
from trickwise.core.bridge.files.record import Record
from trickwise.core.bridge.files.replay import Replay
from trickwise.core.bridge.files.values import Stated, read_tricks
from trickwise.core.errors import NotationError


class UnsoundError(NotationError):
    """A record cannot be right. `part` is the PBN tag at fault, so that its line can be named."""

    def __init__(self, part: str, cause: str) -> None:
        super().__init__(cause)
        self.part = part


def settle(
    replay: Replay, record: Record, stated: Stated, calls: bytes, cards: bytes, *, in_columns: bool
) -> None:
    """Fill in the record's auction, play, contract, declarer, tricks and score."""
    replay.start(record.hands, record.dealer)
    record.auction = _bid(replay, calls)
    has_play = bool(cards.strip(NO_CARD))
    if has_play and replay.is_bidding and stated.contract is None and replay.contract:
        record.auction += _bid(replay, codes.ALL_PASS)  # The lead shows that the rest passed.
    contract, declarer = record.contract, record.declarer = _contract(replay, stated)
    if contract is None or contract == PASSED_OUT:
        if has_play:
            raise UnsoundError("Play", "cards are played, but there is no contract")
        record.score = None if contract is None else 0
        return
    if has_play:
        if declarer is None:
            lead = next(card for card in cards if card != NO_CARD[0])
            leader = next(seat for seat in range(4) if record.hands[seat] >> lead & 1)
            declarer = record.declarer = (leader - 1) % 4
        if replay.is_bidding:
            _skip_to_play(replay, record, contract, declarer)
        _play(replay, record, cards, (contract, declarer), in_columns)
    tricks = record.tricks = _tricks(replay, record, stated.result, contract)
    if tricks is not None and declarer is not None and record.vulnerable is not None:
        vulnerable = bool(record.vulnerable >> (declarer & 1) & 1)
        score = codes.CONTRACTS[contract].score(tricks, vulnerable=vulnerable)
        record.score = -score if declarer & 1 else score


def _bid(replay: Replay, calls: bytes) -> bytes:
    taken = replay.call(calls)
    made, rest = calls[:taken], calls[taken:]
    if rest.startswith(codes.ALL_PASS):
        made += bytes(replay.call(bytes(4)))
    if rest and replay.is_bidding:
        call = codes.CALLS[rest[0]]
        raise UnsoundError(
            "Auction", f"{seat_name(replay.seat)} may not make call {taken + 1}, {call}"
        )
    if rest := rest.lstrip(b"\0" + codes.ALL_PASS):  # A pass too many does no harm.
        raise UnsoundError("Auction", f"{codes.CALLS[rest[0]]} comes after the auction's end")
    return made


def _contract(replay: Replay, stated: Stated) -> tuple[int | None, int | None]:
    reached = replay.contract
    if replay.is_bidding:
        if stated.contract is None:
            return None, None
        if reached and (stated.contract == PASSED_OUT or stated.contract < reached[0]):
            said, bid = contract_name(stated.contract), contract_name(reached[0])
            raise UnsoundError("Contract", f"the contract is given as {said}, but {bid} was bid")
        if not reached or reached[0] // 3 != stated.contract // 3:
            return stated.contract, stated.declarer
        reached = stated.contract, reached[1]
    contract, declarer = reached or (PASSED_OUT, None)
    if stated.contract not in (None, contract):
        said, bid = contract_name(stated.contract or 0), contract_name(contract)
        raise UnsoundError(
            "Contract", f"the contract is given as {said}, but the auction ends in {bid}"
        )
    if declarer is not None and stated.declarer is not None and stated.declarer != declarer:
        raise UnsoundError(
            "Declarer",
            f"declarer is given as {seat_name(stated.declarer)}, but {seat_name(declarer)} "
            f"was the first of the declaring side to name the strain of {contract_name(contract)}",
        )
    return contract, declarer


def _skip_to_play(replay: Replay, record: Record, contract: int, declarer: int) -> None:
    replay.start(record.hands, record.dealer)
    replay.call(shortest_auction(record.dealer, contract, declarer))


def _play(
    replay: Replay, record: Record, cards: bytes, reached: tuple[int, int], in_columns: bool
) -> None:
    record.play, at = replay.play(cards, in_columns)
    known = cards.replace(NO_CARD, b"")
    if len(record.play) == len(known):
        return
    fault = _misplay(record, cards[at], replay.seat) if cards[at : at + 1].strip(NO_CARD) else None
    if in_columns:  # Some programs list each trick from its own leader.
        _skip_to_play(replay, record, *reached)
        in_order, _ = replay.play(cards, False)
        if len(in_order) == len(known):
            record.play = in_order
            return
        _skip_to_play(replay, record, *reached)
        replay.play(record.play, False)
    if fault:
        raise UnsoundError("Play", fault)
    # Nothing can be replayed past a card that is not known.
    for at, card in enumerate(cards):
        seat = (reached[1] + 1 + at) % 4
        is_held = record.hands[seat] >> card & 1 or not in_columns
        if card != NO_CARD[0] and (cards.index(card) < at or not is_held):
            cause = f"{seat_name(seat)} does not hold {CARDS[card]}"
            raise UnsoundError("Play", f"trick {at // 4 + 1}: {cause}")
    later = " ".join(CARDS[card] for card in known if card not in record.play)
    record.comments.append(f"Played after a card that is not known: {later}")


def _misplay(record: Record, code: int, seat: int) -> str:
    played, card, player = len(record.play), CARDS[code], seat_name(seat)
    if played == 52:
        return f"{card} comes after the last trick"
    if code in record.play:
        cause = f"{card} is played a second time"
    elif not record.hands[seat] >> code & 1:
        cause = f"{player} is to play, and does not hold {card}"
    else:
        led = CARDS[record.play[played & ~3]].suit.name.lower()
        cause = f"{player} revokes, playing {card} while holding {led}"
    return f"trick {played // 4 + 1}: {cause}"


def _tricks(replay: Replay, record: Record, result: str, contract: int) -> int | None:
    won, left = replay.won, 13 - len(record.play) // 4
    try:
        tricks = read_tricks(result, contract, record.declarer) if result else None
    except NotationError as error:
        raise UnsoundError("Result", str(error)) from None
    if tricks is None:
        return None if left else won
    # PBN's caret marks a result that a director has changed.
    if not won <= tricks <= won + left and not result.startswith("^"):
        raise UnsoundError(
            "Result",
            f"the result is given as {tricks} tricks, "
            f"but declarer has {won} after trick {13 - left}",
        )
    return tricks
