"""The checks cannot pass by skipping."""

import subprocess
import sys
from pathlib import Path

import pytest

from support.outside import CHECKOUT

CONFTEST = f"""
import sys
sys.path.insert(0, {str(CHECKOUT / "tests")!r})
from support.skips import pytest_make_collect_report, pytest_runtest_makereport

def pytest_addoption(parser):
    parser.addoption("--strict-skips", action="store_true")
"""


@pytest.mark.parametrize(
    "source", ["def test_it(): pytest.skip('no reason')", "pytest.importorskip('no_such_module')"]
)
def test_an_unexpected_skip_fails_a_strict_run(source):
    Path("conftest.py").write_text(CONFTEST)
    Path("test_it.py").write_text(f"import pytest\n{source}")
    Path("test_other.py").write_text("def test_passes(): pass")
    line = [sys.executable, "-m", "pytest"]
    assert subprocess.run(line, capture_output=True).returncode == 0
    strict = subprocess.run([*line, "--strict-skips"], capture_output=True, text=True)
    assert strict.returncode
    assert "Not expected: Skipped" in strict.stdout
