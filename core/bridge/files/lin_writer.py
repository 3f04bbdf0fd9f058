"""Records as LIN, one table a line."""

from trickwise.core.bridge.files.codes import CALLS, CARDS, PASSED_OUT, hand_of
from trickwise.core.bridge.files.lin_heading import SOUTH
from trickwise.core.bridge.files.record import (
    ALERT,
    Record,
    is_finished,
    is_judgement,
    written_name,
)
from trickwise.core.bridge.files.values import board_number

_LETTERS = {"Pass": "p", "X": "d", "XX": "r"}
_SEATS = [(SOUTH + at) % 4 for at in range(4)]


def loses_contract(record: Record) -> bool:
    """Whether LIN would lose the result, which it can give only through a finished auction."""
    has_result = record.contract not in (None, PASSED_OUT) or bool(record.score)
    return has_result and not is_finished(record.auction)


def loses_play(record: Record) -> bool:
    """Whether a director changed the declarer or the result, so that the play would not fit."""
    is_ruled = any(record.tags.get(tag, "").startswith("^") for tag in ("Declarer", "Result"))
    return is_ruled and bool(record.play or record.tags.get("Declarer"))


def write_lin(record: Record) -> str:
    board = board_number(record.tags.get("Board")) or 1
    room = "c" if record.tags.get("Room", "").lower() == "closed" else "o"
    names = [_plain(written_name(record.names[seat])).replace(",", " ") for seat in _SEATS]
    hands = ",".join(_hand(record.hands[seat]) for seat in _SEATS)
    commands = [("qx", f"{room}{board}"), ("pn", ",".join(names)), ("st", "")]
    commands += [("md", f"{_SEATS.index(record.dealer) + 1}{hands}"), ("rh", "")]
    commands.append(("ah", f"Board {board}"))
    commands.append(("sv", "?" if record.vulnerable is None else "oneb"[record.vulnerable]))
    for move, code in enumerate(bytes(4) if record.contract == PASSED_OUT else record.auction, 1):
        call, note = CALLS[code], record.notes.get(move, "")
        alert = "!" if note.startswith(ALERT) else ""
        commands.append(("mb", _LETTERS.get(call, call[:2]) + alert))
        if (explanation := note.removeprefix(ALERT).strip()) and not is_judgement(note):
            commands.append(("an", _plain(explanation)))
    commands.append(("pg", ""))
    if not loses_contract(record):
        cards = b"" if loses_play(record) else record.play
        for played, code in enumerate(cards, 1):
            commands.append(("pc", CARDS[code]))
            if played % 4 == 0:
                commands.append(("pg", ""))
        if record.tricks is not None:  # Even after a whole play, which some readers miscount.
            commands.append(("mc", str(record.tricks)))
    return "".join(f"{command}|{value}|" for command, value in commands) + "\n"


def _hand(mask: int) -> str:
    holdings = str(hand_of(mask)).split(".")
    return "".join(suit + ranks for suit, ranks in zip("SHDC", holdings, strict=True))


def _plain(text: str) -> str:
    """The text without bars or line ends, which LIN has no way to escape."""
    return text.replace("|", "/").replace("\n", " ")
