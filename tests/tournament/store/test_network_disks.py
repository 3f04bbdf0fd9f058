"""File systems that lack locks, or cannot sync a folder, as some NFS and Lustre mounts do."""

from pathlib import Path

import pytest

from support.commands import all_rows, command, refusal
from support.outside import CHECKOUT
from support.systems import lacking

MATCH = "match", "bbs", "basic", "--boards=500", "--seed=s", "--workers=0"
NO_LOCKS = """
import errno, fcntl, os
def flock(*_):
    raise OSError(errno.{code}, os.strerror(errno.{code}))
fcntl.flock = flock
"""
FAILING_SYNC = """
import errno, os, stat
def fsync(descriptor, real=os.fsync):
    if stat.S_ISDIR(os.fstat(descriptor).st_mode):
        raise OSError(errno.{code}, os.strerror(errno.{code}))
    real(descriptor)
os.fsync = fsync
"""


@pytest.mark.parametrize("code", ["ENOLCK", "ENOSYS"])
def test_results_without_locks_are_refused_with_the_cause(code):
    message = refusal(*MATCH, "--out=out", status=1, env=lacking(NO_LOCKS.format(code=code)))
    assert "cannot lock out" in message
    assert "local disk" in message
    assert not Path("out").exists()


@pytest.mark.compiler
def test_a_robot_compiles_in_a_cache_without_locks(tmp_path):
    environment = lacking(NO_LOCKS.format(code="ENOSYS")) | {"XDG_CACHE_HOME": str(tmp_path)}
    command("ask", CHECKOUT / "examples/swift.pyx", "--hand=AKQ32.K4.J98.762", env=environment)
    assert list(tmp_path.glob("trickwise/robots/*/swift.*.so"))


def test_a_folder_that_cannot_be_synced_will_do_but_a_failing_disk_will_not():
    command(*MATCH, "--out=local")
    command(*MATCH, "--out=out", env=lacking(FAILING_SYNC.format(code="EINVAL")))
    assert all_rows("out") == all_rows("local")
    failing = lacking(FAILING_SYNC.format(code="EIO"))
    assert "Input/output error" in refusal(*MATCH, "--out=bad", status=1, env=failing)
