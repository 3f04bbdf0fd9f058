"""Checks a new version with a short match, in a subprocess that is killed if it hangs."""

import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.folders import open_folders
from trickwise.core.errors import TrickwiseError
from trickwise.core.game import game_named
from trickwise.core.text.words import visible
from trickwise.robots.loading.entrant import Entrant
from trickwise.tournament.store.manifest import Manifest
from trickwise.tournament.workers.inspector import Inspector
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.sandbox.bubblewrap import check_available
from trickwise.tournament.workers.sandbox.own_files import OwnFiles

BOARDS, SECONDS = 4, 90
SETUP_SECONDS = 60.0
MAX_TEXT = 8000


def admit(entrant: Entrant, terms: Manifest, *, is_sandboxed: bool) -> Entrant:
    """Import a robot, in a sandbox if it is a stranger's, to learn its files and needs."""
    if is_sandboxed:
        check_available()
    settings = ProcessSettings(setup_time=SETUP_SECONDS)
    own = OwnFiles([entrant], []) if is_sandboxed else None
    with closing(Inspector(in_process=False, sandbox=own, settings=settings)) as inspector:
        idle = partial(game_named(terms.game).idle_methods, terms.settings.rules)
        return inspector.admit(entrant, terms.game, idle)


def failure_of(terms: Manifest, files: Path, reference: str, *, is_sandboxed: bool) -> str | None:
    """Why the robot stored in `files` cannot join the ladder, or None if it can."""
    if is_sandboxed:
        check_available()
    with tempfile.TemporaryDirectory(prefix="trickwise-") as scratch:
        line = [sys.executable, "-P", "-B", "-m", "trickwise", "match", f"--out={scratch}/check"]
        line += [f"--rule={name}={value}" for name, value in terms.rules.items()]
        line += [f"--game={terms.game}", f"--move-time={terms.move_time}", f"--boards={BOARDS}"]
        line += [f"--memory={terms.memory}", "--workers=0"]
        line += ["--sandbox" if is_sandboxed else "--isolate"]
        line += ["--", f"entry={reference}", f"opponent={game_named(terms.game).robots.steady}"]
        try:
            done = subprocess.run(
                line, cwd=files, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"Loading it and playing {BOARDS} boards took more than {SECONDS} s."
        said = done.stderr.decode(errors="replace")
        if done.returncode < 0 or ("Interrupted." in said and "Error: " not in said):
            raise TrickwiseError("the check was interrupted")
        if done.returncode:
            return _shown(said.partition("Error: ")[2] or said, files)
        with closing(Dataset(open_folders([Path(scratch, "check")]))) as dataset:
            faults = dataset.figures("FROM faults WHERE robot = 'entry' ORDER BY board, table_no")
    if not faults:
        return None
    return _shown("It had a fault, of the kind {kind}:\n{detail}".format_map(faults[0]), files)


def _shown(text: str, files: Path) -> str:
    return visible(text.replace(f"{files.absolute()}/", ""), keep="\n").strip()[-MAX_TEXT:]
