"""Large files go past the page cache, and must come out as they went in."""

import random
import resource
import tempfile
from pathlib import Path

import pytest

from trickwise.tournament.store.disk import BLOCK, CHUNK, LEAST_DIRECT, Writer

SIZES = [0, 5, LEAST_DIRECT - 1, LEAST_DIRECT, CHUNK + 1, 2 * CHUNK + BLOCK, 2 * CHUNK + BLOCK - 1]


@pytest.mark.parametrize("parent", [".", "/dev/shm"], ids=["disk", "memory"])
def test_a_file_of_any_size_is_placed_whole(parent):
    if not Path(parent).is_dir():
        pytest.skip(f"there is no {parent}")
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        writer, path = Writer(Path(folder, "partial")), Path(folder, "file")
        for size in SIZES:
            writer.place(path, content := random.Random(size).randbytes(size))
            assert path.read_bytes() == content
        assert list(Path(folder).iterdir()) == [path]


@pytest.mark.parametrize("room", [CHUNK, CHUNK + 100])
def test_a_file_that_does_not_fit_leaves_the_old_one(room):
    writer, path = Writer(Path("partial")), Path("file")
    writer.place(path, b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            writer.place(path, bytes(2 * CHUNK))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_bytes() for each in Path().iterdir()] == [b"old"]
