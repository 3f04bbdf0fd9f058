"""Checks that a table's record is legal and consistent, and scores it."""

from trickwise.core.bridge.calls import shortest_auction
from trickwise.core.bridge.files import codes
from trickwise.core.bridge.files.codes import CARDS, NO_CARD, PASSED_OUT, contract_name, seat_name
from trickwise.core.bridge.files.record import Record
from trickwise.core.bridge.files.replay import Replay
from trickwise.core.bridge.files.values import Stated, read_tricks
from trickwise.core.errors import NotationError

_SIDES = {0: "NS ", 1: "EW ", None: ""}


class UnsoundError(NotationError):
    """A record cannot be right. `part` is the PBN tag at fault, so that its line can be named."""

    def __init__(self, part: str, cause: str) -> None:
        super().__init__(cause)
        self.part = part


def replay_and_score(
    replay: Replay, record: Record, stated: Stated, calls: bytes, cards: bytes, *, in_columns: bool
) -> None:
    """Fill in the record's auction, play, contract, declarer, tricks and score.

    With `in_columns`, each trick's cards are listed by seat, usually from the opening leader's.
    """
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
        if replay.is_bidding or stated.is_swapped:
            _skip_to_play(replay, record, contract, declarer)
        _play(replay, record, cards, (contract, declarer), in_columns)
    tricks = record.tricks = _tricks(replay, record, stated.result, contract)
    if tricks is not None and declarer is not None and record.vulnerable is not None:
        record.score = _score(contract, declarer, tricks, record.vulnerable)


def _score(contract: int, declarer: int, tricks: int, vulnerable: int) -> int:
    is_vulnerable = bool(vulnerable >> (declarer & 1) & 1)
    score = codes.CONTRACTS[contract].score(tricks, vulnerable=is_vulnerable)
    return -score if declarer & 1 else score


def use_score(replay: Replay, record: Record, side: int | None, points: float) -> bool:
    """Check a score that a file gives, or fill in from it what `replay_and_score` could not.

    Returns whether the record now holds that score.
    """
    # With no side named, programs differ about whose score it is.
    meant = {0: [points], 1: [-points], None: [points, -points]}[side]
    contract, declarer = record.contract, record.declarer
    if record.score is not None:
        if record.score not in meant:
            said = f"{_SIDES[side]}{points:g}"
            raise UnsoundError("Score", f"the score is given as '{said}', not NS {record.score}")
        return True
    if not points or points % 10:  # A placeholder for a missing score, or not in points.
        return False
    if contract is None:
        record.score = None if side is None else int(meant[0])
        return side is not None
    won, left = replay.won, 13 - len(record.play) // 4
    fitting = {
        (tricks, score)
        for tricks in (range(won, won + left + 1) if record.tricks is None else [record.tricks])
        for seat in (range(2) if declarer is None else [declarer])
        for vulnerable in ((0, 3) if record.vulnerable is None else [record.vulnerable])
        if (score := _score(contract, seat, tricks, vulnerable)) in meant
    }
    if not fitting:
        said = f"{_SIDES[side]}{points:g}"
        raise UnsoundError("Score", f"no result in {contract_name(contract)} scores '{said}'")
    all_tricks, scores = map(set, zip(*fitting, strict=True))
    record.tricks = all_tricks.pop() if len(all_tricks) == 1 else None
    record.score = scores.pop() if len(scores) == 1 else None
    return record.score is not None


def _bid(replay: Replay, calls: bytes) -> bytes:
    taken = replay.call(calls)
    made, rest = calls[:taken], calls[taken:]
    if rest.startswith(codes.ALL_PASS):
        made += bytes(replay.call(bytes(4)))
    if rest and replay.is_bidding:
        call = codes.CALLS[rest[0]]
        player = seat_name(replay.seat)
        raise UnsoundError("Auction", f"{player} may not make call {taken + 1}, {call}")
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
        cause = f"the contract is given as {said}, but the auction ends in {bid}"
        raise UnsoundError("Contract", cause)
    if declarer is not None and stated.is_swapped and stated.declarer == declarer ^ 2:
        return contract, stated.declarer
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


def _in_their_columns(record: Record, cards: bytes, leader: int) -> bytes:
    """Each row's cards under the seats that hold them. Empty if a seat has two in one row."""
    _, east, south, west = record.hands
    listed = bytearray(NO_CARD * (len(cards) + 3))
    for at, card in enumerate(cards):
        if card != NO_CARD[0]:
            seat = ((east | west) >> card & 1) + 2 * ((south | west) >> card & 1)
            place = (at & ~3) + (seat - leader) % 4
            if listed[place] != NO_CARD[0]:
                return b""
            listed[place] = card
    return bytes(listed)


def _play(
    replay: Replay, record: Record, cards: bytes, reached: tuple[int, int], in_columns: bool
) -> None:
    record.play, at = replay.play(cards, in_columns)
    known = cards.replace(NO_CARD, b"")
    if len(record.play) == len(known):
        return
    # Some programs begin each row with its leader, or with another seat.
    if in_columns and (moved := _in_their_columns(record, cards, (reached[1] + 1) % 4)):
        _skip_to_play(replay, record, *reached)
        cards = moved
        record.play, at = replay.play(cards, True)
        if len(record.play) == len(known):
            return
    if cards[at : at + 1].strip(NO_CARD):
        raise UnsoundError("Play", _misplay(record, cards[at], replay.seat))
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
