"""A robot's files as they were at a git revision. The work tree and its index are not touched."""

import os
import subprocess
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from trickwise.core.errors import UsageError, brief
from trickwise.core.files import cache_folder

MAX_BYTES, MAX_FILES = 10 << 30, 200_000
SUBMODULE, LINK = "160000", "120000"
"""The modes by which git lists these."""


class GitFailed(UsageError):
    """It holds what git said, which includes git's own remedy."""


class Checkout(NamedTuple):
    """A whole repository at one commit."""

    work_tree: Path
    copy: Path

    def copy_of(self, path: Path) -> Path:
        """The place in the copy that stands for one in the work tree."""
        return self.copy / path.resolve().relative_to(self.work_tree)

    def original_of(self, path: Path) -> Path:
        return self.work_tree / path.relative_to(self.copy)

    def is_tracked(self, path: Path) -> bool:
        """Whether git keeps a file or folder of the work tree today."""
        return bool(_git_or_none(path.parent, "--literal-pathspecs", "ls-files", "--", path.name))


def commit_of(path: Path, revision: str) -> str:
    """The commit that a revision now names, in the repository that holds or once held `path`."""
    folder = _nearest_folder(path)
    try:
        is_shallow = _git(folder, "rev-parse", "--is-shallow-repository", LC_ALL="C") == "true"
    except GitFailed as error:
        cause = f"git cannot open the repository of {path}: {error}"
        if "not a git repository" in str(error):
            cause = f"{path} is not in a git repository, so it has no revision {revision}"
        raise UsageError(cause) from None
    name = f"{revision}^{{commit}}"
    if not (commit := _git_or_none(folder, "rev-parse", "--verify", "--end-of-options", name)):
        remedy = ". It is a shallow clone: try `git fetch --unshallow`" if is_shallow else ""
        raise UsageError(f"the repository of {path} has no revision {brief(revision)}{remedy}")
    return commit


def is_kept(path: Path, revision: str) -> bool:
    """Whether a revision has this file."""
    folder = _nearest_folder(path)
    name = f"{revision}:./{path.resolve().relative_to(folder).as_posix()}"
    return _git_or_none(folder, "cat-file", "-t", "--end-of-options", name) == "blob"


def at_revision(path: Path, revision: str) -> Path:
    """A file or folder within a checkout of its whole repository."""
    if not (copy := checkout_of(path, revision).copy_of(path)).exists():
        raise UsageError(f"git has no {path} at {revision}: was it committed?")
    return copy


def checkout_of(path: Path, revision: str) -> Checkout:
    commit = commit_of(path, revision)
    top = Path(_git(_nearest_folder(path), "rev-parse", "--show-toplevel")).resolve()
    # Links that lead out of the repository depend on where it is, so each clone has its own copy.
    key = sha256(os.fsencode(f"{_git(top, 'rev-parse', f'{commit}^{{tree}}')} {top}")).hexdigest()
    # The folder keeps its name, which a package at the top of its repository is imported by.
    checkout = Checkout(top, cache_folder() / "revisions" / key[:32] / top.name)
    if not checkout.copy.is_dir():
        checkout.copy.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=checkout.copy.parent) as scratch:
            try:
                _check_out(top, commit, Path(scratch, "files"), checkout)
            except GitFailed as error:
                raise UsageError(f"git could not copy {revision} out of {top}: {error}") from None
            with suppress(OSError):  # Another run was quicker.
                Path(scratch, "files").rename(checkout.copy)
    return checkout


def _nearest_folder(path: Path) -> Path:
    return next(each for each in (path.resolve(), *path.resolve().parents) if each.is_dir())


def _check_out(repository: Path, commit: str, draft: Path, whole: Checkout) -> None:
    """Write a commit's files to `draft`, and then those of its submodules."""
    lines = _git(repository, "ls-tree", "-r", "-l", "-z", commit).split("\0")[:-1]
    entries = {name: facts.split() for facts, _, name in (line.partition("\t") for line in lines)}
    size = sum(int(size) for *_, size in entries.values() if size.isdigit())
    if size > MAX_BYTES or len(entries) > MAX_FILES:
        raise UsageError(f"a repository at a revision may hold 10 GiB and {MAX_FILES:,} files")
    draft.mkdir(exist_ok=True)
    git_folder = _git(repository, "rev-parse", "--absolute-git-dir")
    with tempfile.TemporaryDirectory() as scratch:
        # With the draft as its work tree, git follows the commit's .gitattributes, not today's.
        places = {"GIT_DIR": git_folder, "GIT_WORK_TREE": str(draft)}
        for words in ("read-tree", commit), ("checkout-index", "--all"):
            _git(draft, *words, GIT_INDEX_FILE=f"{scratch}/index", **places)
    for name, (mode, _, pinned, _) in entries.items():
        if mode == LINK and (draft / name).is_symlink():
            _redirect(draft / name, repository / name, whole)
        elif mode == SUBMODULE and (repository / name / ".git").exists():
            _check_out(repository / name, pinned, draft / name, whole)


def _redirect(link: Path, original: Path, whole: Checkout) -> None:
    """Make a link lead within the copy if it led within the work tree, and else where it led."""
    target = Path(os.path.normpath(original.parent / link.readlink()))
    link.unlink()
    is_inside = target.is_relative_to(whole.work_tree)
    link.symlink_to(os.path.relpath(target, original.parent) if is_inside else target)


def _git_or_none(folder: Path, *words: str) -> str | None:
    try:
        return _git(folder, *words)
    except GitFailed:
        return None


def _git(folder: Path, *words: str, **variables: str) -> str:
    """What git prints."""
    # Within a git hook these name the hook's repository and index, relative to another folder.
    ignored = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in ignored}
    line = ["git", "-C", str(folder), "-c", "core.sparseCheckout=false", *words]
    try:
        done = subprocess.run(line, capture_output=True, env=environment | variables)
    except FileNotFoundError:
        raise UsageError("a robot at a revision needs the program git") from None
    if done.returncode:
        raise GitFailed(os.fsdecode(done.stderr).strip())
    return os.fsdecode(done.stdout).removesuffix("\n")
