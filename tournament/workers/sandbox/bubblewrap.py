"""The command line that makes a sandbox, and the check that this machine can make one."""

import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.tournament.workers.output import scratch_file
from trickwise.tournament.workers.sandbox.installed import SYSTEM_PATH, visible_paths
from trickwise.tournament.workers.sandbox.system_calls import compiled_filter

MAX_PROCESSES = 128
"""Threads count as processes."""
TEMPORARY_BYTES = 128 << 20
SHARED_MEMORY_BYTES = 16 << 20
NOBODY = "65534"
APPARMOR_SETTING = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


class NoSandbox(UsageError):
    """A sandbox could not be made. That is no robot's failure, and it stops the run."""


def no_sandbox(cause: str) -> NoSandbox:
    return NoSandbox(
        f"no sandbox can be made on {socket.gethostname()}, so no robot was run there: {cause}"
    )


@contextmanager
def filter_file() -> Iterator[int]:
    descriptor = scratch_file()
    try:
        os.pwrite(descriptor, compiled_filter(), 0)
        yield descriptor
    finally:
        os.close(descriptor)


def sandbox_words(
    mounts: Mapping[str, str], folder: str, seccomp: int, memory: int, processes: int
) -> list[str]:
    """The words to put before a command. `mounts` has the real path for each that it may read."""
    bwrap = str(shutil.which("bwrap"))
    words, sources = [], list(mounts.values())
    if os.getuid() == 0:
        # The kernel's limit on processes does not apply to root. So an outer sandbox mounts the
        # files, which only root may be able to reach, and runs the inner one as `nobody`.
        sources = [f"/files/{number}" for number in range(len(mounts))]
        words = [bwrap, "--die-with-parent", "--unshare-pid", "--dir", "/files"]
        for place, source in zip(sources, mounts.values(), strict=True):
            words += ["--ro-bind", source, place]
        for path in visible_paths([bwrap]):
            words += ["--dir", os.path.dirname(path), "--ro-bind", path, path]  # noqa: PTH120
        # The kernel mounts a new /proc only where a whole one is in sight.
        words += ["--proc", "/proc", "--bind", "/proc", "/whole-proc", "--dev", "/dev"]
        words += ["--dir", "/tmp", "--cap-drop", "ALL"]
        words += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        words += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
    words += [bwrap, "--die-with-parent", "--unshare-all", "--unshare-user", "--disable-userns"]
    words += ["--hostname", "sandbox", "--seccomp", str(seccomp)]
    words += ["--proc", "/proc", "--dev", "/dev"]
    words += ["--size", str(TEMPORARY_BYTES), "--tmpfs", "/tmp"]
    words += ["--size", str(SHARED_MEMORY_BYTES), "--tmpfs", "/dev/shm"]
    for place, source in zip(mounts, sources, strict=True):
        words += ["--ro-bind", source, place]
    words += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", folder]
    limits = f"--nproc={processes}", f"--data={memory}", f"--fsize={TEMPORARY_BYTES}", "--core=0"
    return [*words, "prlimit", *limits]


@cache
def check_available() -> None:
    """Make a sandbox and see that its cap on processes holds, or else raise `NoSandbox`."""
    if not sys.platform.startswith("linux"):
        raise no_sandbox("--sandbox needs Linux")
    if not shutil.which("bwrap"):
        raise no_sandbox("bubblewrap (bwrap) is not installed. Try: apt install bubblewrap")
    mounts = {path: path for path in visible_paths([])}
    try:
        with filter_file() as seccomp:
            words = sandbox_words(mounts, "/", seccomp, 1 << 30, processes=1)
            done = subprocess.run(
                [*words, "/bin/sh", "-c", "echo started; /bin/true && echo forked"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                pass_fds=[seccomp],
                env={"PATH": os.pathsep.join(SYSTEM_PATH)},
                timeout=60,
                check=False,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise no_sandbox(str(getattr(error, "strerror", None) or error)[-300:]) from None
    if b"started" not in done.stdout:
        said = done.stderr.decode(errors="replace").strip() or f"status {done.returncode}"
        raise no_sandbox(f"{said}\n{_remedy(said)}")
    if b"forked" in done.stdout:
        raise no_sandbox("its kernel does not cap the sandbox's processes")


def _remedy(said: str) -> str:
    """What to do about a trial sandbox's failure, given what bubblewrap said."""
    bwrap = os.path.realpath(str(shutil.which("bwrap")))
    if "Unknown option" in said:
        return (
            f"{bwrap} is older than 0.8, as Ubuntu 22.04's is. Put a later one first on PATH:\n"
            "  micromamba create -y -p /opt/bubblewrap -c conda-forge bubblewrap\n"
            "  export PATH=/opt/bubblewrap/bin:$PATH"
        )
    is_restricted = APPARMOR_SETTING.is_file() and APPARMOR_SETTING.read_text().strip() == "1"
    if is_restricted or "uid map: Permission denied" in said or "RTM_NEWADDR" in said:
        profile = f"abi <abi/4.0>, profile trickwise-bwrap {bwrap} flags=(unconfined) {{ userns, }}"
        return (
            "AppArmor forbids user namespaces, as it does on Ubuntu 24.04. Allow bubblewrap's:\n"
            f"  echo '{profile}' | sudo tee /etc/apparmor.d/trickwise-bwrap\n"
            "  sudo apparmor_parser -r /etc/apparmor.d/trickwise-bwrap\n"
            "On a CI runner this does too: "
            "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
        )
    return "It needs bubblewrap 0.8 or later, util-linux, and leave to make user namespaces."
