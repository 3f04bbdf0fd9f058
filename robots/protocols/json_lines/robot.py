"""What the `program` robots of all games share."""

import json
from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from itertools import count
from threading import Lock
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from trickwise.robots.loading.command import ProgramFiles
from trickwise.robots.protocols.json_lines.conversation import Conversation, Unheard, shown
from trickwise.robots.protocols.json_lines.messages import ViewWriter
from trickwise.robots.runtime import clock
from trickwise.robots.runtime.faults import SeatFault
from trickwise.robots.runtime.programs import check_seconds

PROTOCOL = 1
MAX_UNHEARD = 3
"""A program that has never been heard is not restarted after this many `Unheard` faults."""
_MOVE = b'%s{"type":"move"%s,"phase":"%s","random":%r'


class _Connection:
    """The connection to one entrant's program, shared by all its seats in this process."""

    def __init__(self, game: str, files: ProgramFiles, start_time: float) -> None:
        self.game, self._files, self._start_time = game, files, start_time
        self._conversation: Conversation | None = None
        self._players: WeakValueDictionary[int, object] = WeakValueDictionary()
        self._unheard: list[SeatFault] = []
        self.has_replied = False
        self.writer, self.lock = ViewWriter(), Lock()

    def number_for(self, player: object) -> int:
        number = next(each for each in count() if each not in self._players)
        self._players[number] = player
        return number

    def conversation(self) -> Conversation:
        if not self._conversation or self._conversation.was_ended:
            if len(self._unheard) >= MAX_UNHEARD and not self.has_replied:
                raise SeatFault(*self._unheard[-1].facts)
            hello = f'{{"type":"hello","protocol":{PROTOCOL},"game":"{self.game}"}}\n'
            with clock.stopped():
                self._files.snapshot.check_unchanged()
                self._conversation = Conversation(self._files.line, self._files.snapshot.root)
                self._conversation.greet(hello.encode(), self._start_time)
        return self._conversation

    def hang_up(self, error: BaseException) -> None:
        """End the program, whose next line can no longer be trusted to answer the next request."""
        if isinstance(error, Unheard):
            self._unheard.append(SeatFault(*error.facts))
        if self._conversation:
            self._conversation.end()


class ProgramSeat(clock.WatchesClock):
    """Passes one seat's views to a program. Each game mixes it with its own base robot."""

    game: ClassVar[str | None]
    _game = ""
    """The game being played, where the class is for several."""
    _lines: ClassVar[Callable[[str], _Connection]]
    _announced_in: Conversation | None = None
    """The conversation in which this seat's table has been announced."""
    _number: int | None = None
    _keys = b""
    """The keys that all this seat's messages have."""

    def __init__(
        self, command: str, folder: str = ".", files: str = "", start_time: float = 30
    ) -> None:
        check_seconds("start_time", start_time)

    @classmethod
    def setup(cls, files: ProgramFiles, start_time: float) -> None:
        files.check_runnable()
        cls._lines = staticmethod(cache(lambda game: _Connection(game, files, start_time)))

    @cached_property
    def _line(self) -> _Connection:
        return type(self)._lines(self._game or str(self.game))

    def bid(self, view: Any) -> Any:
        return self._ask("bid", view)

    def play(self, view: Any) -> Any:
        return self._ask("play", view)

    def _start_early(self) -> None:
        try:
            self._line.conversation()
        except SeatFault as fault:  # The first move will meet it again.
            self._line.hang_up(fault)

    def _see_ending(self, view: Any) -> None:
        line = self._line
        with line.lock:
            if self._announced_in and not self._announced_in.was_ended:
                try:
                    message = line.writer._line(b'{"type":"hand_over"' + self._keys, view)
                    self._announced_in.tell(message, self._move_time)
                except BaseException as error:
                    line.hang_up(error)
                    raise

    def _ask(self, phase: str, view: Any) -> object:
        line = self._line
        with line.lock:
            try:
                conversation = line.conversation()
                news = b""
                if conversation is not self._announced_in:
                    if self._number is None:
                        self._number = line.number_for(self)
                    self._keys = b',"game":"%s","player":%d' % (line.game.encode(), self._number)
                    self._announced_in = conversation
                    news = b'{"type":"new_table"%s}\n' % self._keys
                opening = _MOVE % (news, self._keys, phase.encode(), view.rng.random())
                reply = conversation.ask(line.writer._line(opening, view), self._move_time)
                line.has_replied = True
                if news:
                    conversation.wait_for_strays()
                action = _action_in(reply, view)
                conversation.check_quiet()
            except BaseException as error:
                line.hang_up(error)
                raise
        return action


@lru_cache(256)
def _read(reply: bytes) -> tuple[object, object]:
    """A reply's action and its note."""
    try:
        content = json.loads(reply)
        return content["action"], content.get("note")
    except (ValueError, LookupError, TypeError, RecursionError):
        return None, None


def _action_in(reply: bytes, view: Any) -> object:
    action, note = _read(reply)
    if action is None:
        wanted = f'one line such as {{"action": "{view.legal[0]}"}}, and print all else to stderr'
        raise SeatFault("illegal", f"the program replied {shown(reply)}\nIt must send {wanted}.")
    if not isinstance(action, str | int) or action not in view.legal:
        legal = ", ".join(view.legal)
        raise SeatFault("illegal", f"the program replied {shown(reply)}; legal: {legal}")
    try:
        if note is not None:
            view.note(**(note if isinstance(note, dict) else {"note": note}))
    except ValueError as error:
        raise SeatFault("illegal", f"the program replied {shown(reply)}, but {error}") from None
    return action
