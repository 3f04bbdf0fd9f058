"""Ray's own test autoscaler, which starts its nodes on the head's host."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from support.commands import all_rows, command, end, family, wait_for, write_robot
from support.hosts import QUIET_NODE, closed_network

SLEEPER = """
class Sleeper(BridgeRobot):
    gpus = float(os.environ.get("GPUS", 0))

    def bid(self, view):
        if Path("{slow}").exists():
            time.sleep(0.1)
        return "Pass"
"""


def start_autoscaler(host):
    config = {
        "cluster_name": "test",
        "provider": {
            "type": "fake_multinode",
            "use_node_id_as_ip": True,
            "disable_node_updaters": True,
            "disable_launch_config_check": True,
            "launch_multiple": True,
        },
        "auth": {},
        "head_node_type": "ray.head.default",
        "max_workers": 20,
        "upscaling_speed": 1,
        "idle_timeout_minutes": 0.1,
        "file_mounts": {},
        "cluster_synced_files": [],
        "worker_setup_commands": [],
        "worker_start_ray_commands": [],
    }
    plain = {"TPU": 0, "object_store_memory": 10**8}
    config["available_node_types"] = {
        name: {"resources": plain | resources, "node_config": {}, "max_workers": most}
        for name, resources, most in (
            ("ray.head.default", {"CPU": 0}, 0),
            ("plain", {"CPU": 2}, 10),
            ("gpu", {"CPU": 4, "GPU": 1}, 10),
        )
    }
    Path("cluster.json").write_text(json.dumps(config))
    host.network.settings |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": 0, "RAY_ADDRESS": "auto"}
    flags = "--head", "--num-cpus=0", "--include-dashboard=false", '--resources={"TPU": 0}'
    fake = {"RAY_FAKE_CLUSTER": 1, "AUTOSCALER_UPDATE_INTERVAL_S": 1, "RAY_ADDRESS": ""}
    host.run("ray", "start", *QUIET_NODE, *flags, "--autoscaling-config=cluster.json", **fake)


def monitor_log(host):
    [log] = host.disk.glob("ray/session_2*/logs/monitor.log")
    return log.read_text()


def launches(host):
    return re.findall(r"Adding (\d+) node\(s\) of type (\w+)", monitor_log(host))


def status_of(host):
    return monitor_log(host).rpartition("Autoscaler status")[2]


def requested(host):
    """What the autoscaler was being asked for when it last said."""
    status = status_of(host)
    return (
        re.findall(r"(\{.*\}): (\d+) from request_resources", status)
        if "Demands" in status
        else None
    )


@pytest.mark.cluster
def test_a_run_asks_for_its_full_width_at_once_and_then_lets_go():
    slow = Path("slow").absolute()
    write_robot("sleeper.py", SLEEPER.format(slow=slow))
    match = "match", "sleeper.py", "bbs", "--boards=2000", "--seed=s", "--move-time=100"
    command(*match, "--workers=0", "--out=local")
    slow.touch()
    with closed_network() as network:
        head = network.host("head")
        start_autoscaler(head)
        line = head.line("trickwise", *match, "--workers=3", "--out=out", GPUS=1)
        with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as driver:
            try:
                assert "0 CPUs on 1 node, with up to 3 workers" in driver.stderr.readline()
                [(shape, count)] = wait_for(lambda: requested(head))
                assert ("GPU" in shape, count) == (True, "3")
                wait_for(lambda: launches(head))
                slow.unlink()
                _, messages = driver.communicate(timeout=200)
            finally:
                end(family(driver) if driver.poll() is None else [])
        assert driver.returncode == 0, messages
        # While slow nodes start, Ray may count from stale figures and add spares of its own.
        assert launches(head)[0] == ("3", "gpu")
        assert all_rows("out") == all_rows("local")
        wait_for(lambda: requested(head) == [], 10)
        wait_for(lambda: monitor_log(head).count("Terminating the node") >= 3)
        wait_for(lambda: "Demands" in (status := status_of(head)) and "gpu" not in status)

        before = len(launches(head))
        with subprocess.Popen(head.line("trickwise", "solve", "out", "--workers=4")) as driver:
            try:
                assert wait_for(lambda: launches(head)[before:])[0] == ("2", "plain")
                assert [count for _, count in wait_for(lambda: requested(head))] == ["4"]
            finally:
                end(family(driver)[1:2])
        wait_for(lambda: requested(head) == [])
