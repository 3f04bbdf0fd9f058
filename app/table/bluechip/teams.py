"""The outside teams of a served match: their chairs, their profiles and the ports they call."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TextIO

from trickwise.core.errors import UsageError, unknown
from trickwise.core.log import log
from trickwise.core.seats import SEATS, Seat
from trickwise.core.text.words import visible
from trickwise.robots.bridge.bluechip.guest import Guest
from trickwise.robots.loading.reference import Mention, Reference
from trickwise.robots.protocols.bluechip.lobby import Chair, Lobby
from trickwise.robots.protocols.bluechip.messages import name, read_seats
from trickwise.robots.protocols.bluechip.profiles import Profile, profile_named


class Team(NamedTuple):
    """Four programs, or a pair that plays both tables."""

    name: str
    chairs: Mapping[Seat, Chair]

    @property
    def reference(self) -> Reference:
        mention = Mention(f"{Guest.__module__}:{Guest.__name__}", {"seats": "".join(self.chairs)})
        return Reference((mention,), self.name)


def outside_teams(names: Sequence[str], robot: str | None, seats: str, delay: float) -> list[Team]:
    """One team to meet the robot of this name, or else two to meet each other."""
    defaults = ["guest"] if robot else ["guest1", "guest2"]
    if len(names) > len(defaults):
        raise UsageError("give one --name for each outside team")
    names = [*names, *defaults[len(names) :]]
    if len(set(names)) < len(names):
        raise UsageError(f"two teams are named {names[0]!r}")
    first = read_seats(seats)
    second = [seat for seat in SEATS if seat not in first] or first
    opponents = [robot] if robot else names[::-1]
    return [
        Team(team, {seat: Chair(seat, Profile(), opponent, delay) for seat in its_seats})
        for team, opponent, its_seats in zip(names, opponents, (first, second), strict=False)
    ]


def assign_profiles(teams: Sequence[Team], choices: Sequence[str]) -> None:
    """Each choice is `PROFILE`, or overrides that as `SEAT=PROFILE` or `TEAM=PROFILE`."""
    for choice in sorted(choices, key=lambda choice: "=" in choice):
        whose, _, profile = choice.rpartition("=")
        for chair in _chairs_of(whose, teams):
            chair.profile = profile_named(profile)


def _chairs_of(whose: str, teams: Sequence[Team]) -> list[Chair]:
    for team in teams:
        if team.name == whose:
            return list(team.chairs.values())
    chairs = [chair for team in teams for chair in team.chairs.values()]
    with suppress(UsageError):
        seats = read_seats(whose) if whose else SEATS
        if chosen := [chair for chair in chairs if chair.seat in seats]:
            return chosen
    known = [*dict.fromkeys(chair.seat.value for chair in chairs), *(team.name for team in teams)]
    raise UsageError(f"--profile: {unknown('seat or team', whose, known)}")


class Listeners:
    """The teams' lobbies. Ports are reserved at once, so a busy one is refused before any play."""

    def __init__(
        self, teams: Sequence[Team], host: str, port: int, transcript: Path | None
    ) -> None:
        self.teams, self._host = teams, host
        self._lobbies: dict[Lobby, Sequence[Team]] = {}
        # Two pairs make one table, at one port. Two teams of four both have a North.
        groups = [[team] for team in teams] if len(teams[0].chairs) == 4 else [teams]
        with ExitStack() as stack:
            if transcript:
                self._transcribe(stack.enter_context(_appending(transcript)))
            for at, group in enumerate(groups):
                chairs = [chair for team in group for chair in team.chairs.values()]
                for chair in chairs:
                    stack.callback(chair.dismiss)
                lobby = Lobby(chairs, host, port and port + at, log.info)
                self._lobbies[stack.enter_context(closing(lobby))] = group
            self._exit = stack.pop_all()

    def open(self) -> None:
        for lobby, group in self._lobbies.items():
            lobby.open()
            address = f"{self._host}:{lobby.port}"
            for team in group:
                seats = ", ".join(map(name, team.chairs))
                log.info("Listening on %s for %s of %s.", address, seats, team.name)

    def close(self) -> None:
        self._exit.close()

    def _transcribe(self, file: TextIO) -> None:
        for team in self.teams:
            prefix = f"{team.name} " if len(self.teams) > 1 else ""
            for seat, chair in team.chairs.items():
                chair.trace = partial(_write_line, file, prefix, seat)


def _appending(path: Path) -> TextIO:
    try:
        return path.open("a", buffering=1, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write the transcript {path}: {error.strerror}") from None


def _write_line(file: TextIO, prefix: str, seat: Seat, is_sent: bool, text: str) -> None:
    way = f"TM>{seat}" if is_sent else f"{seat}>TM"
    if not file.closed:  # A greeting's thread may outlast the match.
        file.write(f"{prefix}{way} {visible(text)}\n")
