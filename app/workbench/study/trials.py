"""The work of a study, in pieces that any process can do. Each trial has its own random numbers."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from typing import Any, NamedTuple

from trickwise.core.errors import TrickwiseError
from trickwise.core.positions.position import Position
from trickwise.core.positions.record import read_record, write_record
from trickwise.core.randomness import Random
from trickwise.core.visibility import finished_hand
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.runtime.faults import SeatFault
from trickwise.robots.search.worlds import World, sample_worlds
from trickwise.table.board_in_play import BoardInPlay
from trickwise.table.player import Player, player_for
from trickwise.table.remote_players import RemotePlayers
from trickwise.tournament.engine.job import DEFAULT_MOVE_TIME
from trickwise.tournament.workers.process_settings import ProcessSettings

TIMEOUT = "timeout"


class Trials(NamedTuple):
    trial: Callable[[Position, list[Player], Sequence[str]], Any]
    record: str
    seed: str
    actions: Sequence[str]
    numbers: range


def outcomes_of(
    task: Trials, entrants: Sequence[Entrant], settings: ProcessSettings
) -> Generator[Any, None, None]:
    """Each trial's outcome. The robots' processes last until this generator ends or is closed."""
    position = read_record(task.record)
    remote = RemotePlayers(position.game, position.rules, entrants, DEFAULT_MOVE_TIME, settings)
    with closing(remote):
        for number in task.numbers:
            fresh = replace(position, seed=f"{task.seed} {number}")
            outcome = task.trial(fresh, remote.players, task.actions)
            yield outcome
            if outcome == TIMEOUT:  # More trials would only wait for the same hang.
                return


def run_trials(task: Trials, entrants: Sequence[Entrant], settings: ProcessSettings) -> list[Any]:
    return list(outcomes_of(task, entrants, settings))


def worlds_of(position: Position, count: int) -> list[World]:
    """Worlds that the seat to act cannot tell from this position, drawn from its seed."""
    rng = Random(int.from_bytes(sha256(position.seed.encode(errors="replace")).digest()[:8]))
    return sample_worlds(position.table().view(), count, rng)


def redealt(position: Position) -> Position:
    [world] = worlds_of(position, 1)
    return replace(position, deal=world.deal, actions=world.actions, hidden=frozenset())


def choice(position: Position, players: list[Player], _: Sequence[str]) -> str:
    """The robot's action, or the kind of its fault."""
    play = BoardInPlay.at(position, players, is_exact=False)
    try:
        return str(play.take(*play.ask()))
    except SeatFault as fault:
        return fault.kind


def rollout(position: Position, players: list[Player], actions: Sequence[str]) -> list[float]:
    """The seat's gain from each action in one world, then the number of moves that failed.

    The random numbers after each action are the same.
    """
    world, gains, failures = redealt(position), [], 0
    for action in actions:
        play = BoardInPlay.at(world, players, is_exact=False)
        seat = play.seat_to_act()
        play.take(action)
        while not play.table.is_over:
            try:
                play.take(*play.ask())
            except SeatFault as fault:
                if fault.kind == TIMEOUT:
                    name, record = players[play.seat_to_act()].name, write_record(play.position())
                    raise TrickwiseError(
                        f"{name} hung in a rollout: see --with\n{record}"
                    ) from None
                stand_in = player_for(position.game.robots.steady, position.game)
                play.take(play.advice(stand_in))
                failures += 1
        scores = finished_hand(position.game, play.table).scores
        gains.append(position.game.gain(scores, seat, position.rules))
    return [*gains, failures]
