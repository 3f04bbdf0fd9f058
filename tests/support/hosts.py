"""Hosts that are namespaces of this machine, on a network of their own with no route out.

Each has its own processes, name and temporary folder. Ending a host's first process ends them all.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest

NAMESPACES = ["--net", "--pid", "--uts", "--mount"]
WAIT = "echo up; exec 3<&0; cat <&3 & wait"  # It ends with the test, whose pipe it reads.
QUIET_NODE = ["--disable-usage-stats", "--object-store-memory=200000000", "--num-gpus=0"]


def _enter(pid, *namespaces):
    return ["nsenter", f"--target={pid}", "--user", "--preserve-credentials", *namespaces]


class Host:
    def __init__(self, network, name, number):
        self.network, self.name, self.address = network, name, f"10.77.0.{number}"
        self.disk = Path(f"disk-{name}").absolute()
        self.disk.mkdir(exist_ok=True)
        self._port = f"port{secrets.token_hex(4)}"
        script = f'mount --bind "$0" {network.temporary} && hostname {name} && {{ {WAIT}; }}'
        line = ["unshare", *NAMESPACES, "--fork", "--mount-proc", "sh", "-c", script, self.disk]
        outer = network.start([*_enter(network.pid, "--net"), *line])
        [self._first] = psutil.Process(outer.pid).children()
        network.stack.callback(self.kill)
        network.ip(f"link add {self._port} type veth peer name eth0 netns {self._first.pid}")
        network.ip(f"link set {self._port} master switch up")
        for order in ("link set lo up", "link set eth0 up", f"addr add {self.address}/24 dev eth0"):
            self.run("ip", *order.split())

    def line(self, *words, cwd=".", **variables):
        """The command line that runs `words` on this host."""
        settings = [f"{key}={value}" for key, value in (self.network.settings | variables).items()]
        inside = ["env", f"--chdir={Path(cwd).absolute()}", *settings, *map(str, words)]
        return [*_enter(self._first.pid, *NAMESPACES), *inside]

    def run(self, *words, status=0, **options):
        """What a command prints. A file takes it, since daemons would keep a pipe open."""
        with tempfile.TemporaryFile("w+") as output:
            line = self.line(*words, **options)
            code = subprocess.call(line, stdout=output, stderr=output, timeout=300)
            output.seek(0)
            text = output.read()
        assert code == status, text
        return text

    def start_ray(self, *flags, **options):
        own = f"--node-ip-address={self.address}", '--resources={"TPU": 0}'
        self.run("ray", "start", *QUIET_NODE, *own, *flags, **options)

    def kill(self):
        if self._first.is_running():
            self._first.kill()
            self._first.wait(30)

    def unplug(self):
        self.network.ip(f"link set {self._port} nomaster")

    @contextmanager
    def cut_off(self):
        self.unplug()
        yield
        self.network.ip(f"link set {self._port} master switch")

    def robot_folders(self):
        return list(self.disk.glob("trickwise-robots-*"))


class Network:
    def __init__(self, stack):
        self.stack, self._count = stack, 0
        self.temporary = tempfile.mkdtemp(prefix="tw", dir="/tmp")  # A socket's path must be short.
        stack.callback(os.rmdir, self.temporary)
        self.pid = self.start(["unshare", "--map-root-user", "--net", "sh", "-c", WAIT]).pid
        self.ip("link add switch up type bridge")
        self.settings = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "TMPDIR": self.temporary,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            # A head sends one report even when told not to.
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "RAY_health_check_period_ms": "1000",
            "RAY_health_check_timeout_ms": "3000",
        }

    def start(self, line):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = self.stack.enter_context(subprocess.Popen(line, **pipes))
        assert process.stdout.readline() == b"up\n"
        return process

    def ip(self, order):
        subprocess.run([*_enter(self.pid, "--net"), "ip", *order.split()], check=True)

    def host(self, name):
        """A new host. One with an earlier host's name has its disk."""
        self._count += 1
        return Host(self, name, self._count)


@contextmanager
def closed_network():
    for program in ("unshare", "nsenter", "ip"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    trial = ["unshare", "--map-root-user", *NAMESPACES, "--fork", "--mount-proc", "sh", "-c"]
    script = "ip link add switch type bridge && ip link add left type veth peer name right"
    done = subprocess.run([*trial, script], capture_output=True, text=True, check=False)
    if done.returncode:
        pytest.skip(f"network namespaces cannot be made here: {done.stderr}")
    with ExitStack() as stack:
        yield Network(stack)
