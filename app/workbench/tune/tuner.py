"""Tunes a robot by CMA-ES. Each round is a gauntlet of candidates, all on the same fresh deals."""

import math
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cmaes import CMA

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.folders import open_folders
from trickwise.analysis.matches.head_to_head import match_in
from trickwise.analysis.stats.verdict import MatchResult
from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.core.game import game_named
from trickwise.core.log import log, only_new_warnings
from trickwise.core.text.words import visible
from trickwise.robots.loading.reference import MAX_NAME, Parameter, Reference
from trickwise.robots.loading.resolve import as_reference, resolve
from trickwise.tournament.config.checked_spec import check_spec
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.pools.ray.connection import RayConnection
from trickwise.tournament.pools.ray.pool import greatest_needs
from trickwise.tournament.progress import Progress
from trickwise.tournament.running.run import SetAsideError, run_tournament
from trickwise.tournament.store.fingerprints import (
    as_stored,
    record_of,
    robot_changes,
    with_readings,
)
from trickwise.tournament.store.manifest import is_results_folder, read_manifest
from trickwise.tournament.workers.inspector import Inspector
from trickwise.workbench.tune.folder import tuning_folder
from trickwise.workbench.tune.plot import draw_effects
from trickwise.workbench.tune.space import Values, Varied, values_at
from trickwise.workbench.tune.state import Round, State, Trial, read_state

FEWEST_BOARDS, MOST_BOARDS = 20, 1_000_000
FINAL_SHARE = 0.2
"""The share of the budget that is kept for the final match."""
SETTLED_ROUNDS = 3
"""The result averages the better half of the candidates in this many final rounds."""


class Tuned(NamedTuple):
    parameters: Values
    robot: str
    """The robot with those parameters, as a command line names it."""
    match: MatchResult
    """Of `tuned` against `start`, on deals that the search never saw."""
    plot: Path
    game: str


