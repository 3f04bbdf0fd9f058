"""The one table of a server, which every tab shows. Requests are carried out one at a time."""

import secrets
from collections import Counter
from itertools import count
from pathlib import Path
from threading import RLock
from typing import Any

import click

from trickwise.core.errors import UsageError
from trickwise.core.positions.position import Position
from trickwise.core.text.words import visible
from trickwise.core.visibility import finished_hand
from trickwise.table.browser import requests
from trickwise.table.browser.menu import menu, new_session
from trickwise.table.browser.page_state import page_state
from trickwise.table.new_session import ReadyRobot, ready_robots
from trickwise.table.play_session import Fault, NoHintError, PlaySession, record_of

KEPT_POSITIONS = 1000
FAULT_PHRASES = {
    "exception": "raised an exception",
    "illegal": "chose an illegal action",
    "timeout": "ran out of time",
    "crash": "crashed",
}


class StaleError(UsageError):
    """The request came from a page that showed an earlier state."""


class SharedTable:
    """A session, and the state that the browser is shown of it. Close it afterwards."""

    def __init__(self, session: PlaySession, *, open_cards: bool) -> None:
        self._session, self._open_cards = session, open_cards
        self._lock = RLock()
        self._robots: list[ReadyRobot] = []
        self._faults: Counter[str] = Counter()
        self._comparison: dict[str, int] | None = None
        self._saved: str | None = None
        self._positions: dict[str, Position] = {}
        """By version, recent positions, so that a question outlasts a move in another tab."""
        self._publish({})

    def choices(self) -> dict[str, Any]:
        """The plays that can be questioned. They hint at hidden cards, so the state lacks them."""
        with self._lock:
            session = self._session
            facts = {"moves": session.choices(), "latest": session.latest_robot_choice()}
            return {"table": self.state, **facts}

    def menu(self) -> dict[str, Any]:
        with self._lock:
            self._robots = list(ready_robots(self._session.game.name))
            return menu(self._robots, self._session)

    def handle(self, request: requests.AnyRequest) -> dict[str, Any]:
        """Carry out a request, and return the new state."""
        with self._lock:
            if isinstance(request, requests.Question) and request.version in self._positions:
                position = self._positions[request.version]
                self._saved = _save(record_of(position, request.comment, request.move))
                self._publish({})
                return self.state
            if request.version != self.state["version"]:
                raise StaleError("the table had moved on, so nothing was done")
            self._publish(self._carry_out(request))
            return self.state

    def close(self) -> None:
        self._session.close()

    def _carry_out(self, request: requests.AnyRequest) -> dict[str, str]:
        """Carry out a request, and return any extra fields, such as a hint, for the next state."""
        session = self._session
        match request:
            case requests.Step():
                self._step()
            case requests.Act():
                session.act(request.action)
            case requests.Hint():
                return self._hint()
            case requests.Undo():
                session.undo()
                self._comparison = None
            case requests.Assign():
                session.assign(request.contract, request.declarer)
                self._start_afresh()
            case requests.Deal():
                session.deal_next()
                self._start_afresh()
            case requests.Sit():
                self._robots = self._robots or list(ready_robots(self._session.game.name))
                self._session = new_session(request, self._robots, session)
                session.close()
                self._start_afresh()
        return {}

    def _start_afresh(self) -> None:
        self._comparison = self._saved = None
        self._faults.clear()

    def _step(self) -> None:
        session = self._session
        if not self.state["waiting"]:
            raise UsageError("no robot is due to move")
        consequence = "so a stand-in moved"
        if not session.robot_moves():
            yours = finished_hand(session.game, session.table).scores[session.person.code]
            self._comparison = {"you": yours, "adviser": session.advisers_score()}
            consequence = "so a stand-in moved in the robots' replay"
        for fault in session.take_notices():
            self._report(fault, consequence)

    def _hint(self) -> dict[str, str]:
        try:
            return {"hint": self._session.hint()}
        except NoHintError as error:
            self._report(error.fault, "so there is no hint")
            return {}

    def _report(self, fault: Fault, consequence: str) -> None:
        """Report a fault. Its detail may quote hidden cards, so only the terminal gets that."""
        who = f"{fault.robot} ({fault.seat.name.title()})"
        text = f"{who} {FAULT_PHRASES[fault.kind]}, {consequence}."
        self._faults[text] += 1
        click.echo(visible(f"{text}\n{fault.detail}", keep="\n"), err=True)

    def _publish(self, news: dict[str, str]) -> None:
        session = self._session
        self.state: dict[str, Any] = {
            # Random, so that a tab left from an earlier server on this port cannot match it.
            "version": secrets.token_hex(8),
            **page_state(session, open_cards=self._open_cards),
            "waiting": not (session.is_my_turn or self._comparison),
            "comparison": self._comparison,
            "faults": list(self._faults.items()),
            "saved": self._saved,
            **news,
        }
        self._positions[self.state["version"]] = session.position
        if len(self._positions) > KEPT_POSITIONS:
            del self._positions[next(iter(self._positions))]


def _save(record: str) -> str:
    """Save a record in a new file in the working folder, and return the file's name."""
    for number in count(1):
        path = Path(f"question-{number}.txt")
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(record + "\n")
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise UsageError(f"cannot save {path}: {error.strerror}") from None
    click.echo(f"Saved {visible(str(path.absolute()))}", err=True)
    return path.name
