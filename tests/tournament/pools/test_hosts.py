"""Ray as its users run it: started on several hosts, and sent jobs from a laptop."""

import re
import subprocess
import time
from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, end, family, shard_files, wait_for, write_robot
from support.hosts import closed_network

READER = """
import socket

class Reader(BridgeRobot):
    @classmethod
    def setup(cls):
        cls.points = int(open("book.txt").read(2))
        print("worker", os.getppid(), "of", socket.gethostname())

    def bid(self, view):
        if Path(os.environ["HOME"], "slow").exists():
            time.sleep(0.01)
        return "2H" if view.hand.hcp >= self.points and "2H" in view.legal else "Pass"
"""
MATCH = "match", "reader.py", "bbs", "--boards=4000", "--seed=s", "--move-time=100"


def workers_of(host, folder):
    log = Path(folder, "robots.log")
    return set(re.findall(rf"worker (\d+) of {host.name}", log.read_text() if log.exists() else ""))


@pytest.mark.cluster
def test_a_submitted_job_outlives_its_hosts_and_leaves_no_files(private_home):
    write_robot("project/reader.py", READER)
    Path("project/book.txt").write_text("13" + " " * 5_000_000)
    command(*MATCH, "--workers=0", "--out=../local", cwd="project")
    slow = private_home / "slow"
    slow.touch()
    with closed_network() as network:
        head, big, small, laptop = map(network.host, ("head", "big", "small", "laptop"))
        assert "default" not in head.run("ip", "route")
        head.start_ray("--head", "--num-cpus=0", f"--dashboard-host={head.address}")
        cluster = f"{head.address}:6379"
        big.start_ray(f"--address={cluster}", "--num-cpus=2")
        small.start_ray(f"--address={cluster}", "--num-cpus=1")
        dashboard = {"RAY_ADDRESS": f"http://{head.address}:8265", "cwd": "project"}
        assert "ray job submit" in laptop.run("trickwise", *MATCH, status=2, **dashboard)

        submit = "ray", "job", "submit", "--working-dir=.", "--", "trickwise", *MATCH
        line = laptop.line(*submit, PYTHONUNBUFFERED=1, **dashboard)  # So that it is seen at once.
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as job:
            first = next(line for line in job.stdout if "Playing" in line or "Error" in line)
            assert f"Ray cluster at {cluster}, which now has 3 CPUs on 3 nodes" in first
            out = Path(re.fullmatch(r"Results go to (.*) on head\n", next(job.stdout))[1])
            assert out.parent == private_home / "trickwise-results"
            laptop.kill()

        wait_for(lambda: len(workers_of(big, out)) == 2 and workers_of(small, out), 120)
        [folder] = big.robot_folders()
        assert len(list(folder.rglob("book.txt"))) == 1
        small.unplug()  # As in a power cut, it says no goodbye.
        small.kill()
        with big.cut_off():
            time.sleep(2)
            stored = shard_files(out)
            time.sleep(3)
            assert shard_files(out) == stored
        wait_for(lambda: shard_files(out) != stored)
        slow.unlink()
        jobs = "ray", "job", "list", f"--address={dashboard['RAY_ADDRESS']}"
        wait_for(lambda: "JobStatus.RUNNING" not in head.run(*jobs), 150)
        assert "JobStatus.SUCCEEDED" in head.run(*jobs)
        assert all_rows(out) == all_rows("local")
        assert not big.robot_folders()

        # A host that died could not tidy up, so its next run does.
        assert small.robot_folders()
        small = network.host("small")
        small.start_ray(f"--address={cluster}", "--num-cpus=1")
        big.kill()
        Path("project/position").write_text(trickwise.Results("local").position(1, move=1))
        study = "study", "position", "--with=reader.py", "--repeat=300", "--format=json"
        answer = head.run("trickwise", *study, "--address=auto", cwd="project")
        assert f"Working on the Ray cluster at {cluster}" in answer
        assert command(*study, "--workers=0", cwd="project").stdout in answer
        assert not small.robot_folders()

        # Nor can a driver that is killed.
        slow.touch()
        again = "trickwise", *MATCH, "--out=../killed"
        with subprocess.Popen(head.line(*again, cwd="project", RAY_ADDRESS="auto")) as driver:
            wait_for(lambda: workers_of(small, "killed"))
            assert small.robot_folders()
            end(family(driver)[1:2])
        slow.unlink()
        wait_for(lambda: not small.robot_folders())
