"""Users' robots at a table that Python steps, kept where their crash or hang cannot end it."""

from collections.abc import Sequence
from typing import Any

from trickwise.core.game import Game
from trickwise.core.rules import Rules
from trickwise.robots.entrant import Entrant
from trickwise.robots.occupant import Occupant, seated
from trickwise.tournament.capture import Capture
from trickwise.tournament.relay import DistantSeat
from trickwise.tournament.robot_process import RobotProcess
from trickwise.tournament.shard import DEFAULT_MEMORY, Conditions


class _Distant(Occupant):
    """A fault is raised as a `SeatFault`."""

    def __init__(self, entrant: Entrant, process: RobotProcess) -> None:
        super().__init__(entrant.name, [lambda: DistantSeat(process.ask)])
        self.reference, self.convention_card = entrant.reference, entrant.convention_card

    def method(self, name: str) -> Any:
        robot: Any = self.robot(name)
        return robot._answer


class Company:
    """An occupant for each seat's entrant. Close it afterwards."""

    def __init__(
        self, game: Game, rules: Rules, entrants: Sequence[Entrant], move_time: float
    ) -> None:
        conditions = Conditions(game.name, rules, "", move_time, DEFAULT_MEMORY * 10**6, True)
        cards = tuple(entrant.convention_card for entrant in entrants)
        self._processes: list[RobotProcess] = []
        self.occupants: list[Occupant] = []
        for entrant in entrants:
            if entrant.bundles:
                self._processes.append(RobotProcess(conditions, entrant, [cards], Capture()))
                self.occupants.append(_Distant(entrant, self._processes[-1]))
            else:
                self.occupants.append(seated(entrant, game))

    def close(self) -> None:
        for process in self._processes:
            process.close()
