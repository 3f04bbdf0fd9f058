"""Importing PBN, against endplay's reader."""

import shutil
import subprocess
import sys
from pathlib import Path

import trickwise
from benchmarks.measuring import report

RECORDS = 100_000
IMPORT = ["-m", "trickwise", "import", "--strict", "--out=imported"]
ENDPLAY = [
    "-c",
    "import sys; from endplay.parsers import pbn\n"
    "assert len(pbn.load(open(sys.argv[2]))) == int(sys.argv[1])",
]
# A process inherits its parent's peak memory, so a small one starts the one that is measured.
METER = (
    "import os, sys\n"
    "_, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)\n"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss); sys.exit(bool(status))"
)


def _cost(*arguments: str) -> tuple[float, float]:
    """CPU seconds and megabytes of a whole Python process, its start included."""
    line = [sys.executable, "-c", METER, sys.executable, "-P", *arguments]
    seconds, peak = subprocess.run(line, capture_output=True, check=True).stdout.split()[-2:]
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def _file_of(records: int) -> str:
    """Distinct deals at two tables each, with their auctions and all their cards."""
    match = trickwise.match("sayc+basic", "bbs+basic", boards=records // 2, seed=1, workers=0)
    trickwise.Results(match.folder).export("pbn", name := f"{records}.pbn")
    return name


def _import(name: str) -> tuple[float, float]:
    cost = _cost(*IMPORT, name)
    shutil.rmtree("imported")
    return cost


def importing() -> None:
    name = _file_of(RECORDS)
    theirs, their_peak = _cost(*ENDPLAY, str(RECORDS), name)
    costs = sorted(_import(name) for _ in range(3))
    ours, peak = costs[1]
    report(
        f"Importing {RECORDS:,} PBN records, against endplay only reading them",
        [theirs / seconds for seconds, _ in costs],
        "5x",
        f"{Path(name).stat().st_size / 1e6:.0f} MB of text: {ours:.1f} s of CPU and {peak:.0f} MB, "
        f"against {theirs:.1f} s and {their_peak:.0f} MB",
    )
    _, large = _import(_file_of(4 * RECORDS))
    report("Memory, for four times the records", [large / peak], "flat", f"{large:.0f} MB")
