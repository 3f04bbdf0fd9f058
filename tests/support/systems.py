"""Runs the command line on a system that lacks something, by taking it from every process."""

import os
from pathlib import Path


def python_path(first):
    return os.pathsep.join(filter(None, [str(first.absolute()), os.environ.get("PYTHONPATH")]))


def lacking(source):
    """An environment in which each Python process first runs `source`."""
    Path("site").mkdir(exist_ok=True)
    Path("site/sitecustomize.py").write_text(source)
    return os.environ | {"PYTHONPATH": python_path(Path("site"))}
