"""Who sits beside the learner in a `VectorEnv`, in the form that `LearningTables` takes."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

from trickwise.core.conventions import check_partners
from trickwise.core.errors import UsageError, brief
from trickwise.core.game import Game
from trickwise.core.rulebook import Rulebook
from trickwise.core.seats import SEATS, Seat, read_seats
from trickwise.robots.base import Robot
from trickwise.robots.loading.admission import admitted_here
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.instances import batch_methods, seater
from trickwise.robots.loading.resolve import resolve

Named = str | type[Robot]
Seating = Named | Mapping[str, Named]
Maker = Callable[[], tuple[Robot, Robot]]


class Seated:
    """A `bidder` or a `player` does that half of the work in any seat that `seating` leaves out."""

    def __init__(
        self,
        game: Game,
        rulebook: Rulebook,
        seating: Seating,
        bidder: Named | None = None,
        player: Named | None = None,
    ) -> None:
        names = _by_seat(seating)
        entrant_for: Callable[[Any], Entrant] = cache(
            lambda name: admitted_here(resolve(name, game.name), game.name)
        )
        wanted = [
            [names.get(s, half) for half in (bidder, player)] for s in SEATS[: rulebook.seats]
        ]
        entrants: list[list[Entrant | None]] = [
            [None if name is None else entrant_for(name) for name in halves] for halves in wanted
        ]
        for entrant in (each for halves in entrants for each in halves if each):
            if any(part.program or part.starts_program for part in entrant.parts):
                raise UsageError(f"{entrant.name} is a program, which would need a process a table")
        self.cards = tuple(first.convention_card if first else None for first, _ in entrants)
        bidders = [(it.name, it.convention_card) if it else ("", None) for it, _ in entrants]
        for side in (0, 1) if len(entrants) == 4 else ():
            check_partners(*bidders[side::2])
        self.makers: list[list[Maker | None]] = []
        """By seat, for the bidding and for the play. None leaves that to the learner."""
        self.batches: dict[tuple[int, int], Any] = {}
        """By seat and phase, a batch method and the most rows that it takes."""
        for seat, halves in enumerate(entrants):
            own = {id(each): self._maker(each, game, rulebook) for each in halves if each}
            self.makers.append([own.get(id(each)) for each in halves])
            for is_play, half in enumerate(halves):
                if half is None:
                    continue
                for phase, make in batch_methods(half, game).items():
                    if (game.phases[phase] == "play") == is_play:
                        self.batches[seat, phase] = make(), half.batch_size

    def _maker(self, entrant: Entrant, game: Game, rulebook: Rulebook) -> Maker:
        take_seat = partial(seater(entrant, game, rulebook), self.cards)
        # A built-in robot has no memory, so one object can serve a seat at every table.
        return cache(take_seat) if entrant.is_built_in else take_seat


def _by_seat(seating: Seating) -> dict[Seat, Named]:
    if isinstance(seating, str | type):
        return dict.fromkeys(SEATS, seating)
    if not isinstance(seating, Mapping):
        raise UsageError(f'seat robots as in {{"EW": "name"}}, not {brief(seating)}')
    names: dict[Seat, Named] = {}
    for letters, name in seating.items():
        if twice := names.keys() & read_seats(letters):
            raise UsageError(f"the seat {min(twice)} is given twice")
        if not isinstance(name, str | type):
            raise UsageError(f"{brief(name)} is not a robot: give its name or its class")
        names |= dict.fromkeys(read_seats(letters), name)
    return names
