"""Asking a robot what it would do or what it meant."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from dataclasses import replace
from typing import NamedTuple

from trickwise.analysis.replay.positions import folder_of, played_in_sandbox
from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import Game, game_named
from trickwise.core.log import log
from trickwise.core.positions.position import Position
from trickwise.core.rules import Rules
from trickwise.core.text import diagram
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.runtime import clock
from trickwise.robots.runtime.faults import fault_from
from trickwise.table.board_in_play import BoardInPlay
from trickwise.table.player import Player, player_for, seated
from trickwise.table.remote_players import RemotePlayers
from trickwise.tournament.store.fingerprints import record_of, robot_changes
from trickwise.tournament.store.manifest import Manifest
from trickwise.tournament.store.stored_tables import StoredTable
from trickwise.tournament.workers.inspector import admitted


class Answer(NamedTuple):
    action: str
    meaning: str | None
    seat: str


def consult(entrant: Entrant, position: Position) -> Answer:
    game = position.game
    play = BoardInPlay.at(position, [player_for(None, game)] * 4)
    seat, view = play.seat_to_act(), play.table.view()
    with running(entrant.name), _seated(entrant, game, position.rules) as player:
        play.players[seat] = player
        play.reseat(seat)
        action = play.take(*play.ask(checked=True))
        calls = [*position.actions, action]
        meaning = player.explain(calls) if isinstance(action, game.call) else None
    return Answer(action, meaning, view.seat)


def explained(manifest: Manifest, tables: Sequence[StoredTable]) -> list[StoredTable]:
    """The tables, each with what its robots say their calls meant among its remarks."""
    if manifest.has_assigner:
        raise UsageError("the contracts were assigned, so no robot has a call to explain")
    game = tables[0].game
    names = {name for stored in tables for name in stored.names}
    rules, robots = manifest.settings.rules, dict[str, Player]()

    def meanings(stored: StoredTable) -> Iterator[str]:
        calls = diagram.open_calls(game, next(stored.replayed()))
        for number, (seat, call) in enumerate(calls, 1):
            with running(stored.names[seat]):
                meaning = robots[stored.names[seat]].explain([c for _, c in calls[:number]])
            if meaning:
                yield f"{seat} {call:5} {meaning}"

    with ExitStack() as stack:
        with running("a robot"):
            for name in sorted(names):
                robots[name] = stack.enter_context(_seated(entrant_of(manifest, name), game, rules))
        return [replace(stored, remarks=list(meanings(stored))) for stored in tables]


def entrant_of(manifest: Manifest, name: str) -> Entrant:
    """A stored robot as it is today, imported in this process. Any change gets a warning."""
    record = next(robot for robot in manifest.robots if robot.name == name)
    if played_in_sandbox(manifest, record):
        raise UsageError(f"{name} played in a sandbox, and this would run its code outside one")
    folder, game = folder_of(record), game_named(manifest.game)
    unsupplied = {*game.phases.values()} - record.supplied.keys()
    entrant = admitted(
        record.reference, game.name, folder, in_process=True, idle=lambda _: unsupplied
    )
    entrant = replace(entrant, name=name)
    for change in robot_changes(record, record_of(entrant, folder, record), game):
        log.warning("Since the run, %s.", change)
    return entrant


@contextmanager
def _seated(entrant: Entrant, game: Game, rules: Rules) -> Iterator[Player]:
    """The robot in this process, unless it needs another Python."""
    if not entrant.python:
        yield seated(entrant, game)
        return
    with closing(RemotePlayers(game, rules, [entrant] * 4, clock.UNTIMED)) as remote:
        yield remote.players[0]


@contextmanager
def running(name: str) -> Iterator[None]:
    """Run a robot's code. What it prints goes to stderr, and what it raises becomes a message."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except TrickwiseError:
        raise
    except (Exception, SystemExit) as error:
        raise TrickwiseError(f"{name} failed:\n{fault_from(error).detail}") from None
