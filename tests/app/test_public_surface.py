"""What is public stays, and nothing becomes public by accident."""

import pytest

from support.surface import RELEASES, UNRELEASED, listed, surface, unreleased
from trickwise.core.version import VERSION


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_nothing_that_was_released_is_gone_or_has_moved(release):
    now = surface()
    for name, parts in listed(release).items():
        kept = now[name][: len(parts)] if name.endswith("()") else now[name]
        assert [part for part in kept if part in parts] == parts, name


def test_the_latest_release_has_its_list():
    assert VERSION in [path.stem for path in RELEASES]


def test_every_new_public_name_is_meant():
    """If a new one is, document it and run tests/support/surface.py."""
    assert unreleased() == listed(UNRELEASED)
