"""Records from PBN (Portable Bridge Notation 2.1), as programs really write it."""

from collections.abc import Iterator
from typing import TextIO

from trickwise.core.bridge.files.checking import UnsoundError
from trickwise.core.bridge.files.pbn_games import dealt_record, full_record
from trickwise.core.bridge.files.pbn_syntax import PbnGame, games_in
from trickwise.core.bridge.files.record import HOLDS_DEAL, UNKNOWN, Loss, Problem, Record, on_board
from trickwise.core.bridge.files.replay import Replay
from trickwise.core.bridge.files.score_table import BOARD_TAGS, ROW_TAG, WaitingRows, rows_of
from trickwise.core.bridge.trick_tables import PBN_TAGS
from trickwise.core.errors import NotationError, brief
from trickwise.core.seats import SEATS

MAX_REMEMBERED = 1000
"""The most `##` tag values, and the most boards, that are kept for later games to inherit."""
_DEAL_TAGS = frozenset(("Deal", "Dealer", "Vulnerable"))


def read_pbn(file: TextIO, *, deals_only: bool = False) -> Iterator[Record | Problem]:
    replay, earlier, waiting = Replay(), _EarlierGames(), WaitingRows()
    for game in games_in(file):
        loose = game.sections.pop("", None)
        if game.tags:
            earlier.complete(game)
        tags = game.tags
        if game.refusal and not (deals_only and tags.keys() >= _DEAL_TAGS):
            yield _placed(game, game.refusal)
        elif any(tags.get(name, "") not in UNKNOWN for name in ("Deal", "Board", "Contract")):
            record = _read(game, None if deals_only else replay)
            if game.sections.get("ScoreTable") and ROW_TAG not in tags and not deals_only:
                yield from _with_rows(game, record, replay, waiting)
            else:
                yield record
        elif "Auction" in tags or game.sections.get("ScoreTable"):
            yield Problem(game.line, "tags with no deal")
        elif tags:
            yield Problem(game.line, "tags with no deal are skipped", Loss.NOTHING)
        for problem in game.problems:
            yield _placed(game, problem)
        if loose:
            cause = f"{brief(loose[0].strip())} is not PBN, and is skipped"
            loss = Loss.RECORD if any(map(HOLDS_DEAL, loose)) else Loss.NOTHING
            yield Problem(game.lines[""], cause, loss)
    yield from waiting.release(0)


def _placed(game: PbnGame, problem: Problem) -> Problem:
    return problem._replace(cause=on_board(game.tags.get("Board"), problem.cause))


def _read(game: PbnGame, replay: Replay | None) -> Record | Problem:
    """A game's record or, without a `replay`, just its deal."""
    try:
        return full_record(replay, game) if replay else _with_solution(dealt_record(game), game)
    except UnsoundError as error:
        return _placed(game, Problem(game.lines.get(error.part, game.line), str(error)))


def _with_solution(record: Record, game: PbnGame) -> Record:
    for name in PBN_TAGS:
        if name in game.tags:
            record.tags[name] = "\n".join([game.tags[name], *game.sections.get(name, ())])
    return record


def _with_rows(
    game: PbnGame, record: Record | Problem, replay: Replay, waiting: WaitingRows
) -> Iterator[Record | Problem]:
    """A game's own record, and any ScoreTable rows that `waiting` no longer holds back."""
    if isinstance(dealt := _read(game, None), Problem):
        yield record
        return
    key = dealt.identity, "\n".join(game.sections["ScoreTable"])
    if key not in waiting:
        try:
            found = [_read(row, replay) for row in rows_of(game, SEATS[dealt.dealer])]
        except NotationError as error:
            line, found = game.lines.get("ScoreTable", game.line), []
            game.problems.append(Problem(line, f"{error}, so it is kept only as text", Loss.PART))
        yield from (each for each in found if isinstance(each, Problem))
        waiting.add(key, [each for each in found if isinstance(each, Record)])
    if isinstance(record, Problem) or not waiting.merge(key, record):
        yield record
    yield from waiting.release()


class _EarlierGames:
    """What a game may leave out, because an earlier one has said it."""

    def __init__(self) -> None:
        self._last = PbnGame()
        self._standing: dict[str, str] = {}
        self._boards: dict[str, PbnGame | None] = {}
        """By label. None if the label has been given to several deals."""

    def complete(self, game: PbnGame) -> None:
        self._inherit(game)
        board = game.tags.get("Board", "")
        if (deal := game.tags.get("Deal", "")) in UNKNOWN:
            self._take_deal(game, board)
        elif board in self._boards:
            if (first := self._boards[board]) and first.tags["Deal"] != deal:
                self._boards[board] = None
        elif len(self._boards) < MAX_REMEMBERED:
            shared = {name: game.tags[name] for name in BOARD_TAGS if name in game.tags}
            self._boards[board] = PbnGame(game.line, shared)
        self._last = game

    def _inherit(self, game: PbnGame) -> None:
        """`#` repeats the last game's value. `##value` also stands for later games that omit it."""
        tags, before, standing = game.tags, self._last, self._standing
        for name, value in tags.items():
            if "#" not in value:
                continue
            if value == "#":
                tags[name] = before.tags.get(name, standing.get(name, ""))
                if not game.sections.get(name) and name in before.sections:
                    game.sections[name] = before.sections[name]
            elif value.startswith("##"):
                tags[name] = value[2:].strip() or before.tags.get(name, "")
                if len(standing) < MAX_REMEMBERED:
                    standing[name] = tags[name]
            else:
                tags[name] = value.strip()
        if standing:
            game.tags = standing | tags

    def _take_deal(self, game: PbnGame, board: str) -> None:
        """Some programs give the deal only with a board's first table."""
        given = {name: value for name, value in game.tags.items() if value not in UNKNOWN}
        follows = board == self._last.tags.get("Board") or not {"Board", "Deal"} & game.tags.keys()
        first = self._last if follows else self._boards.get(board) if "Board" in given else None
        if not first or first.tags.get("Deal", "") in UNKNOWN or game.refusal:
            return
        shared = {name: value for name, value in first.tags.items() if name in BOARD_TAGS}
        same = ("Event", "Dealer", "Vulnerable")
        agrees = all(given[name] == shared.get(name, given[name]) for name in same if name in given)
        if agrees and ("Contract" in given or game.sections.get("Auction")):
            game.tags |= shared | given
            cause = f"there is no deal, so this is taken for another table of line {first.line}"
            game.problems.append(Problem(game.line, cause, Loss.NOTHING))
