"""Ends every process of a local Ray, even if the process that started it has been killed.

Left to themselves, Ray's agents and busy workers take minutes to notice. They are found by a mark
in their environment, which whatever a robot starts inherits too.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

MARK = "TRICKWISE_RAY"


def environment_for(folder: str) -> dict[str, str]:
    """The environment variables that mark the processes of the Ray with its files in `folder`."""
    # Ray would otherwise write its processes' titles over their environment.
    return {MARK: folder, "SPT_NOENV": "1"}


def end_ray(folder: str) -> None:
    for _ in range(100):  # One may be starting another meanwhile.
        marked = [each for each in psutil.process_iter() if _is_marked(each, folder)]
        if not marked:
            break
        for process in marked:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.02)
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def watchdog(folder: str) -> Iterator[None]:
    """A shell that runs `end_ray` if this process dies, and costs nothing until then."""
    script = 'read -r _ || exec "$0" -P -m "$1" "$2"'
    with subprocess.Popen(
        ["/bin/sh", "-c", script, sys.executable, __name__, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        try:
            yield
        finally:
            shell.kill()


def _is_marked(process: psutil.Process, folder: str) -> bool:
    with suppress(psutil.Error, OSError):
        return process.environ().get(MARK) == folder and process != psutil.Process()
    return False


if __name__ == "__main__":
    end_ray(sys.argv[1])
