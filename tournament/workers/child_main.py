"""The main loop of a child process: it calls `LoadedRobots`' methods as its parent asks."""

import faulthandler
import json
import os
import pickle
import signal
import sys

from trickwise.core.errors import ERRORS, TrickwiseError
from trickwise.robots.runtime import faults
from trickwise.robots.runtime.parent import Parent, attach_to
from trickwise.robots.runtime.printing import marking_stream
from trickwise.tournament.workers.loaded_robots import LoadedRobots, open_sheet
from trickwise.tournament.workers.output import flush_output


def serve(
    line: int, stack_file: int, sheet_file: int, read_log: int, python: str | None = None
) -> None:
    sys.stdout, sys.stderr = marking_stream(1), marking_stream(2)
    os.set_inheritable(line, False)
    os.set_inheritable(stack_file, False)
    # Ray's workers block some signals, and a child inherits that.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    faulthandler.enable(stack_file, all_threads=False)
    # `chain` lets the signal kill the process after the dump, rather than wake a sleeping robot.
    faulthandler.register(signal.SIGUSR2, stack_file, all_threads=False, chain=True)
    robots = LoadedRobots(open_sheet(sheet_file) if sheet_file >= 0 else None)
    requests = open(line, "rb")  # noqa: SIM115
    replies = open(line, "wb", closefd=False)  # noqa: SIM115

    def send(kind: str, value: object) -> None:
        """Replies are JSON, since reading a pickle would let a robot run code in the parent."""
        replies.write(f"{encode([kind, value])}\n".encode())
        replies.flush()

    encode = json.JSONEncoder(default=vars).encode
    attach_to(Parent(send, read_log, python))
    sys.path += [folder for folder in pickle.load(requests) if folder not in sys.path]
    while True:
        try:
            method, arguments = pickle.load(requests)
        except EOFError:
            return
        try:
            kind, reply = "reply", getattr(robots, method)(*arguments)
        except TrickwiseError as error:
            kind = next(name for name, each in ERRORS.items() if isinstance(error, each))
            reply = faults.portable(str(error))
        if method != "decide":
            flush_output()
        send(kind, reply)


if __name__ == "__main__":
    line, stack_file, sheet_file, read_log = map(int, sys.argv[1:])
    serve(line, stack_file, sheet_file, read_log)
