"""The cache of solved contracts never gives a wrong number, and mends itself."""

import random

import pytest

from trickwise.core.bridge import trick_cache


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for tricks in range(14):
        trick_cache.keep(b"contract %d" % tricks, tricks)
    return tmp_path / "trickwise" / trick_cache.NAME


def test_it_uses_no_write_ahead_log(cache):
    assert cache.read_bytes()[18:20] == b"\1\1"


@pytest.mark.long_run
def test_any_damage_is_noticed_and_mended(cache):
    sound, rng = cache.read_bytes(), random.Random(1)
    used = [at for at, byte in enumerate(sound) if byte]
    damaged = [b"not a database", sound[:5000]]
    for at in rng.sample(used, 150):
        damaged.append(sound[:at] + bytes([sound[at] ^ 1 << rng.randrange(8)]) + sound[at + 1 :])
    for content in damaged:
        cache.write_bytes(content)
        for tricks in range(14):
            assert trick_cache.look_up(b"contract %d" % tricks) in (tricks, None)
        for _ in range(2):
            trick_cache.keep(b"new", 7)
        assert trick_cache.look_up(b"new") == 7
