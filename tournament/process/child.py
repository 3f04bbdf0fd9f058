"""The process in which robots run. It calls the methods of a `Host` at its parent's request."""

import faulthandler
import json
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection

from trickwise.core.errors import TrickwiseError, UsageError
from trickwise.robots.runtime import clock, faults
from trickwise.robots.runtime.printing import marking_stream
from trickwise.tournament.process.host import Host, open_sheet
from trickwise.tournament.process.lifeline import _die_with_pipe
from trickwise.tournament.process.output import flush_output
from trickwise.tournament.process.read_log import report_to


def serve(line: int, lifeline: int, stack_file: int, sheet_file: int, read_log: int) -> None:
    faults.is_child = True
    sys.stdout, sys.stderr = marking_stream(1), marking_stream(2)
    for descriptor in {line, lifeline, stack_file} - {-1}:
        os.set_inheritable(descriptor, False)
    if read_log >= 0:
        report_to(read_log)
    # Ray's workers block some signals, and a child inherits that.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    if lifeline >= 0:
        threading.Thread(target=_die_with_pipe, args=[lifeline], daemon=True).start()
    faulthandler.enable(stack_file, all_threads=False)
    # It then dies of the signal, which would otherwise wake a sleeping robot and hide its hang.
    faulthandler.register(signal.SIGUSR2, stack_file, all_threads=False, chain=True)
    host = Host(open_sheet(sheet_file) if sheet_file >= 0 else None)
    connection = Connection(line)
    replies = open(line, "wb", closefd=False)  # noqa: SIM115

    def send(kind: str, value: object) -> None:
        """Replies are JSON, since reading a pickle would let a robot run code in the parent."""
        replies.write(f"{encode([kind, value])}\n".encode())
        replies.flush()

    encode = json.JSONEncoder(default=vars).encode
    clock.notify = lambda notice: send("notice", notice)
    sys.path += [folder for folder in connection.recv() if folder not in sys.path]
    while True:
        try:
            method, arguments = connection.recv()
        except EOFError:
            return
        try:
            kind, reply = "reply", getattr(host, method)(*arguments)
        except TrickwiseError as error:
            kind = "refusal" if isinstance(error, UsageError) else "error"
            reply = faults.portable(str(error))
        if method != "decide":
            flush_output()
        send(kind, reply)


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
