"""A session at the terminal: prompts, commands and colour."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from trickwise.core.errors import GameError, IllegalActionError, TrickwiseError, UsageError
from trickwise.core.files import replacing
from trickwise.core.notation import squeeze
from trickwise.core.positions.record import is_record_file
from trickwise.core.python_games.pack import TWIN
from trickwise.core.text import diagram
from trickwise.core.text.words import visible
from trickwise.core.visibility import score_lines, scores_text, table_text
from trickwise.table.play_session import Fault, PlaySession

HELP = """Type a call or a card, or one of these:
  hint               what a robot would do
  undo               take back your last turn
  tricks             every trick so far
  contract 4H S      in bridge, play this contract in place of the auction
  next               deal the next hand or, in the middle of one, skip to the next board
  save FILE          keep the game, for `trickwise play --resume FILE`
  question COMMENT   print the last robot move as a record, for `trickwise study`
  quit"""
COLOURS = {
    "french": {"H": "red", "♥": "red", "D": "yellow", "♦": "yellow", "C": "green", "♣": "green"},
    "german": {"H": "red", "S": "yellow", "G": "green", "E": "magenta"},
    "plain": {},
}
_SUITED = re.compile(r"([♠♥♦♣]) \S+|\b([SHDCEG])[2-9TJQKAOULB]\b|\b[1-7]([SHDC])X{0,2}\b")


class Terminal:
    def __init__(self, session: PlaySession, *, open_cards: bool) -> None:
        self._session = session
        self._viewer = None if open_cards else session.person
        self._undisclosed: list[Fault] = []
        self._colours = COLOURS[session.game.display.pattern]
        self._commands: dict[str, Callable[[str], bool | None]] = {
            "help": lambda _: self._say(HELP),
            "?": lambda _: self._say(HELP),
            "hint": lambda _: self._say(f"{session.adviser.name} suggests {session.hint()}."),
            "tricks": self._tricks,
            "undo": self._undo,
            "contract": self._contract,
            "next": self._next,
            "save": self._save,
            "question": self._question,
        }

    def run(self) -> None:
        with suppress(ImportError):
            import readline  # noqa: F401 (gives `input` line editing and history)
        goal = self._session.game.display.goal(self._session.table.rulebook.rules)
        self._say(f"Type help for the commands. {goal}".strip())
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                while self._session.robot_moves():
                    pass
                self._show()
                while not self._handle(input(self._prompt()).strip()):
                    pass
        click.echo()

    def _handle(self, line: str) -> bool:
        """Carry out a typed line, and return whether the table has changed."""
        word, _, rest = line.partition(" ")
        legal = self._session.table.legal
        # A game may have a call such as Next, which then comes before the command.
        command = "" if squeeze(line) in map(squeeze, legal) else word.lower()
        if command in ("quit", "exit"):
            raise EOFError
        try:
            if command in self._commands:
                return bool(self._commands[command](rest.strip()))
            if not line and not legal:
                return self._next("")
            if not line and len(legal) > 1:
                return False
            self._session.act(self._completed(line, legal))
        except GameError:
            raise
        except (TrickwiseError, IllegalActionError) as error:
            text = str(error)
            self._say(f"{text[:1].upper()}{text[1:].removesuffix('.')}.")
            return False
        return True

    def _completed(self, line: str, legal: Any) -> str:
        """The action that a line means: Enter takes a forced one, and a rank the only such card."""
        rank = line.upper().replace("10", "T")
        fitting = [each for each in legal if not line or getattr(each, "rank", None) == rank]
        if rank + TWIN in [*legal] and rank not in [*legal]:
            return rank + TWIN
        if len(rank) == 1 and len(fitting) != 1 and any(hasattr(each, "rank") for each in legal):
            raise UsageError(f"choose one of {', '.join(fitting or legal)}")
        return str(fitting[0]) if len(fitting) == 1 else line

    def _prompt(self) -> str:
        table = self._session.table
        if table.is_over:
            return "Enter for the next hand> "
        verb = self._session.game.phases[table.phase].replace("_", " ")
        detail = self._session.game.display.detail(table.view())
        return f"{table.view().seat.name.title()} to {verb}{detail and f' ({detail})'}> "

    def _show(self) -> None:
        session, table = self._session, self._session.table
        for fault in session.take_notices():
            self._say(
                f"\n{fault.robot} in seat {fault.seat} failed ({fault.kind}): a stand-in moved."
            )
            self._undisclosed.append(fault)
        if table.is_over or not self._viewer:  # A fault's text may give hidden cards away.
            for fault in self._undisclosed:
                self._say(f"\nThe fault in seat {fault.seat}: {fault.detail}")
            self._undisclosed.clear()
        tricks = diagram.MOST_TRICKS if table.is_over else 2
        self._say(f"\n{table_text(session.game, table, self._viewer, session.names, tricks)}")
        if table.is_over:
            self._show_score()
        else:
            legal = list(table.legal)
            shown = legal if len(legal) <= 15 else [*legal[:6], "...", legal[-1]]
            self._say(f"You may choose: {', '.join(shown)}")

    def _show_score(self) -> None:
        session, table = self._session, self._session.table
        for text, points, is_total in score_lines(session.game, table):
            self._say(f"{'' if points is None else points:>6}  {'= ' if is_total else ''}{text}")
        scores = zip(session.seats, session.running_score, strict=True)
        running = ", ".join(f"{seat} {score:+}" for seat, score in scores)
        self._say(
            f"Running score: {running}. {session.game.display.goal(table.rulebook.rules)}".strip()
        )
        for number, final in enumerate(session.earlier_games, 1):
            self._say(
                f"Game {number} ended {scores_text(session.game, table.rulebook.rules, final)}."
            )

    def _say(self, text: str) -> None:
        def coloured(found: re.Match[str]) -> str:
            suit = found[found.lastindex or 0]
            return click.style(found[0], fg=self._colours.get(suit), bold=True)

        colour = False if os.environ.get("NO_COLOR") else None
        click.echo(_SUITED.sub(coloured, visible(text, keep="\n")), color=colour)

    def _tricks(self, _: str) -> None:
        view = self._session.table.view(self._session.person)
        grid = diagram.tricks_grid([*view.tricks, view.trick], self._session.seats)
        self._say(grid or "No card has been played.")

    def _undo(self, _: str) -> bool:
        self._session.undo()
        return True

    def _contract(self, text: str) -> bool:
        self._session.assign(*read_contract(text, self._session.person))
        return True

    def _next(self, _: str) -> bool:
        self._session.deal_next()
        return True

    def _save(self, name: str) -> None:
        if not name:
            raise UsageError("name a file: save game.txt")
        try:
            path = Path(name).expanduser()
            if path.exists() and not is_record_file(path):
                raise UsageError("it holds something else, so choose another name")
            with replacing(path) as draft:
                draft.write_text(self._session.record() + "\n", encoding="utf-8")
        except (OSError, RuntimeError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UsageError(f"cannot save {name}: {cause}") from None
        self._say(f"Saved in {path}.")

    def _question(self, comment: str) -> None:
        click.echo(self._session.record(comment, self._session.latest_robot_choice()))


def read_contract(text: str, declarer: str) -> tuple[str, str]:
    """The contract and declarer in `4H`, `4H S` or `4HX by South`."""
    contract, *rest = [word for word in text.split() if word.lower() != "by"] or [""]
    return contract, " ".join(rest) or declarer
