"""The record of one PBN game."""

import re
from urllib.parse import unquote

from trickwise.core.bridge.files import values
from trickwise.core.bridge.files.checking import UnsoundError, replay_and_score, use_score
from trickwise.core.bridge.files.codes import NO_CARD, PASSED_OUT, seat_name
from trickwise.core.bridge.files.pbn_sections import Section, attach_notes, read_section
from trickwise.core.bridge.files.pbn_syntax import NAME_TAGS, OPENING_TAGS, PbnGame
from trickwise.core.bridge.files.record import UNKNOWN, Loss, Problem, Record, read_name
from trickwise.core.bridge.files.replay import Replay
from trickwise.core.bridge.files.values import Stated, read_deal, read_sided, seat_code
from trickwise.core.errors import NotationError, brief

FAULT_TAG = "TrickwiseFault"

_FAULT = re.compile(r"([NESW]) (exception|illegal|timeout|crash): ?(.*)")
_OTHER_SCORING = re.compile(r"(?i)rubber|chicago|oldmp").search
_LEADING_DASHES = re.compile(r"[-\s]*").match
_OPENING = frozenset(OPENING_TAGS)
_HELD = frozenset(("Deal", "Vulnerable", "Dealer", "Auction", "Play", "Contract", *NAME_TAGS))
"""The tags that a record's own fields always hold."""


def dealt_record(game: PbnGame) -> Record:
    """A game's cards, dealer and vulnerability."""
    tags, part = game.tags, "Deal"
    try:
        if (deal := tags.get(part, "")) in UNKNOWN:
            raise NotationError("there is no deal")
        hands, dealer = read_deal(deal)
        part = "Vulnerable"
        vulnerable = values.read_vulnerability(tags.get(part, ""))
        part = "Dealer"
        if tags.get(part, "") not in UNKNOWN:
            dealer = seat_code(tags[part])
        elif tags.get("Auction", "") not in UNKNOWN:
            dashes = _LEADING_DASHES(" ".join(game.sections.get("Auction", ())))
            dealer = (seat_code(tags["Auction"]) + (dashes[0].count("-") if dashes else 0)) % 4
    except NotationError as error:
        raise UnsoundError(part, str(error)) from None
    return Record(hands, dealer, vulnerable, line=game.line)


def full_record(replay: Replay, game: PbnGame) -> Record:
    record, given = dealt_record(game), game.tags.get
    part = "Auction"
    try:
        auction = read_section(game, part)
        part = "Dealer"
        if auction.codes and given("Auction", "") not in UNKNOWN:
            caller = (seat_code(game.tags["Auction"]) + auction.skipped) % 4
            if caller != record.dealer:
                dealer = seat_name(record.dealer)
                raise NotationError(f"{dealer} deals, but {seat_name(caller)} calls first")
        part = "Play"
        play = read_section(game, part)
        part = "Contract"
        stated = values.read_stated(given(part, ""), given("Declarer", ""), given("Result", ""))
    except NotationError as error:
        raise UnsoundError(part, str(error)) from None
    record.names = tuple([read_name(given(tag, "")) for tag in NAME_TAGS])
    record.comments = game.comments
    replay_and_score(replay, record, stated, auction.codes, play.codes, in_columns=True)
    if auction.marks or play.marks or game.notes:
        attach_notes(record, game, auction, play)
    tags = {
        name: value
        for name, value in game.tags.items()
        if name not in _HELD and (value not in UNKNOWN or name not in _OPENING)
    }
    if play.ending != "*" and len(record.play) < 52 and record.tricks is not None:
        _allow_for_unfinished_play(replay, record, game, play, tags)
    if record.contract == PASSED_OUT and (tricks := tags.get("Result", "")).strip("0^-=?"):
        cause = f"the board is passed out, so its result of {brief(tricks)} is not used"
        game.problems.append(Problem(game.lines.get("Result", game.line), cause, Loss.PART))
        del tags["Result"]
    _take_outcome(replay, record, stated, tags, auction.is_irregular or play.is_irregular)
    for name, rows in game.sections.items():
        if name in tags:
            tags[name] = "\n".join([tags[name], *rows])
    record.tags = tags
    return record


def _allow_for_unfinished_play(
    replay: Replay, record: Record, game: PbnGame, play: Section, tags: dict[str, str]
) -> None:
    """Until the play has ended, PBN's Result is the tricks won so far."""
    is_so_far, line = record.tricks == replay.won, game.lines.get("Result", game.line)
    if play.ending == "+":
        if not is_so_far or tags.get("Score", "") not in UNKNOWN:
            cause = "the play is marked as unfinished, so its result and score are not used"
            game.problems.append(Problem(line, cause, Loss.PART))
    elif is_so_far and play.codes.strip(NO_CARD) and "Score" not in tags:
        # Many programs leave out the * after a concession, which comes late in a hand.
        is_final = len(record.play) >= 26
        taken = "declarer gives up the rest" if is_final else "there is no final result"
        cause = "the play stops without * or +, and Result is the tricks so far"
        game.problems.append(Problem(line, f"{cause}: taken that {taken}", Loss.NOTHING))
        if is_final:
            return
    else:
        return
    record.tricks = record.score = None
    for name in ("Result", "Score"):
        tags.pop(name, None)


def _take_outcome(
    replay: Replay, record: Record, stated: Stated, tags: dict[str, str], is_irregular: bool
) -> None:
    """Use the recorded score, and drop the tags that the record's own fields now hold."""
    if (score := tags.get("Score")) in UNKNOWN:
        del tags["Score"]
    elif score and not _OTHER_SCORING(tags.get("Scoring", "")) and (sided := read_sided(score)):
        try:
            if use_score(replay, record, *sided):
                del tags["Score"]
        except UnsoundError:
            if not is_irregular:  # After an irregularity, the score may be a director's.
                raise
            record.comments.append(f"The score is given as {brief(tags.pop('Score'))}.")
    if record.contract is not None:
        if not stated.is_swapped:
            tags.pop("Declarer", None)
        is_used = record.tricks is not None or record.contract == PASSED_OUT
        if is_used and not tags.get("Result", "").startswith("^"):
            tags.pop("Result", None)
    if FAULT_TAG in tags and record.score is None and (found := _FAULT.match(tags[FAULT_TAG])):
        record.fault = seat_code(found[1]), found[2], unquote(found[3])
        del tags[FAULT_TAG]
