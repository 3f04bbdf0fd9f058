"""Plays shards as Ray tasks."""

from collections.abc import Sequence
from contextlib import closing
from itertools import combinations

from trickwise.robots.lookup.entrant import Entrant, Needs
from trickwise.tournament.engine.job import Job, Played, PlaySettings, Shard
from trickwise.tournament.pools.node_task import current_run
from trickwise.tournament.pools.ray_connection import RayConnection
from trickwise.tournament.pools.ray_tasks import RayTasks
from trickwise.tournament.workers.isolator import Isolator
from trickwise.tournament.workers.supervisor import Supervisor
from trickwise.tournament.workers.worker import Worker


def greatest_needs(entrants: Sequence[Entrant]) -> Needs:
    pairs = [first.needs.beside(second.needs) for first, second in combinations(entrants, 2)]
    return Needs._make(map(max, zip(*pairs, strict=True)))


class RayPool(RayTasks[Shard]):
    def __init__(self, connection: RayConnection, settings: PlaySettings) -> None:
        super().__init__(connection)
        self._settings = settings

    def play(self, job: Job) -> None:
        bare = job._replace(entrants=(), deal_functions={})
        argument = self._settings, bare, list(job.deal_functions)
        self.submit(job.shard, _play, argument, job.everyone, job.needs)


def _play(argument: tuple[PlaySettings, Job, list[str]], everyone: Sequence[Entrant]) -> Played:
    settings, bare, roles = argument
    functions = dict(zip(roles, everyone[2:], strict=True))
    job, run = bare._replace(entrants=everyone[:2], deal_functions=functions), current_run()
    # A playing process keeps the number of threads with which it was started.
    if (threads := max(1, int(job.needs.cpus))) not in run.kept:
        kind = Isolator if settings.isolate else Supervisor
        run.kept[threads] = run.stack.enter_context(closing(kind(settings)))
    worker: Worker = run.kept[threads]
    return worker.play(job)
