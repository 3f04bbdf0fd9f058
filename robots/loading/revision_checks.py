"""Refuses a revision that would not play as it was committed."""

from collections.abc import Iterator
from pathlib import Path

from trickwise.core.errors import UsageError
from trickwise.robots.loading.bundle import (
    CODE_SUFFIXES,
    INSTALLED,
    Bundle,
    digest_of,
    installed_here,
    module_files,
    referred_to,
)
from trickwise.robots.loading.revisions import Checkout


def check_revision(bundle: Bundle, checkout: Checkout, name: str) -> None:
    """`bundle` is within the checkout, and `name` is how the user wrote it."""
    if library := next(_changed_libraries(bundle, checkout), None):
        raise UsageError(
            f"{name} would import {library} from the work tree, where it differs from that "
            "revision's. Move the robot beside that library, or into its package."
        )
    if file := next(_uncommitted_files(bundle, checkout), None):
        raise UsageError(f"{name} uses {file}, which is not committed: commit it first")


def _changed_libraries(bundle: Bundle, checkout: Checkout) -> Iterator[Path]:
    """Changed files that Python's path would give the robot from elsewhere in its repository."""
    for module in sorted({each.partition(".")[0] for each in bundle.imports} - {"", "trickwise"}):
        if module_files(Path(bundle.root), module) or not (found := installed_here(module)):
            continue
        place = Path(found).resolve()
        is_own = place.is_relative_to(checkout.work_tree) and {*place.parts}.isdisjoint(INSTALLED)
        if not (is_own and place.exists() and checkout.is_tracked(place)):
            continue
        library = Bundle(str(place.parent), {}, {}).with_files([place])
        for file, digest in library.digests.items():
            then = checkout.copy_of(place.parent) / file
            is_changed = digest_of(then) != digest if then.is_file() else file in library.code
            if is_changed:
                yield place.parent / file


def _uncommitted_files(bundle: Bundle, checkout: Checkout) -> Iterator[Path]:
    """Files that the revision's code refers to, and that only the work tree has."""
    root = checkout.original_of(Path(bundle.root)) if _is_within(bundle, checkout) else None
    for name, source in bundle.code.items():
        file = checkout.original_of(Path(bundle.root, name))
        anywhere = referred_to(source, file, checkout.work_tree, Path())
        paths = [path for path in anywhere if path.is_file() and path.suffix not in CODE_SUFFIXES]
        for path in (*paths, *(referred_to(source, file, root, Path()) if root else ())):
            then = checkout.copy / path.relative_to(checkout.work_tree)
            if not (then.exists() or checkout.is_tracked(path)):
                yield path


def _is_within(bundle: Bundle, checkout: Checkout) -> bool:
    """False if the repository is itself a package, which is imported from the folder above."""
    return Path(bundle.root).is_relative_to(checkout.copy)
