"""Where work that can be done again is kept: solved deals and compiled robots."""

import os
import tempfile
from functools import cache
from pathlib import Path


def cache_folder() -> Path:
    """A folder that exists and can be written. Without a home, it lasts only for this process."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "trickwise")
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    except (OSError, RuntimeError):
        pass
    return Path(_makeshift().name)


@cache
def _makeshift() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="trickwise-")
