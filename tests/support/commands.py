"""Runs the command line as a user does."""

import json
import signal
import subprocess
import sys
import time
import warnings
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from textwrap import dedent

import psutil
from click.testing import CliRunner

import trickwise
from trickwise.commands import main
from trickwise.robots.loading import importer, instances, reads
from trickwise.tournament.workers import side_effects
from trickwise.tournament.workers.output import OutputFile, redirected

COMMAND = [sys.executable, "-P", "-m", "trickwise"]
HEADER = """\
import ctypes, os, sys, time
from pathlib import Path
from trickwise.robots import *
"""


def command(*arguments, status=0, stdin="", cwd=".", own_process=False, **options):
    """Run a command in this process, unless it needs its own or is given options for one."""
    words = list(map(str, arguments))
    # A debugger takes over the process, and a cluster could not displace the tests' shared Ray.
    needs_process = "debug" in words[:1] or any(word.startswith("--address") for word in words)
    if own_process or needs_process or options:
        streams = {"input": stdin, "capture_output": True, "text": True}
        done = subprocess.run([*COMMAND, *words], cwd=cwd, timeout=300, **streams, **options)
    else:
        with chdir(cwd), forgetting_robots():
            done = _in_this_process(words, stdin)
    assert done.returncode == status, done.stderr
    return done


def _in_this_process(words, stdin):
    """What C code or a child writes to the descriptors counts as printed, as do warnings."""
    out, err = OutputFile(), OutputFile()
    with (
        redirected(out.descriptor, 1),
        redirected(err.descriptor, 2),
        warnings.catch_warnings(record=True) as warned,
    ):
        runner = CliRunner(catch_exceptions=False)
        ended = runner.invoke(main.trickwise, words, stdin, prog_name="trickwise")
    stdout, stderr = ended.stdout + out.take().decode(), ended.stderr + err.take().decode()
    stderr += "".join(f"{each.message}\n" for each in warned)
    return subprocess.CompletedProcess(words, ended.exit_code, stdout, stderr)


@contextmanager
def forgetting_robots():
    """Undo the import of any robots, as the end of a command's own process would."""
    path, finders = list(sys.path), list(sys.meta_path)
    records = [importer._finders, importer.added_to_path, reads.noted, reads.unpicklers]
    records += [reads._written, instances._prepared, side_effects.needs_own_process]
    before, modules = [each.copy() for each in records], set(sys.modules)
    for record in records:
        record.clear()
    try:
        yield
    finally:
        roots = tuple(finder.snapshot.root for finder in importer._finders.values())
        for name in sys.modules.keys() - modules:
            if str(vars(sys.modules[name]).get("__file__")).startswith(roots):
                del sys.modules[name]
        sys.path[:], sys.meta_path[:] = path, finders
        for record, earlier in zip(records, before, strict=True):
            record.clear()
            record.update(earlier)


def as_json(*arguments, **options):
    return json.loads(command(*arguments, "--format", "json", **options).stdout)


def refusal(*arguments, status=2, **options):
    """The message of a command that must fail cleanly."""
    done = command(*arguments, status=status, **options)
    assert "Traceback" not in done.stderr
    assert not done.stdout
    return done.stderr


@contextmanager
def running(*arguments, **options):
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background jobs ignore Ctrl-C, and pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )
    try:
        yield process
    finally:
        end(family(process) if process.poll() is None else [])
        process.communicate()


def family(process):
    with suppress(psutil.Error):
        head = psutil.Process(process.pid)
        return [head, *head.children(recursive=True)]
    return []


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def end(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def write_robot(path, source):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(HEADER + dedent(source))


def shard_files(folder):
    return sorted(Path(folder).glob("shards/*.arrow"))


def all_rows(folder):
    """Everything that must reproduce."""
    results = trickwise.Results(folder)
    return {
        view: results.sql(f"FROM {view} ORDER BY ALL") for view in ("results", "swings", "faults")
    }


def logged(folder):
    """The lines of robots.log, each without its robot's name."""
    path = Path(folder, "robots.log")
    return [line.partition(": ")[2] for line in path.read_text().splitlines()]


def other_warnings(text):
    """The lines of a log, less the one that any match of bidders with weak card play gets."""
    return [line for line in text.splitlines() if "the timid bidder gains" not in line]
