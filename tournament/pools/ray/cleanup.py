"""Ends every process of a local Ray, even if the process that started it has been killed.

Left to themselves, Ray's agents and busy workers take minutes to notice. They are found by a mark
in their environment, which whatever a robot starts inherits too.
"""

import shutil
import sys
import time
from contextlib import suppress

import psutil

MARK = "TRICKWISE_RAY"


def environment_for(folder: str) -> dict[str, str]:
    """The environment variables that mark the processes of the Ray with its files in `folder`."""
    # Ray would otherwise write its processes' titles over their environment.
    return {MARK: folder, "SPT_NOENV": "1"}


def end_ray(folder: str) -> None:
    for _ in range(100):  # One may be starting another meanwhile.
        marked = [each for each in psutil.process_iter() if marked_folder(each) == folder]
        if not marked:
            break
        for process in marked:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.02)
    shutil.rmtree(folder, ignore_errors=True)


def hosts_listened_on(folder: str) -> set[str]:
    hosts = set()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            sockets = process.net_connections("tcp") if marked_folder(process) == folder else []
            hosts |= {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}
    return hosts


def marked_folder(process: psutil.Process) -> str | None:
    """The folder of the local Ray to which another process belongs, if it belongs to one."""
    with suppress(psutil.Error, OSError, SystemError):  # psutil may raise the last on macOS.
        return process.environ().get(MARK) if process != psutil.Process() else None
    return None


if __name__ == "__main__":
    end_ray(sys.argv[1])
