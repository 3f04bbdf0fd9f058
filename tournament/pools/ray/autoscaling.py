"""Tells a cluster's autoscaler how many workers a run can use.

Ray keeps one such request for the whole cluster, and keeps it for ever. So an actor on the head
adds up the demands of all runs, and drops any that is not renewed, as after a kill.
"""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from trickwise.tournament.pools.ray.internals import ON_THE_HEAD

RENEW_SECONDS = 3
LAPSE_SECONDS = 30
ASKING_SECONDS, WITHDRAWING_SECONDS = 60, 10
"""How long a run waits for the actor's reply. A busy head is slow to start the actor."""

Resources = dict[str, float]


def _keeper_class() -> type:
    # A nested class is pickled whole, so the head node needs no Trickwise.
    class DemandKeeper:
        def __init__(self) -> None:
            import threading

            from ray.autoscaler.sdk import request_resources

            self.request = request_resources
            self.demands: dict[str, tuple[float, Sequence[Resources]]] = {}
            self.asked: list[Resources] = []
            self.lock, self.leave_at = threading.RLock(), time.monotonic() + LAPSE_SECONDS
            threading.Thread(target=self.watch, daemon=True).start()

        def demand(self, run: str, workers: Sequence[Resources]) -> None:
            with self.lock:
                self.leave_at = time.monotonic() + 2 * RENEW_SECONDS
                self.demands[run] = time.monotonic() + LAPSE_SECONDS, workers
                self.ask()

        def ask(self) -> None:
            now, demands = time.monotonic(), self.demands.values()
            wanted = [each for lapse, workers in demands if lapse > now for each in workers]
            if wanted != self.asked:
                try:
                    self.request(bundles=wanted)
                except TypeError:  # Earlier releases of Ray take whole amounts only.
                    whole = [{key: math.ceil(n) for key, n in each.items()} for each in wanted]
                    self.request(bundles=[*map(dict, whole)])
                self.asked = wanted

        def watch(self) -> None:
            import ray

            while True:
                time.sleep(1)
                with self.lock, suppress(Exception):  # The head may be busy: try again.
                    self.ask()
                    if not self.asked and time.monotonic() > self.leave_at:
                        ray.kill(ray.get_runtime_context().current_actor)

    return DemandKeeper


class Demand:
    def __init__(self, ray: Any, run: str) -> None:
        self._ray, self._run = ray, run
        self._keepers = ray.remote(num_cpus=0, resources=ON_THE_HEAD)(_keeper_class())
        self._renewed_at = -math.inf
        self.is_made = False

    @property
    def is_due(self) -> bool:
        return time.monotonic() > self._renewed_at + RENEW_SECONDS

    def renew(self, workers: Sequence[Resources], *, wait: bool) -> None:
        """Ask for these workers in place of the earlier ones, and `wait` for the actor's reply."""
        self._renewed_at = time.monotonic()
        if workers or self.is_made:
            keepers = self._keepers.options(
                name="demand", namespace="trickwise", lifetime="detached", get_if_exists=True
            )
            heard = keepers.remote().demand.remote(self._run, workers)
            if wait:
                self._ray.wait([heard], timeout=ASKING_SECONDS if workers else WITHDRAWING_SECONDS)
            self.is_made = bool(workers)
