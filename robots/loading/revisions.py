"""A robot's files as they were at a git revision. The work tree and its index are not touched."""

import os
import re
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from trickwise.core.errors import UsageError, brief
from trickwise.core.files import cache_folder
from trickwise.robots.loading.bundle import MAX_BYTES, MAX_FILES


def commit_of(path: Path, revision: str) -> str:
    """The commit that a revision now names, in the repository that holds or once held `path`."""
    folder = _nearest_folder(path)
    if _git(folder, "rev-parse", "--git-dir") is None:
        raise UsageError(f"{path} is not in a git repository, so it has no revision {revision}")
    commit = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if not commit:
        raise UsageError(f"the repository of {path} has no revision {brief(revision)}")
    return commit


def is_kept(path: Path, revision: str) -> bool:
    """Whether a revision has this file."""
    folder = _nearest_folder(path)
    name = f"{revision}:./{path.resolve().relative_to(folder).as_posix()}"
    return _git(folder, "cat-file", "-t", "--end-of-options", name) == "blob"


def at_revision(path: Path, revision: str) -> Path:
    """A copy of a file, among its neighbours and within its package, or of a folder."""
    commit, folder = commit_of(path, revision), _nearest_folder(path)
    top = Path(_git(folder, "rev-parse", "--show-toplevel") or folder)
    inside = path.resolve().relative_to(top.resolve())

    def kind_of(name: Path) -> str | None:
        return _git(top, "cat-file", "-t", _named(commit, name))

    if not (kind := kind_of(inside)):
        raise UsageError(f"git has no {path} at {revision}: was it committed?")
    root = inside if kind == "tree" else inside.parent
    while root.name.isidentifier() and kind_of(root / "__init__.py"):
        root = root.parent
    tree = _git(top, "rev-parse", _named(commit, root)) or ""
    # The folder keeps its name, which a package at the top of its repository is imported by.
    copy = cache_folder() / "revisions" / tree / (top / root).name
    if not copy.is_dir():
        _check_out(top, tree, copy)
    return copy / inside.relative_to(root)


def _named(commit: str, path: Path) -> str:
    return f"{commit}:{path.as_posix() if path.parts else ''}"


def _nearest_folder(path: Path) -> Path:
    return next(each for each in (path.resolve(), *path.resolve().parents) if each.is_dir())


def _check_out(top: Path, tree: str, copy: Path) -> None:
    listing = _git(top, "ls-tree", "-r", "-l", tree) or ""
    sizes = [int(size) for size in re.findall(r"(?m)^\d+ blob \w+ +(\d+)", listing)]
    if sum(sizes) > MAX_BYTES or len(sizes) > MAX_FILES:
        raise UsageError(f"a robot's folder at a revision may hold 1 GiB and {MAX_FILES:,} files")
    copy.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=copy.parent) as scratch:
        index, draft = f"{scratch}/index", Path(scratch, "files")
        draft.mkdir()
        steps = ("read-tree", tree), ("checkout-index", "--all", f"--prefix={draft}/")
        if any(_git(top, *words, GIT_INDEX_FILE=index) is None for words in steps):
            raise UsageError(f"git could not copy {tree} out of {top}")
        with suppress(OSError):  # Another run was quicker.
            draft.rename(copy)


def _git(folder: Path, *words: str, **variables: str) -> str | None:
    """What git prints, or None if it fails."""
    # Within a git hook these name the hook's repository and index, relative to another folder.
    ignored = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in ignored}
    line = ["git", "-C", str(folder), "-c", "core.sparseCheckout=false", *words]
    try:
        done = subprocess.run(line, capture_output=True, env=environment | variables)
    except FileNotFoundError:
        raise UsageError("a robot at a revision needs the program git") from None
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")
