"""Asks a robot a suite's cases, and remembers its answers so that changes can be told."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from trickwise.core.files import cache_folder, replacing
from trickwise.core.game import game_named
from trickwise.core.rules import Rules
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.runtime.faults import SeatFault
from trickwise.table.board_in_play import BoardInPlay
from trickwise.table.player import Player
from trickwise.table.remote_players import RemotePlayers
from trickwise.workbench.suite.case import Case


class Outcome(NamedTuple):
    case: str
    answer: str
    """The action, or the kind of fault."""
    expected: str
    passed: bool
    before: str | None
    """The earlier answer, if there was one."""
    detail: str
    """The fault's account, or what the robot says that its call means."""


def outcomes_of(
    cases: Sequence[Case], entrant_for: Callable[[str], Entrant], move_time: float
) -> Iterator[Outcome]:
    """Each case's outcome. Users' robots answer from processes of their own."""
    with ExitStack() as stack:

        @cache
        def players(game: str, rules: Rules) -> list[Player]:
            remote = RemotePlayers(game_named(game), rules, [entrant_for(game)] * 4, move_time)
            return stack.enter_context(closing(remote)).players

        for case in cases:
            position = case._position
            play = BoardInPlay.at(position, players(position.game.name, position.rules))
            player, detail = play.players[play.seat_to_act()], ""
            try:
                answer = play.take(*play.ask(checked=True))
                if not (passed := case._passes(answer)) and isinstance(answer, position.game.call):
                    detail = player.explain([*position.actions, answer]) or ""
            except SeatFault as fault:
                answer, passed, detail = fault.kind, False, fault.detail
            yield Outcome(str(case), str(answer), case._expected, passed, None, detail)


def since_last_time(robot: str, cases: Sequence[Case], found: Sequence[Outcome]) -> list[Outcome]:
    """The outcomes, each with the answer that a robot of this name last gave in this folder."""
    name = sha256(f"{Path.cwd()} {robot}".encode(errors="replace")).hexdigest()[:16]
    path, earlier = cache_folder() / f"suite-1-{name}.json", {}
    with suppress(OSError, ValueError, TypeError):
        earlier = dict(json.loads(path.read_bytes()))
    pairs = list(zip(cases, found, strict=True))
    with suppress(OSError), replacing(path) as draft:
        draft.write_text(json.dumps(earlier | {case._key: each.answer for case, each in pairs}))
    return [each._replace(before=earlier.get(case._key)) for case, each in pairs]
