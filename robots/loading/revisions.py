"""A robot's files as they were at a git revision. The work tree and its index are not touched."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from trickwise.core.errors import UsageError, brief
from trickwise.core.files import cache_folder, replacing
from trickwise.robots.loading.snapshot import Origin, stamp_of

MAX_BYTES, MAX_FILES = 10 << 30, 200_000
SUBMODULE, LINK = "160000", "120000"
"""The modes by which git lists these."""
_FOR_PEOPLE = re.compile(r"(.*/)?((README|LICEN[CS]E|CHANGELOG)[^/]*|.*\.(md|rst))|\.github/.*")


class GitFailed(UsageError):
    """It holds what git said, which includes git's own remedy."""


class Checkout(NamedTuple):
    """A whole repository at one commit."""

    work_tree: Path
    copy: Path
    revision: str

    @property
    def origin(self) -> Origin:
        return Origin(str(self.copy), str(self.work_tree))

    def locate(self, path: Path) -> Path:
        """What stands for a path in the copy. Outside the work tree, that is the path itself."""
        # A link within the work tree may lead elsewhere today than it did then.
        for each in (Path(os.path.normpath(path.absolute())), path.resolve()):
            if each.is_relative_to(self.work_tree):
                return self.copy / each.relative_to(self.work_tree)
        return path

    def committed(self, path: Path) -> Path:
        if not (copy := self.locate(path)).exists():
            raise UsageError(f"git has no {path} at {self.revision}: was it committed?")
        return copy


def is_tracked(path: Path) -> bool:
    """Whether git keeps a file or folder of a work tree today."""
    return bool(_git_or_none(path.parent, "--literal-pathspecs", "ls-files", "--", path.name))


def has_tag(path: Path, name: str) -> bool:
    """Whether a tag or a branch has this name, in the repository that holds `path`."""
    with suppress(UsageError, OSError):
        return bool(_git(_nearest_folder(path), "rev-parse", "--verify", "--end-of-options", name))
    return False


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


def work_tree_state(files: Sequence[Path]) -> tuple[str, bool] | None:
    """The commit of the repository that holds some files, and whether all is as committed there.

    Other files that git does not keep, such as results, leave it clean.
    """
    with suppress(UsageError, OSError):
        folder = _nearest_folder(files[0])
        words = "--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno"
        head, *lines = _git(folder, *words).splitlines()
        if (commit := head.removeprefix("# branch.oid ")).isalnum():
            asked = "--literal-pathspecs", "ls-files", "--error-unmatch", "--"
            is_clean = all(line.startswith("#") for line in lines)
            names = map(os.path.abspath, files[:1000])
            return commit, is_clean and _git_or_none(folder, *asked, *names) is not None
    return None


def have_same_tree(folder: Path, one: str | None, other: str | None) -> bool:
    """Whether two commits differ in nothing that a robot could use. None is the work tree."""
    commits = [each for each in (one, other) if each]
    names = _git_or_none(folder, "--no-optional-locks", "diff", "--name-only", "-z", *commits, "--")
    return names is not None and all(map(_FOR_PEOPLE.fullmatch, names.split("\0")[:-1]))


def checkout_of(path: Path, revision: str) -> Checkout:
    from filelock import FileLock  # Robots' processes make no checkouts, and may lack it.

    commit = commit_of(path, revision)
    top = Path(_git(_nearest_folder(path), "rev-parse", "--show-toplevel")).resolve()
    # Links that lead out of the repository depend on where it is, so each clone has its own copy.
    key = sha256(os.fsencode(f"{_git(top, 'rev-parse', f'{commit}^{{tree}}')} {top}")).hexdigest()
    # The folder keeps its name, which a package at the top of its repository is imported by.
    checkout = Checkout(top, cache_folder() / "revisions" / key[:32] / top.name, revision)
    checkout.copy.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(checkout.copy.parent / ".lock"):
        try:
            _renew(checkout, commit)
        except GitFailed as error:
            raise UsageError(f"git could not copy {revision} out of {top}: {error}") from None
    return checkout


def _renew(checkout: Checkout, commit: str) -> None:
    """Write the copy, or undo whatever a robot has written to it since."""
    copy, listing = checkout.copy, checkout.copy.with_name(".stamps")
    written = json.loads(listing.read_bytes()) if listing.exists() else None
    now = stamps_under(copy)
    for name in now.keys() - (written or {}):
        (copy / name).unlink()
    if written is None or written.items() - now.items():
        with tempfile.TemporaryDirectory(dir=copy.parent) as scratch:
            _check_out(checkout.work_tree, commit, draft := Path(scratch, "files"), checkout)
            for name in stamps_under(draft):
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).replace(copy / name)
        with replacing(listing) as new:
            new.write_text(json.dumps(stamps_under(copy)))


def stamps_under(folder: Path) -> dict[str, str | None]:
    """The size and time of each file in a folder. A link has none, and bytecode is left out."""
    stamps = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if path.is_symlink() or (path.is_file() and path.parent.name != "__pycache__"):
                stamps[str(path.relative_to(folder))] = (
                    None if path.is_symlink() else stamp_of(path)
                )
    return stamps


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
