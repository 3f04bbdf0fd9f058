"""Plays shards as Ray tasks."""

from collections.abc import Sequence
from contextlib import closing
from itertools import combinations
from typing import NamedTuple

from trickwise.robots.loading.entrant import Entrant, Needs
from trickwise.tournament.engine.job import Job, Played, PlaySettings, Task
from trickwise.tournament.pools.ray.connection import RayConnection
from trickwise.tournament.pools.ray.node_task import current_run
from trickwise.tournament.pools.ray.tasks import RayTasks
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.supervisor import supervised_worker
from trickwise.tournament.workers.worker import Worker


def greatest_needs(entrants: Sequence[Entrant]) -> Needs:
    pairs = [first.needs.beside(second.needs) for first, second in combinations(entrants, 2)]
    return Needs._make(map(max, zip(*pairs, strict=True)))


class RayPool(RayTasks[Task]):
    def __init__(
        self, connection: RayConnection, settings: PlaySettings, process_settings: ProcessSettings
    ) -> None:
        super().__init__(connection, process_settings)
        self._settings = settings

    def play(self, jobs: Sequence[Job]) -> None:
        robots = {each.name: each for job in jobs for each in job.entrants}
        functions = jobs[0].deal_functions
        # Entrants are sent separately from jobs, so that a worker fetches each only once.
        bare = [
            ([each.name for each in job.entrants], job._replace(entrants=(), deal_functions={}))
            for job in jobs
        ]
        work = _Work(self._settings, bare, list(functions))
        everyone = [*functions.values(), *robots.values()]
        self.submit(Task(job.shard for job in jobs), _play, work, everyone, jobs[0].needs)


class _Work(NamedTuple):
    settings: PlaySettings
    jobs: Sequence[tuple[list[str], Job]]
    """Each job without its entrants, after their names."""
    roles: Sequence[str]


def _play(work: _Work, everyone: Sequence[Entrant], process_settings: ProcessSettings) -> Played:
    functions = dict(zip(work.roles, everyone, strict=False))
    robots = {each.name: each for each in everyone[len(functions) :]}
    jobs = [
        job._replace(entrants=[robots[name] for name in names], deal_functions=functions)
        for names, job in work.jobs
    ]
    run = current_run()
    # A playing process keeps the number of threads with which it was started.
    if (threads := max(1, int(jobs[0].needs.cpus))) not in run.kept:
        made = supervised_worker(work.settings, process_settings)
        run.kept[threads] = run.stack.enter_context(closing(made))
    worker: Worker = run.kept[threads]
    return worker.play(*jobs)._replace(node=run.node)
