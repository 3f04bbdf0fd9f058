"""Check the import rules of pyproject.toml, in Cython too.

import-linter reads only Python. So it is run on a copy of the package, in which each Cython module
is a Python file that holds just its imports.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDERS = {"app": ""} | {name: name for name in ("core", "robots", "tournament", "analysis")}
IMPORT = re.compile(r"^\s*from (trickwise[\w.]*) c?import", re.MULTILINE)

with tempfile.TemporaryDirectory() as site:
    for folder, package in FOLDERS.items():
        for path in (
            each for end in ("py", "pyx", "pxd") for each in Path(folder).rglob(f"*.{end}")
        ):
            copy = Path(site, "trickwise", package, path.relative_to(folder)).with_suffix(".py")
            copy.parent.mkdir(parents=True, exist_ok=True)
            text = path.read_text("utf-8")
            if path.suffix != ".py":
                text = "".join(f"import {module}\n" for module in IMPORT.findall(text))
            with copy.open("a", encoding="utf-8") as file:
                file.write(text)
    linter = Path(sys.executable).with_name("lint-imports")
    sys.exit(subprocess.call([linter, "--no-cache"], env=os.environ | {"PYTHONPATH": site}))
