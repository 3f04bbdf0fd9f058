"""What a stranger's file may be and may name."""

import stat
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.ladders import zip_of
from trickwise.core.errors import UsageError
from trickwise.ladder import uploads


def unpacked(files, folder=Path("in/here")):
    folder.mkdir(parents=True)
    uploads.unpack(zip_of(files), "Robot.ZIP", folder)
    return folder


@pytest.mark.parametrize("name", ["../a.py", "b/../../a.py", "..\\a.py", "{here}/a.py", "a\n.py"])
def test_no_path_leaves_the_upload(name):
    with pytest.raises(UsageError, match="not a plain path"):
        unpacked({name.format(here=Path.cwd()): "x"})
    assert not [path for path in Path().rglob("*") if path.is_file()]


def test_a_link_is_refused():
    link = zipfile.ZipInfo("a.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(UsageError, match="is a link"):
        unpacked({link: "../../elsewhere"})


@pytest.mark.parametrize("count, size", [(uploads.MAX_FILES + 1, 0), (1, uploads.MAX_UNPACKED + 1)])
def test_too_much_is_refused_before_anything_is_written(count, size):
    with pytest.raises(UsageError, match="20 MiB, or 100 MiB in 1,000 files"):
        unpacked({f"{number}.py": bytes(size) for number in range(count)})
    assert not any(Path("in/here").iterdir())


def test_a_damaged_zip_is_unpacked_or_refused_in_words(tmp_path_factory):
    whole = zip_of({"a/robot.py": "print()" * 9, "b.txt": "b"})

    @given(st.integers(0, len(whole) - 1), st.integers(0, 255), st.booleans())
    def check(place, byte, is_cut):
        damaged = whole[:place] + bytes([byte]) + (b"" if is_cut else whole[place + 1 :])
        folder = tmp_path_factory.mktemp("zip")
        try:
            uploads.unpack(damaged, "a.zip", folder)
        except UsageError:
            return
        assert {p.read_text() for p in folder.rglob("*") if p.is_file()} <= {"print()" * 9, "b"}

    check()


@pytest.mark.parametrize(
    "files, robot",
    [
        (["mine.py"], "mine.py"),
        (["bot/robot.py", "bot/helper.py", "__MACOSX/bot/._robot.py", ".DS_Store"], "bot/robot.py"),
        (["bot\\mine.py", "bot\\test_mine.py"], "bot/mine.py"),
        (["system/openings.bids"], "sayc,tables=system+heuristic"),
    ],
)
def test_the_robot_is_found_in_a_zip_as_people_make_them(files, robot):
    assert uploads.reference_in(unpacked(dict.fromkeys(files, "")), "", "bridge") == robot


@pytest.mark.parametrize(
    "robot",
    [
        "../other.py",
        "{here}/in/other.py",
        "os:system",
        "mine.py@HEAD",
        "mine.py,python=python3",
        "mine.py,weights=../other.py",
        "mine.py,weights={here}/in/other.py",
        "sayc,tables=..",
        'program,command="cat ../other.py"',
        "program,command=sh,folder=~",
        "mine.py+../other.py",
    ],
)
def test_an_upload_names_nothing_outside_itself(robot):
    folder = unpacked({"mine.py": ""})
    Path("in/other.py").touch()
    with pytest.raises(UsageError):
        uploads.reference_in(folder, robot.format(here=Path.cwd()), "bridge")
