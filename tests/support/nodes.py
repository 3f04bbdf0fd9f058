"""A Ray cluster of several nodes on loopback, run in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager

from support.commands import end, family

SERVE = """
import json, os, sys
from unittest.mock import patch
from trickwise.tournament.pools.ray.internals import on_loopback

with on_loopback():
    from ray.cluster_utils import Cluster

    plain = {"num_gpus": 0, "resources": {"TPU": 0}, "object_store_memory": 10**8}
    head = {"num_cpus": 0, "include_dashboard": False}
    cluster = Cluster(initialize_head=True, head_node_args=plain | head)
    print("at", cluster.address, flush=True)
    nodes = []
    for line in sys.stdin:
        order = json.loads(line)
        if "kill" in order:
            cluster.remove_node(nodes[order["kill"]], allow_graceful=False)
        else:
            with patch.dict(os.environ, order.pop("environment")):
                nodes.append(cluster.add_node(**plain | order))
        print(len(nodes) - 1, flush=True)
"""


class Nodes:
    def __init__(self, process):
        self.process = process
        self.address = next(line.split()[1] for line in process.stdout if line.startswith("at "))
        assert self.address.startswith("127.0.0.1:")
        self.started = []

    def add(self, environment=None, **resources):
        return self._order({"num_cpus": 1, "environment": environment or {}, **resources})

    def kill(self, node):
        self._order({"kill": node})

    def _order(self, order):
        self.started += family(self.process)
        print(json.dumps(order), file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline())


@contextmanager
def loopback_cluster():
    """Its head has no CPUs, so only the nodes that are added play."""
    folder = tempfile.mkdtemp(prefix="tw", dir="/tmp")  # A socket's path must be short.
    with subprocess.Popen(
        [sys.executable, "-c", SERVE],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=folder,
        # Ray would take a quarter of a minute to miss a dead node.
        env=os.environ | {"RAY_TMPDIR": folder, "RAY_health_check_period_ms": "500"},
    ) as process:
        nodes = None
        try:
            nodes = Nodes(process)
            yield nodes
        finally:
            end(family(process) + (nodes.started if nodes else []))
            shutil.rmtree(folder, ignore_errors=True)
