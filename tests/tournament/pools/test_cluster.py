"""Real Ray: a local one stays private, and a cluster needs no shared disk."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

import trickwise
from support.commands import (
    COMMAND,
    alive,
    all_rows,
    command,
    family,
    refusal,
    running,
    shard_files,
    wait_for,
    write_robot,
)
from support.nodes import loopback_cluster
from support.systems import python_path

TRAVELLER = """
from traveller.advice import CALLS

class Traveller(BridgeRobot):
    files = ["data/*"]

    def __init__(self, book, pause=0):
        self.pause = pause

    @classmethod
    def setup(cls, book):
        print("on node", os.environ.get("NODE"), "from", __file__)
        [file] = (Path(__file__).parent / "data").iterdir()
        cls.points = int(file.read_text()) + int(Path(book).read_text())

    def bid(self, view):
        time.sleep(self.pause)
        if (trap := os.environ.get("TRAP")) and Path(trap).exists():
            Path(trap).unlink()
            time.sleep(600)
        call = view.rng.choice(CALLS)
        return call if view.hand.hcp >= self.points and call in view.legal else "Pass"
"""


def log_of(folder):
    path = Path(folder, "robots.log")
    return path.read_text() if path.exists() else ""


@pytest.mark.cluster
def test_nodes_join_and_die_and_the_robot_travels_without_its_files():
    write_robot("home/traveller/__init__.py", TRAVELLER)
    Path("home/traveller/advice.py").write_text("CALLS = ['1NT', '2H', '3C']")
    Path("home/traveller/data").mkdir()
    Path("home/traveller/data/points").write_text("5")
    Path("home/book.txt").write_text("7")
    options = "bbs", "--boards=800", "--seed=s", "--move-time=600"
    robot = "t=traveller:Traveller,book=book.txt"
    command("match", robot, *options, "--workers=0", "--out=../local", cwd="home")
    with loopback_cluster() as nodes:
        line = "match", f"{robot},pause=0.005", *options, "--address", nodes.address
        with running(*line, "--out", Path("out").absolute(), cwd="home") as process:
            # With no node yet, nothing can have read the files by their paths.
            wait_for(lambda: "Waiting for a node" in process.stderr.readline())
            shutil.rmtree("home/traveller")
            Path("home/book.txt").unlink()
            trap = Path("trap").absolute()
            first = nodes.add({"NODE": "one", "TRAP": str(trap)})
            wait_for(lambda: "node one" in log_of("out"))
            trap.touch()  # A dying node could still hand in a shard that was not held up.
            wait_for(lambda: not trap.exists())
            second = nodes.add({"NODE": "two"})
            wait_for(lambda: "node two" in log_of("out"))
            assert process.poll() is None
            nodes.kill(first)
            nodes.kill(second)
            nodes.add({"NODE": "three"})
            _, messages = process.communicate(timeout=200)
        assert process.returncode == 0, messages
        assert "will be replayed" in messages
    assert f"from {Path.cwd()}" not in log_of("out")
    assert all_rows("out") == all_rows("local")


@pytest.mark.cluster
def test_robots_get_what_they_ask_for_and_another_version_is_refused():
    write_robot(
        "hungry.py",
        """
        class Hungry(BridgeRobot):
            cpus, gpus, memory_mb = 2, 1, 10

            @classmethod
            def setup(cls):
                print("on node", os.environ["NODE"], "GPU", os.environ["CUDA_VISIBLE_DEVICES"])
        """,
    )
    old = Path("old/trickwise/core")
    old.mkdir(parents=True)
    (old.parent / "__init__.py").touch()
    (old / "version.py").write_text("VERSION = '0.0.1'")
    with loopback_cluster() as nodes:
        nodes.add({"PYTHONPATH": python_path(Path("old"))})
        message = refusal(
            "match", "bbs+passive", "passive+basic", "--address", nodes.address, status=1
        )
        assert "its Trickwise version is 0.0.1" in message
        nodes.add({"NODE": "big"}, num_cpus=2, num_gpus=1)
        command("match", "hungry.py", "bbs", "--address", nodes.address, "--out=out")
    assert set(log_of("out").splitlines()) == {"hungry.py: on node big GPU 0"}


@pytest.mark.processes
def test_a_dead_address_is_refused_and_leaves_no_folder():
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent:
        closed.bind(("127.0.0.1", 0))
        for port in (closed.getsockname()[1], silent.getsockname()[1]):
            message = refusal(
                "match", "bbs+passive", "passive+basic", f"--address=127.0.0.1:{port}", status=1
            )
            assert f"no Ray cluster answers at 127.0.0.1:{port}" in message
    assert not Path("results").exists()


def test_a_machine_that_is_no_node_is_told_how_to_join():
    alone = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if not shutil.which("unshare") or subprocess.run([*alone, "true"], check=False).returncode:
        pytest.skip("other tests' Ray processes cannot be hidden")
    line = [*alone, *COMMAND, "match", "bbs+passive", "passive+basic", "--address=auto"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 1
    assert "ray job submit" in done.stderr
    assert "ray start --address HEAD:6379 --num-cpus 0" in done.stderr
    assert not Path("results").exists()


def test_a_local_run_refuses_what_it_could_only_wait_for():
    write_robot("gpu.py", "class Net(BridgeRobot):\n    gpus = 1")
    with pytest.raises(trickwise.UsageError, match="--gpus"):
        trickwise.match("gpu.py", "bbs")


@pytest.mark.processes
@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_a_local_run_binds_and_connects_to_loopback_only():
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-s", "300", "-o", "trace", "-e"]
    calls = "trace=bind,connect,sendto,sendmmsg,execve"
    subprocess.run(
        [*trace, calls, *COMMAND, "match", "bbs+passive", "passive+basic"], check=True, timeout=300
    )
    text = Path("trace").read_text(errors="replace")
    hosts = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', text))
    assert hosts
    assert hosts <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    assert "raylet" in text
    assert "dashboard/dashboard.py" not in text  # It would ask cloud metadata services.


@pytest.mark.processes
def test_a_local_run_leaves_no_process_behind():
    started = set()
    with running(
        "match", "bbs+passive", "passive+basic", "--boards=300000", "--out=out"
    ) as process:
        wait_for(lambda: started.update(family(process)) or process.poll() is not None)
    assert shard_files("out")
    assert len(started) > 5
    wait_for(lambda: not alive(started), seconds=3)
