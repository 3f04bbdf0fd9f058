"""The package works away from the checkout, built as users build it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.outside import CHECKOUT


def call(*line, **options):
    done = subprocess.run(line, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.mark.compiler
@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this is not a git checkout")
def test_a_wheel_built_from_the_sdist_plays_a_match():
    for name in call("git", "-c", "safe.directory=*", "ls-files", cwd=CHECKOUT).splitlines():
        Path("source", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, Path("source", name))
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir=dist", "source")
    shutil.rmtree("source")
    [wheel] = Path("dist").glob("*.whl")
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target=site", wheel)
    site = Path("site").absolute()
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "trickwise"}
    for name in (
        "py.typed",
        "robots/base.pxd",
        "robots/base.pyi",
        "analysis/database/sql/common.sql",
    ):
        assert (site / "trickwise" / name).is_file()
    assert (site / "trickwise/table/browser/page/index.html").is_file()
    environment = os.environ | {"PYTHONPATH": str(site)}
    where = call(sys.executable, "-c", "import trickwise; print(trickwise)", env=environment)
    assert str(site) in where
    assert "beats passive" in call(
        site / "bin/trickwise", "match", "bbs", "passive", env=environment
    )
