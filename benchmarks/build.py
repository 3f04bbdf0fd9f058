"""The CPU time of building a wheel, against an earlier revision's."""

import io
import resource
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).parents[1]
RELEASE = "28299a4"
"""The commit of release 0.3.0."""


def _pip(revision: str, *words: str | Path) -> None:
    archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", revision])
    with TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
        options = "--quiet", "--no-deps", "--no-build-isolation", "."
        subprocess.run([sys.executable, "-m", "pip", *words, *options], cwd=folder, check=True)


def installed(revision: str) -> Path:
    """A folder from which an earlier revision can be imported. It is built once."""
    if not (folder := CHECKOUT / "build" / f"revision-{revision}").exists():
        _pip(revision, "install", "--target", folder)
    return folder


def _seconds_to_build(revision: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _pip(revision, "wheel")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def building() -> None:
    ours, theirs = _seconds_to_build("HEAD"), _seconds_to_build(RELEASE)
    print(f"  A wheel takes {ours:.0f} s of CPU, {ours / theirs:.2f} of 0.3.0's, target 0.6")
