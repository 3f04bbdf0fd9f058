"""One decision, judged over all the hands that the player could not rule out."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import stdtrit

from trickwise.core.errors import UsageError, brief
from trickwise.core.log import log
from trickwise.core.positions.record import read_record, write_record
from trickwise.core.seats import SEATS, Seat
from trickwise.core.text.diagram import paragraphs
from trickwise.core.visibility import table_text
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.search.worlds import MOST_WORLDS, equivalent_actions
from trickwise.tournament.pools.ray.connection import needs_ray_at_once
from trickwise.tournament.pools.ray.map import ray_map
from trickwise.tournament.progress import Progress
from trickwise.tournament.workers.inspector import admit_recorded, admitted
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.workbench.study import trials

LONG_SECONDS = 12
"""Work shorter than this stays in this process, since starting Ray would not pay."""
TASK_SECONDS = 2
LEAST_ROLLOUTS = 10
TIMED_TRIALS = 3


@dataclass(frozen=True)
class Choice:
    """How often a robot chose some equivalent `actions`, or else failed as `fault` says."""

    actions: tuple[str, ...]
    times: int
    fault: str | None = None


@dataclass(frozen=True)
class Option:
    """An action's result. `low` and `high` bound its gap to the best, all together at 95%."""

    actions: tuple[str, ...]
    mean: float
    difference: float
    low: float
    high: float


@dataclass(frozen=True)
class Rollouts:
    options: tuple[Option, ...]
    """The actions that were tried, best first."""
    deals: int
    questioned: str | None
    faults: int
    """Moves at which a robot failed, and a built-in one moved in its place."""

    @property
    def was_wrong(self) -> bool | None:
        """Whether another action is surely better than the questioned one. None without one."""
        return None if self.questioned is None else self._option(self.questioned).high < 0

    @property
    def verdict(self) -> str:
        best, *rest = self.options
        name = " or ".join(best.actions)
        if not rest:
            return f"There is no real choice: {name}."
        if self.questioned is None or self.questioned in best.actions:
            who = f"{self.questioned} was right: it" if self.questioned else name
            doubts = [action for each in rest if each.high >= 0 for action in each.actions]
            close = f", though {', '.join(doubts)} may be as good" if doubts else ""
            return f"{who} scores best{close}."
        own = self._option(self.questioned)
        cost = f"{-own.difference:.1f} (95%: {0 - own.high:.1f} to {0 - own.low:.1f})"
        if self.was_wrong:
            return f"{self.questioned} was wrong: {name} scores more, by {cost}."
        return f"{self.questioned} is not shown to be wrong: {name} leads it by {cost}."

    def _option(self, action: str) -> Option:
        return next(option for option in self.options if action in option.actions)


