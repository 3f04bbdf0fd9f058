"""`make bench`, or `make bench ARGS="speed memory"` for some of it."""

import os
import platform
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import psutil

from benchmarks import (
    authors,
    build,
    card_play,
    driver,
    entrants,
    files,
    growth,
    ladder,
    learning,
    overheads,
    queries,
    search,
    solver,
    speed,
    strength,
    waiting,
)

GROUPS = {
    "speed": speed.against_openspiel,
    "hearts": speed.hearts_against_openspiel,
    "supervision": overheads.supervision,
    "audit": overheads.audit,
    "scaling": overheads.scaling,
    "driver": driver.feeding,
    "sleepers": driver.sleepers,
    "memory": overheads.memory,
    "start": overheads.start_up,
    "waiting": waiting.short_and_long,
    "ties": waiting.ties,
    "usual": waiting.usual_robots,
    "authors": authors.three_speeds,
    "notes": authors.noting,
    "agents": authors.agents,
    "entrants": entrants.programs_and_sandboxes,
    "leaderboard": queries.leaderboard,
    "field": growth.large_field,
    "reading": growth.reading,
    "import": files.importing,
    "search": search.spades_search,
    "learning": learning.stepping,
    "solver": solver.against_dds,
    "bridge": card_play.speeds,
    "ladder": ladder.large_ladder,
    "build": build.building,
    "ageing": ladder.ageing,
}
ON_REQUEST = {"strength": strength.matches, "cards": card_play.card_play}
"""Each of these takes up to half an hour of one core."""


def main(names: list[str]) -> None:
    known = GROUPS | ON_REQUEST
    if unknown := set(names) - known.keys():
        sys.exit(f"no benchmark {', '.join(unknown)}: choose from {', '.join(known)}")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores "
        f"({psutil.cpu_percent(1):.0f}% busy), Python {platform.python_version()}"
    )
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home  # Ray keeps a token there, and the solver its cache.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        for name in names or GROUPS:
            print(f"\n{name.capitalize()}", flush=True)
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                known[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
