"""What is public stays, and nothing becomes public by accident."""

from support.surface import released, surface


def test_nothing_that_was_released_is_gone_or_has_moved():
    now = surface()
    for name, parts in released().items():
        kept = now[name][: len(parts)] if name.endswith("()") else now[name]
        assert [part for part in kept if part in parts] == parts, name


def test_every_public_name_is_meant():
    """If a new one is, document it and run tests/support/surface.py."""
    assert surface() == released()
