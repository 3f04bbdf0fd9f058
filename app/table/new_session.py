"""Makes a `PlaySession` from a person's choice of game, seat and robots."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from trickwise.catalogue import catalogue
from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import DEFAULT_GAME, game_named
from trickwise.core.positions.position import Position, position_of
from trickwise.core.positions.record import load_record
from trickwise.core.seats import Seat
from trickwise.core.table import TableState
from trickwise.robots.loading.reference import Mention, Reference, read_reference
from trickwise.robots.loading.resolve import resolve
from trickwise.table.play_session import PlaySession
from trickwise.tournament.engine.job import DEFAULT_MOVE_TIME
from trickwise.tournament.workers.inspector import Inspector, admit_recorded


class ReadyRobot(NamedTuple):
    name: str
    game: str
    description: str
    bids: bool
    plays: bool


def ready_robots(playing: str) -> Iterator[ReadyRobot]:
    """The registered robots that can sit down by their name alone, with no parameters."""
    with closing(Inspector(in_process=False)) as inspector:
        listings = [each for each in catalogue(Path(), None) if each.game != playing]
        for name, game, *_, description in (*listings, *catalogue(Path(), playing)):
            try:
                if not game or read_reference(name) != Reference((Mention(name),)):
                    continue
                supplied = inspector.admit(resolve(name, game), game).supplied
            except TrickwiseError:
                continue
            yield ReadyRobot(name, game, description, "bid" not in supplied, "play" not in supplied)


def first_position(
    game: str | None, rules: Mapping[str, object], seed: str | None, board: int | None
) -> Position:
    chosen, seed = game_named(game or DEFAULT_GAME), seed or secrets.token_hex(8)
    table = TableState(chosen.rulebook(chosen.rules.read(rules)), seed)
    table.start_board(board or 1)
    return position_of(chosen, table, seed=seed)


def session_at(position: Position, person: Seat, robots: Mapping[Seat, str | None]) -> PlaySession:
    """A session at a position. A seat left open gets its recorded robot, or the usual one."""
    entrants = [
        resolve(name, position.game.name)
        if (name := robots.get(seat))
        else admit_recorded([position.robots[seat]], position.game)[0]
        for seat in position.game.seats(position.rules)
    ]
    return PlaySession(position, person, entrants, DEFAULT_MOVE_TIME)


def sit_down(
    *,
    game: str | None,
    rules: Mapping[str, object],
    seed: str | None,
    board: int | None,
    resume: Path | None,
    seat: str | None,
    opponents: str | None,
    partner: str | None,
    adviser: str | None,
) -> PlaySession:
    if resume and (game or rules or seed or board):
        raise UsageError("a saved game has its own game, rules, seed and board")
    position = load_record(resume) if resume else first_position(game, rules, seed, board)
    seats = position.game.seats(position.rules)
    vacant = [each for each in seats if position.robots[each] is None]
    person = Seat(seat) if seat else vacant[0] if len(vacant) == 1 else seats[:3][-1]
    if person not in seats:
        raise UsageError(f"this table has only the seats {' '.join(seats)}")
    opposite = seats[(person.code + len(seats) // 2) % len(seats)]
    if person in vacant:  # A record names no adviser, so the robot opposite gives hints.
        seated = list(position.robots)
        seated[person] = seated[opposite]
        position = replace(position, robots=tuple(seated))
    robots = dict.fromkeys(seats, opponents) | {opposite: partner or opponents}
    robots[person] = adviser or partner or opponents
    return session_at(position, person, robots)