class Study:
    """A study of the position in `record`. `robot`, if given, takes all four seats.

    By default long work goes to Ray; `workers` of 0 keeps it here. The results are the same.
    """

    def __init__(
        self,
        record: str,
        *,
        robot: object = None,
        seed: str = "study",
        workers: int | None = None,
        progress: bool = False,
        address: str | None = None,
    ) -> None:
        self._position = read_record(record)
        self._table = self._position.table()
        if self._table.to_act is None:
            raise UsageError("that hand is over: choose a move to study")
        self._seat, self._view = self._table.to_act, self._table.view()
        self._seats = SEATS[: self._table.rulebook.seats]
        self._robot, self._seed = robot, str(seed)
        self._workers, self._address, self._progress = workers, address, progress
        self._groups = [tuple(group) for group in equivalent_actions(self._view)]

    def __str__(self) -> str:
        names = tuple(entrant.name for entrant in self._entrants)
        position = self._position
        return paragraphs(
            table_text(position.game, self._table, self._seat, names),
            f"Questioned: {position.questioned}" if position.questioned else "",
            f"Comment: {position.comment}" if position.comment else "",
        )

    def repeat(self, times: int = 100) -> list[Choice]:
        """Ask the robot again and again, with fresh random numbers. Commonest first."""
        group_of = {action: group for group in self._groups for action in group}
        answers = self._run(trials.choice, _checked(times, 1), ())
        return [
            Choice((), count, answer) if isinstance(answer, str) else Choice(answer, count)
            for answer, count in Counter(group_of.get(a, a) for a in answers).most_common()
        ]

    def beliefs(self, deals: int = 10_000) -> dict[str, dict[Seat, float]]:
        """For each card that the player cannot see, the chance that each hidden hand holds it."""
        worlds = trials.worlds_of(replace(self._position, seed=self._seed), _checked(deals, 1))
        faced = self._position.game.faced(self._view)
        hidden = [seat for seat in self._seats if not faced.get(seat) and worlds[0].hands[seat]]
        held = Counter((c, seat) for w in worlds for seat in hidden for c in w.hands[seat])
        return {
            card: {seat: held[card, seat] / deals for seat in hidden}
            for card in sorted({card for card, _ in held}, reverse=True)
        }

    def rollouts(self, deals: int = 200) -> Rollouts:
        """Have the robots play the hand out after each action, in the same sampled deals."""
        questioned = self._position.questioned
        actions = [questioned if questioned in group else group[0] for group in self._groups]
        rows = np.array(self._run(trials.rollout, _checked(deals, LEAST_ROLLOUTS), actions), float)
        gains, faults = rows[:, :-1], int(rows[:, -1].sum())
        means = gains.mean(axis=0)
        order = sorted(range(len(actions)), key=lambda at: (-means[at], actions[at] != questioned))
        leads = gains - gains[:, order[:1]]
        # The best action is chosen on these same deals, so apply Bonferroni over all pairs.
        t = -stdtrit(deals - 1, 0.025 / max(math.comb(len(actions), 2), 1))
        gaps, reaches = leads.mean(axis=0), t * leads.std(axis=0, ddof=1) / np.sqrt(deals)
        figures = np.array([means, gaps, gaps - reaches, gaps + reaches]).T.tolist()
        options = tuple(Option(self._groups[at], *figures[at]) for at in order)
        return Rollouts(options, deals, questioned, faults)

    def redeal(self, number: int = 1) -> str:
        """The record of the same position in one deal that fits it, for `Table.from_position`."""
        position = trials.redealt(replace(self._position, seed=f"{self._seed} {number}"))
        robots = tuple(entrant.reference for entrant in self._entrants)
        return write_record(replace(position, robots=robots))

    @cached_property
    def _entrants(self) -> list[Entrant]:
        game, references = self._position.game, self._position.robots
        if self._robot is not None:
            return [admitted(self._robot, game.name, in_process=False)] * len(self._seats)
        if people := [seat for seat in self._seats if references[seat] is None]:
            usual, seats = game.robots.usual, ", ".join(people)
            log.warning("The record names no robot for %s, so %s sits there.", seats, usual)
        return admit_recorded(references, game)

    def _run(self, trial: Callable[..., Any], count: int, actions: Sequence[Any]) -> list[Any]:
        task = trials.Trials(trial, write_record(self._position), self._seed, actions, range(count))
        outcomes: list[Any] = []
        with closing(Progress(0, count, shown=self._progress, unit="deals")) as bar:
            for outcome in self._outcomes(task):
                outcomes.append(outcome)
                bar.advance(1)
        return outcomes

    def _outcomes(self, task: trials.Trials) -> Iterator[Any]:
        """Work here until the pace shows that the rest is worth sharing out."""
        shares: list[range] = []
        with closing(trials.outcomes_of(task, self._entrants, ProcessSettings())) as here:
            yield next(here)  # It is not timed, since the robots' processes start in it.
            started = time.monotonic()
            for timed, outcome in enumerate(here, 1):
                yield outcome
                seconds = time.monotonic() - started
                is_timed = timed >= TIMED_TRIALS or seconds > LONG_SECONDS
                if is_timed and outcome != trials.TIMEOUT:
                    shares = self._shares(task.numbers[timed + 1 :], seconds / timed)
                if shares:
                    break
        tasks = [task._replace(numbers=share) for share in shares]
        for done in ray_map(trials.run_trials, tasks, self._workers, self._address, self._entrants):
            yield from done
            if trials.TIMEOUT in done:
                return

    def _shares(self, numbers: range, pace: float) -> list[range]:
        """The trials cut into tasks for Ray, or none if they are better finished here."""
        is_asked = needs_ray_at_once(self._address)
        if self._workers == 0 or (not is_asked and pace * len(numbers) < LONG_SECONDS):
            return []
        size = max(1, int(TASK_SECONDS / pace))
        return [numbers[at : at + size] for at in range(0, len(numbers), size)]


def _checked(count: int, least: int) -> int:
    if type(count) is not int or not least <= count <= MOST_WORLDS:
        raise UsageError(f"ask for {least} to {MOST_WORLDS:,}, not {brief(count)}")
    return count
