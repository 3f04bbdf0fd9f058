"""The work of a study, in pieces that any process can do. Each trial has its own random numbers."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace
from hashlib import sha256
from typing import Any, NamedTuple

from trickwise.core.chance import Random
from trickwise.core.errors import TrickwiseError
from trickwise.core.position import Position
from trickwise.core.record import read_record, write_record
from trickwise.core.sight import finished_hand
from trickwise.robots.entrant import Entrant
from trickwise.robots.failures import SeatFault
from trickwise.robots.occupant import Occupant, occupant_for, roster
from trickwise.robots.proceedings import Proceedings
from trickwise.robots.search.worlds import World, sample_worlds
from trickwise.tournament import process
from trickwise.tournament.distant import Company
from trickwise.tournament.shard import DEFAULT_MOVE_TIME

TIMEOUT = "timeout"


class Trials(NamedTuple):
    trial: Callable[[Position, list[Occupant], Sequence[str]], Any]
    record: str
    entrants: Sequence[Entrant]
    search_path: Sequence[str]
    seed: str
    actions: Sequence[str]
    numbers: range


def outcomes_of(task: Trials) -> Generator[Any, None, None]:
    """The robots' processes last until this ends or is closed."""
    process.search_path[:] = task.search_path
    position = read_record(task.record)
    company = Company(position.game, position.rules, task.entrants, DEFAULT_MOVE_TIME)
    with closing(company):
        for number in task.numbers:
            fresh = replace(position, seed=f"{task.seed} {number}")
            yield (outcome := task.trial(fresh, company.occupants, task.actions))
            if outcome == TIMEOUT:  # Waiting for it again and again would tell nothing new.
                return


def run_trials(task: Trials) -> list[Any]:
    return list(outcomes_of(task))


def worlds_of(position: Position, count: int) -> list[World]:
    """Those that the seat to act cannot tell from this one, drawn from the position's seed."""
    rng = Random(int.from_bytes(sha256(position.seed.encode(errors="replace")).digest()[:8]))
    return sample_worlds(position.table().view(), count, rng)


def redealt(position: Position) -> Position:
    [world] = worlds_of(position, 1)
    return replace(position, deal=world.deal, actions=world.actions)


def choice(position: Position, occupants: list[Occupant], _: Sequence[str]) -> str:
    """The robot's action, or the kind of its fault."""
    play = Proceedings.at(position, occupants, is_exact=False)
    try:
        return str(play.take(*play.ask()))
    except SeatFault as fault:
        return fault.kind


def rollout(position: Position, occupants: list[Occupant], actions: Sequence[str]) -> list[int]:
    """The seat's gain from each action in one world, then the number of moves that failed.

    The random numbers after each action are the same.
    """
    world, gains, failures = redealt(position), [], 0
    for action in actions:
        play = Proceedings.at(world, occupants, is_exact=False)
        seat = play.seat_to_act()
        play.take(action)
        while not play.table.is_over:
            try:
                play.take(*play.ask())
            except SeatFault as fault:
                if fault.kind == TIMEOUT:
                    name, record = occupants[play.seat_to_act()].name, write_record(play.position())
                    raise TrickwiseError(
                        f"{name} hung in a rollout: see --with\n{record}"
                    ) from None
                stand_in = occupant_for(roster(position.game).STEADY, position.game)
                play.take(play.advice(stand_in))
                failures += 1
        gains.append(position.game.gain(finished_hand(position.game, play.table).scores, seat))
    return [*gains, failures]
