"""The `trickwise` command."""

import atexit
import gc
import os
import signal
import sys

_RUN_ROBOTS = ("match", "run", "debug", "robots", "ask", "play", "study", "connect")


def main() -> None:
    # Block signals until their handlers are installed. The mask survives `os.execve`.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    _fix_hash_seed()
    gc.set_threshold(50_000)  # Imports make many objects, and none of them is garbage.
    atexit.register(gc.freeze)  # This skips a slow and useless collection at exit.
    from trickwise.commands.main import trickwise

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    trickwise(prog_name="trickwise", obj=_take_over_signals)


def _take_over_signals(message: str) -> None:
    from trickwise.tournament.signals import interrupt_on

    sys.unraisablehook = _report_unless_interrupt
    interrupt_on(signal.SIGTERM, f"{message}\n".encode())
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # Not if it is ignored.
        interrupt_on(signal.SIGINT, f"{message}\n".encode())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT, signal.SIGTERM])


def _report_unless_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    if unraisable.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(unraisable)


def _fix_hash_seed() -> None:
    """Restart with the workers' PYTHONHASHSEED, so that a robot's sets iterate in one order."""
    is_debugged = sys.gettrace() or "bdb" in sys.modules or "pydevd" in sys.modules
    runs_robots = sys.argv[1:2] and sys.argv[1] in _RUN_ROBOTS
    is_command = sys.orig_argv[-len(sys.argv) + 1 :] == sys.argv[1:]
    if runs_robots and is_command and not is_debugged and "PYTHONHASHSEED" not in os.environ:
        arguments = [sys.executable, "-P", "-m", "trickwise", *sys.argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {"PYTHONHASHSEED": "0"})


if __name__ == "__main__":
    main()
