"""Users' robots as players in processes of their own, so that a crash cannot end the table."""

from collections.abc import Sequence
from typing import Any

from trickwise.core.game import Game
from trickwise.core.rules import Rules
from trickwise.robots.loading.entrant import Entrant
from trickwise.table.player import Player, seated
from trickwise.tournament.engine.job import DEFAULT_MEMORY, PlaySettings
from trickwise.tournament.engine.relay import RemoteSeat
from trickwise.tournament.workers.output import OutputFile
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.robot_process import RobotProcess


class _RemotePlayer(Player):
    """A player whose robot is in another process. Its faults are raised as `SeatFault`."""

    def __init__(self, entrant: Entrant, process: RobotProcess, game: Game) -> None:
        makers = dict.fromkeys(game.phases.values(), lambda: RemoteSeat(process.ask))
        super().__init__(entrant.name, makers)
        self.reference, self.convention_card = entrant.reference, entrant.convention_card
        self.sees_endings = entrant.has_program
        self._process = process

    def explain(self, auction: Sequence[str]) -> str | None:
        return self._process.explain(auction)

    def method(self, name: str) -> Any:
        robot: Any = self.robot(name)
        return robot._answer


class RemotePlayers:
    """A player for each seat's entrant, with users' robots in processes. Close it afterwards."""

    def __init__(
        self,
        game: Game,
        rules: Rules,
        entrants: Sequence[Entrant],
        move_time: float,
        process_settings: ProcessSettings | None = None,
    ) -> None:
        settings = PlaySettings(game.name, rules, "", move_time, DEFAULT_MEMORY * 10**6, True)
        process_settings = process_settings or ProcessSettings()
        entrants = entrants[: len(game.seats(rules))]
        cards = tuple(entrant.convention_card for entrant in entrants)
        self._processes: list[RobotProcess] = []
        self.players: list[Player] = []
        for entrant in entrants:
            if entrant.code or entrant.has_program:
                process = RobotProcess(settings, process_settings, entrant, [cards], OutputFile())
                self._processes.append(process)
                self.players.append(_RemotePlayer(entrant, process, game))
            else:
                self.players.append(seated(entrant, game))

    def close(self) -> None:
        for process in self._processes:
            process.close()