class Tuner:
    """`spec` has the robot, then the opponent. Its `boards`, if set, is each candidate's."""

    def __init__(self, spec: Spec, space: Sequence[Varied], rounds: int, seconds: float) -> None:
        spec, self._entrants, _ = check_spec(spec)
        self._spec, self._space, self._rounds, self._seconds = spec, space, rounds, seconds
        self._start, self._opponent = map(as_reference, spec.robots)
        self._first_identities = self._identities()
        with closing(Inspector(in_process=False)) as inspector:
            self._halves = {each.name: self._half_with(each, inspector) for each in space}
        if earlier := spec.out and read_state(spec.out):
            pairs = zip(self._entrants, earlier.robots, strict=True)
            self._entrants = [as_stored(*pair, game_named(spec.game)) for pair in pairs]
        stored = earlier.robots if earlier else [None, None]
        records = [*map(record_of, self._entrants, [spec.folder] * 2, stored)]
        rules = spec.checked_rules().as_dict()
        self._state = State(
            game=str(spec.game),
            game_digest=getattr(spec.game, "digest", ""),
            rules=rules,
            assigner=spec.assigner and str(spec.assigner),
            seed=spec.seed or "",
            robots=records,
            space=list(space),
        )

    def run(self) -> Tuned:
        spec = self._spec
        with ExitStack() as stack:
            found = tuning_folder(spec.out, self._state)
            self._folder, self._state = stack.enter_context(found)
            self._state.seed = self._state.seed or secrets.token_hex(16)
            self._state.save(self._folder)
            self._ray = None
            if spec.workers != 0:
                needs = greatest_needs(self._entrants)
                connection = RayConnection(spec.address, spec.workers, needs)
                self._ray = stack.enter_context(closing(connection))
                log.info("Playing %s.", connection.place)
            stack.enter_context(only_new_warnings())
            self._search()
            best = self._best()
            match = self._final_match(best)
            plot = self._folder / "effects.svg"
            draw_effects(self._state, best, match.unit, plot)
            self._state.is_finished = True
            self._state.save(self._folder)
            return Tuned(best, str(self._with(best)), match, plot, game_named(spec.game).reference)

    def _half_with(self, varied: Varied, inspector: Inspector) -> int:
        """Which of a joined robot's halves has a parameter. Its extreme values are tried too."""
        mentions, errors = self._start.mentions, []
        order = sorted(
            range(len(mentions)), key=lambda at: varied.name not in mentions[at].parameters
        )
        for half in order:
            refusals = []
            for value in varied.ends or varied.choices:
                robot = _with_parameter(self._start, half, varied.name, value)
                try:
                    inspector.admit(resolve(robot, self._spec.game), self._spec.game)
                except UsageError as error:
                    refusals.append(error)
            if not refusals:
                return half
            errors += refusals
        raise next((each for each in errors if "unknown parameter" not in str(each)), errors[0])

    def _with(self, values: Values) -> Reference:
        robot = replace(self._start, alias=None)
        for name, value in values.items():
            robot = _with_parameter(robot, self._halves[name], name, value)
        return robot

    def _search(self) -> None:
        state = self._state
        axes = max(2, sum(each.axes for each in self._space))  # CMA-ES needs two.
        seed = int.from_bytes(sha256(state.seed.encode()).digest()[:4])
        size = 6 + int(4 * math.log(axes))
        bounds = np.array([[0.0, 1.0]] * axes)
        optimiser = CMA(np.full(axes, 0.5), 0.3, bounds, seed=seed, population_size=size)
        total, shown = max(self._rounds, len(state.rounds)), bool(self._spec.progress)
        with closing(Progress(len(state.rounds), total, shown=shown, unit="rounds")) as bar:
            for number in range(total):
                points = [optimiser.ask().tolist() for _ in range(size)]
                if number == len(state.rounds):
                    self._consider_ray(total - number)
                    state.rounds.append(self._play_round(number + 1, points))
                    state.save(self._folder)
                    shutil.rmtree(self._folder / f"round-{number + 1}")
                    bar.advance(1, ", ".join(f"{k}={v}" for k, v in self._best().items()))
                trials = state.rounds[number].trials
                optimiser.tell([(np.array(each.point), -_merit(each)) for each in trials])

    def _consider_ray(self, rounds_left: int) -> None:
        """Start one Ray for all the rounds that remain, if they are long enough for it."""
        rounds, seconds = self._state.rounds, self._seconds * rounds_left / self._rounds
        if self._spec.boards:
            seconds = rounds[-1].seconds * len(rounds[-1].trials) * rounds_left if rounds else 0
        if self._ray and self._ray.consider(seconds):
            _ = self._ray.ray

    def _play_round(self, number: int, points: list[list[float]]) -> Round:
        candidates = [values_at(self._space, point) for point in points]
        robots = {
            str(robot): robot for robot in map(self._with, candidates) if self._can_play(robot)
        }
        values_of = {str(self._with(values)): values for values in candidates}
        names = {text: _name_of(at, values_of[text]) for at, text in enumerate(robots, 1)}
        if not robots:
            raise TrickwiseError(f"no candidate of round {number} could play: narrow --vary")
        entries = [replace(robots[text], alias=name) for text, name in names.items()]
        field = [replace(self._opponent, alias="opponent"), *entries]
        share = (1 - FINAL_SHARE) / self._rounds
        started = time.monotonic()
        boards = self._spec.boards or self._boards_in(share, len(entries))
        folder = self._play(f"round-{number}", field, boards, format="gauntlet", audit=False)
        with closing(Dataset(open_folders([folder]), lean=True)) as dataset:
            rows = dataset.figures("FROM head_to_head WHERE opponent = 'opponent'")
            boards = dataset.manifest.boards
        margins = {row["robot"]: row["mean"] for row in rows}
        trials = [
            Trial(point, values, margins.get(names.get(str(self._with(values)))))
            for point, values in zip(points, candidates, strict=True)
        ]
        return Round(boards, (time.monotonic() - started) / len(entries), trials)

    def _can_play(self, robot: Reference) -> bool:
        """Values that pass one by one may clash, as the two ends of a range in a table can."""
        try:
            if self._entrants[0].is_built_in:
                check_spec(replace(self._spec, robots=[robot, robot]))
        except UsageError as error:
            log.warning("Some candidates cannot play: %s", str(error).partition(": ")[2])
            return False
        return True

    def _boards_in(self, share: float, pairings: int) -> int:
        """The boards that so many pairings can play in a share of the budget, at the last pace."""
        if not self._state.rounds:
            return FEWEST_BOARDS
        last = self._state.rounds[-1]
        boards = last.boards * share * self._seconds / (last.seconds * pairings)
        # Early rounds are mostly set-up, so the pace rises as they grow.
        return int(min(max(boards, FEWEST_BOARDS), MOST_BOARDS))

    def _best(self) -> Values:
        better = []
        for each in self._state.rounds[-SETTLED_ROUNDS:]:
            ranked = sorted(each.trials, key=_merit, reverse=True)[: len(each.trials) // 2]
            better += [trial.values for trial in ranked if trial.margin is not None]
        return {v.name: v.middle_of([values[v.name] for values in better]) for v in self._space}

    def _final_match(self, best: Values) -> MatchResult:
        robots = [replace(self._with(best), alias="tuned"), replace(self._start, alias="start")]
        if is_paired := str(self._opponent) != str(self._start):
            robots.append(replace(self._opponent, alias=self._opponent.alias or "opponent"))
        boards = 5 * self._spec.boards if self._spec.boards else self._boards_in(FINAL_SHARE, 2)
        name = f"final-{len(self._state.rounds)}"
        folder = self._play(name, robots, boards, is_paired=is_paired)
        return match_in(folder, "tuned", "start")

    def _play(self, name: str, robots: list[Reference], boards: int, **more: Any) -> Path:
        out = self._folder / name
        if is_results_folder(out):  # It was interrupted, or is being read again.
            boards = read_manifest(out).boards
        seed = f"{self._state.seed} {name}"
        spec = replace(self._spec, robots=robots, boards=boards, seed=seed, out=out, **more)
        with suppress(SetAsideError):
            run_tournament(replace(spec, progress=False, skip_ties=True))
        if self._identities() != self._first_identities or self._have_reads_changed(out):
            shutil.rmtree(out)
            raise UsageError(
                "a robot's files have changed during the tuning: undo that to carry on"
            )
        return out

    def _identities(self) -> object:
        """A value that changes with any edit of the two robots, which each round loads afresh."""
        return [resolve(each, self._spec.game).identity for each in (self._start, self._opponent)]

    def _have_reads_changed(self, out: Path) -> bool:
        """Whether a file that the robots are known to read differs. It notes those of a round."""
        game, known = game_named(self._spec.game), self._state.robots
        for was, entrant in zip(known, self._entrants, strict=True):
            if any(robot_changes(was, record_of(entrant, self._spec.folder, was), game)):
                return True
        if out.name.startswith("round"):
            opponent, candidate, *_ = read_manifest(out).robots
            for at, played in enumerate((candidate, opponent)):
                if len(played.fingerprints) == len(known[at].fingerprints):
                    known[at] = with_readings(known[at], [p.loaded for p in played.fingerprints])
        return False


def _name_of(number: int, values: Values) -> str:
    """A candidate's name, which shows its values in any message about it."""
    listed = ", ".join(f"{name}={value}" for name, value in values.items())
    return visible(f"candidate {number} ({listed})")[:MAX_NAME]


def _merit(trial: Trial) -> float:
    return -1e30 if trial.margin is None else trial.margin


def _with_parameter(robot: Reference, half: int, name: str, value: Parameter) -> Reference:
    mentions = list(robot.mentions)
    mentions[half] = replace(mentions[half], parameters={**mentions[half].parameters, name: value})
    return replace(robot, mentions=tuple(mentions))
