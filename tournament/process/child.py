"""The process in which robots run. It calls the methods of a `Host` at its parent's request."""

import faulthandler
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection

from trickwise.core.errors import TrickwiseError
from trickwise.robots.runtime import clock, faults
from trickwise.robots.runtime.printing import marking_stream
from trickwise.tournament.process.host import Host, open_sheet
from trickwise.tournament.process.lifeline import _die_with_pipe
from trickwise.tournament.process.output import flush_output
from trickwise.tournament.process.read_log import report_to


def serve(line: int, lifeline: int, stack_file: int, sheet_file: int, read_log: int) -> None:
    faults.is_child = True
    sys.stdout, sys.stderr = marking_stream(1), marking_stream(2)
    for descriptor in (line, lifeline, stack_file):
        os.set_inheritable(descriptor, False)
    if read_log >= 0:
        report_to(read_log)
    # Ray's workers block some signals, and a child inherits that.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    threading.Thread(target=_die_with_pipe, args=[lifeline], daemon=True).start()
    faulthandler.enable(stack_file, all_threads=False)
    # It then dies of the signal, which would otherwise wake a sleeping robot and hide its hang.
    faulthandler.register(signal.SIGUSR2, stack_file, all_threads=False, chain=True)
    host = Host(open_sheet(sheet_file) if sheet_file >= 0 else None)
    connection = Connection(line)
    clock.notify = connection.send
    sys.path += [folder for folder in connection.recv() if folder not in sys.path]
    while True:
        try:
            method, arguments = connection.recv()
        except EOFError:
            return
        try:
            reply = getattr(host, method)(*arguments)
        except TrickwiseError as error:
            reply = type(error)(faults.portable(str(error)))
        if method != "decide":
            flush_output()
        connection.send(reply)


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
