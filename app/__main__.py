"""The `trickwise` command."""

import atexit
import gc
import os
import signal
import sys

_RUN_ROBOTS = ("match", "run", "debug", "robots", "ask", "play", "study", "connect")


def main() -> None:
    # These wait until the command is ready for them, also across the new start below.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    _fix_hash_seed()
    gc.set_threshold(50_000)  # Imports make much that is never garbage.
    atexit.register(gc.freeze)  # Nor is it worth a last collection.
    from trickwise.commands.main import trickwise

    trickwise(prog_name="trickwise")


def _fix_hash_seed() -> None:
    """Start again with the hash seed of the workers, so that sets iterate as they do there."""
    is_debugged = sys.gettrace() or "bdb" in sys.modules or "pydevd" in sys.modules
    runs_robots = sys.argv[1:2] and sys.argv[1] in _RUN_ROBOTS
    is_command = sys.orig_argv[-len(sys.argv) + 1 :] == sys.argv[1:]
    if runs_robots and is_command and not is_debugged and "PYTHONHASHSEED" not in os.environ:
        arguments = [sys.executable, "-P", "-m", "trickwise", *sys.argv[1:]]
        os.execve(sys.executable, arguments, os.environ | {"PYTHONHASHSEED": "0"})


if __name__ == "__main__":
    main()
