"""Containers, Macs and other releases of Ray, as far as this machine can stand in for them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.commands import COMMAND, all_rows, command, logged, refusal, shard_files, write_robot
from support.systems import lacking

NOT_LINUX = """
import os, select, socket
del os.memfd_create, os.sched_getaffinity, os.O_DIRECT, select.POLLRDHUP, socket.TCP_QUICKACK
os.environ["TRICKWISE_PLAIN_BITS"] = "1"
"""
CHANGED_RAY = """
import subprocess, sys, ray
from ray._private import node, services, utils
from trickwise.commands.main import trickwise
{change}
trickwise(["match", "bbs+passive", "passive+basic"])
"""


def in_container(limits, *arguments):
    """Run the command with these files in place of the system's cgroups."""
    for name, text in limits.items():
        Path("cgroup", name).parent.mkdir(parents=True, exist_ok=True)
        Path("cgroup", name).write_text(text)
    script = 'mount --bind cgroup /sys/fs/cgroup && exec "$@"'
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or subprocess.run([*inside, "true"], check=False).returncode:
        pytest.skip("a mount namespace cannot be made here")
    line = [*inside, *COMMAND, *arguments]
    return subprocess.run(line, capture_output=True, text=True, timeout=120, check=False).stderr


@pytest.mark.parametrize(
    "limits",
    [
        {"cpu.max": "50000 100000"},
        {"cpu/cpu.cfs_quota_us": "150000", "cpu/cpu.cfs_period_us": "100000"},
        {"memory.max": "800000000"},
    ],
    ids=["cgroups 2", "cgroups 1", "memory"],
)
def test_a_containers_limits_set_the_number_of_workers(limits):
    line = "match", "bbs+passive", "passive+basic", "--boards=5", "--out=out"
    command(*line, "--workers=0")  # With nothing left to play, Ray need not start.
    assert in_container(limits, *line).startswith("Playing on this machine, with 1 CPU.\n")


def test_a_robot_that_cannot_fit_in_the_container_is_refused():
    write_robot("big.py", "class Big(BridgeRobot):\n    memory_mb = 1500")
    assert "more memory than" in in_container(
        {"memory.max": "1000000000"}, "match", "big.py", "bbs"
    )


@pytest.mark.processes
def test_each_robot_gets_a_thread_for_each_of_its_cpus():
    for name, cpus in (("one", 1), ("two", 2)):
        source = f"""
            class Counter(BridgeRobot):
                cpus = {cpus}

                def bid(self, view):
                    assert int(os.environ["OMP_NUM_THREADS"]) >= self.cpus
                    return "Pass"
        """
        write_robot(f"{name}.py", source)
    environment = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
    line = "run", "one.py", "bbs", "two.py", "--boards=100", "--workers=2", "--out=out"
    command(*line, env=environment | {"RAY_ADDRESS": "local"})
    assert not all_rows("out")["faults"]


@pytest.mark.processes
@pytest.mark.skipif(sys.platform != "linux", reason="there is nothing to turn off")
def test_a_run_without_what_only_linux_has_gives_the_same_rows(tmp_path):
    write_robot(
        "crasher.py",
        """
        class Crasher(BridgeRobot):
            def bid(self, view):
                if view.hand.hcp == 22:
                    print("falling, with memfd:", hasattr(os, "memfd_create"))
                    ctypes.string_at(0)
                return "Pass"
        """,
    )
    Path("temporary").symlink_to(tmp_path)  # As /var and /tmp are on a Mac.
    mac = lacking(NOT_LINUX) | {"TMPDIR": str(tmp_path / "temporary")}
    for out, options in (("mac", {"env": mac}), ("linux", {})):
        command("match", "crasher.py", "bbs", "--boards=400", "--seed=s", f"--out={out}", **options)
    assert all_rows("mac") == all_rows("linux")
    assert all_rows("mac")["faults"]
    assert set(logged("mac")) == {"falling, with memfd: False"}
    command(
        "match",
        "bbs+passive",
        "passive+basic",
        "--boards=50000",
        "--workers=0",
        "--out=large",
        env=mac,
    )
    assert max(path.stat().st_size for path in shard_files("large")) > 1 << 20


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("del node.Node.start_api_server", "it has no ray._private.node.Node.start_api_server"),
        ("del utils.get_num_cpus", "it has no ray._private.utils.get_num_cpus"),
        (
            "node.Node.start_gcs_server = lambda *_: services.ConsolePopen(['touch', 'started'])",
            "it would start `touch started`",
        ),
        (
            "ray.util.get_node_ip_address = services.get_node_ip_address = "
            "lambda: services.node_ip_address_from_perspective('127.0.0.1:9')",
            "it would look for this machine's outside address",
        ),
    ],
    ids=["renamed", "removed", "new process", "new route"],
)
def test_a_ray_that_has_changed_is_not_started(change, cause):
    line = [sys.executable, "-c", CHANGED_RAY.format(change=change)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 1
    assert f"off the network: {cause}. Install a tested release" in done.stderr
    assert "Traceback" not in done.stderr
    assert not Path("started").exists()


@pytest.mark.processes
def test_an_address_from_the_environment_is_named_as_such():
    line, dead = (
        ("match", "bbs+passive", "passive+basic", "--boards=5"),
        os.environ | {"RAY_ADDRESS": "127.0.0.1:9"},
    )
    assert "from RAY_ADDRESS: --address local" in refusal(*line, status=1, env=dead)
    assert not Path("results").exists()
    assert command(*line, "--workers=0", env=dead).stderr.startswith("Playing in this process")
    assert command(*line, "--address=local", env=dead).stderr.startswith("Playing on this machine")


@pytest.mark.processes
def test_results_are_kept_out_of_the_folder_that_ray_removes_after_a_job(tmp_path):
    job = tmp_path / "runtime_resources/working_dir_files/_ray_pkg_1"
    job.mkdir(parents=True)
    line, home = (
        ("match", "bbs+passive", "passive+basic", "--workers=0"),
        os.environ | {"HOME": str(tmp_path)},
    )
    command(*line, "--boards=5", "--seed=s", f"--out={tmp_path / 'laptop'}")
    shutil.copytree(tmp_path / "laptop", job / "sent")
    for out in ("sent", "results/new"):
        command(*line, "--boards=9", f"--out={out}", cwd=job, env=home)
        command("leaderboard", out, cwd=job, env=home)
    shutil.rmtree(job)
    assert len(all_rows("trickwise-results/new")["results"]) == 18
    assert all_rows("trickwise-results/sent")["results"][:10] == all_rows("laptop")["results"]
