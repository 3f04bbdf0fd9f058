"""What a stranger's file may be and may name."""

import os
import stat
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.ladders import tar_of, zip_of
from trickwise.core.errors import UsageError
from trickwise.ladder import archives, uploads

HERE = Path("in/here")
ROBOT = "from trickwise.robots import BridgeRobot\nclass Mine(BridgeRobot): pass"


def unpacked(files, robot="", file_name="Robot.ZIP"):
    """The reference to the upload's robot."""
    HERE.mkdir(parents=True)
    content = files if isinstance(files, bytes) else zip_of(files)
    return uploads.unpack(content, file_name, robot, "bridge", HERE)


def stored():
    return {str(path.relative_to(HERE)) for path in HERE.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["../a.py", "b/../../a.py", "..\\a.py", "{here}/a.py", "a\n.py"])
def test_no_path_leaves_the_upload(name):
    with pytest.raises(UsageError, match="not a plain path"):
        unpacked({name.format(here=Path.cwd()): "x"})
    assert not [path for path in Path().rglob("*") if path.is_file()]


def test_a_link_out_of_the_upload_is_refused():
    link = zipfile.ZipInfo("a.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(UsageError, match="is a link"):
        unpacked({link: "../../elsewhere"})


@pytest.mark.parametrize(
    "count, size", [(archives.MAX_FILES + 1, 0), (1, archives.MAX_UNPACKED + 1)]
)
def test_too_much_is_refused_before_anything_is_written(count, size):
    with pytest.raises(UsageError, match="20 MiB, or 100 MiB in 1,000 files"):
        unpacked({f"{number}.py": bytes(size) for number in range(count)})
    assert not any(Path("in/here").iterdir())


@pytest.mark.parametrize(("pack", "name"), [(zip_of, "a.zip"), (tar_of, "a.tar.gz")])
def test_a_damaged_archive_is_unpacked_or_refused_in_words(tmp_path_factory, pack, name):
    whole = pack({"a/robot.py": "print()" * 9, "b.txt": "b"})

    @given(st.integers(0, len(whole) - 1), st.integers(0, 255), st.booleans())
    def check(place, byte, is_cut):
        damaged = whole[:place] + bytes([byte]) + (b"" if is_cut else whole[place + 1 :])
        folder = tmp_path_factory.mktemp("zip")
        try:
            uploads.unpack(damaged, name, "a/robot.py", "bridge", folder)
        except UsageError:
            return
        assert {p.read_text() for p in folder.rglob("*") if p.is_file()} <= {"print()" * 9, "b"}

    check()


@pytest.mark.parametrize(
    ("files", "given", "robot"),
    [
        (["mine.py"], "", "mine.py"),
        (["bot/robot.py", "bot/helper.py", "__MACOSX/bot/._robot.py", ".DS_Store"], "", "robot.py"),
        (["bot\\mine.py", "bot\\test_mine.py"], "", "mine.py"),
        (["bot/mine.py", "bot/other.py"], "mine.py", "mine.py"),
        (["bot/mine.py", "bot/other.py"], "bot/mine.py", "bot/mine.py"),
        (["bot/bot", "bot/a.txt"], "./bot", "program,command=./bot"),
        (["system/openings.bids"], "", "sayc,tables=.+heuristic"),
        (["my-bot-main/__init__.py", "my-bot-main/b.py"], "", "my_bot/__init__.py"),
    ],
)
def test_the_robot_is_found_in_a_zip_as_people_make_them(files, given, robot):
    assert unpacked(dict.fromkeys(files, ""), given) == robot


def test_litter_goes_and_everything_else_stays():
    litter = [
        "Icon\r",
        "trickwise-robots.toml",
        "Thumbs.db",
        "__pycache__/a.pyc",
        ".git/HEAD",
        "venv/x",
    ]
    kept = {"mine.py", ".weights/w.npy", "node_modules/a/index.js", "data/run.log"}
    unpacked(tar_of({f"top/{name}": ROBOT for name in (*litter, *kept)}), "mine.py", "a.tgz")
    assert stored() == kept


def test_a_zip_from_windows_has_its_programs_and_one_from_finder_its_accents():
    script = zipfile.ZipInfo("run.sh")
    script.create_system = 0
    content = zip_of({script: "#!/bin/sh", "bot": b"\x7fELF", "XXX.txt": ""})
    unpacked(content.replace(b"XXX.txt", "e\N{COMBINING ACUTE ACCENT}.txt".encode()))
    assert stored() == {"run.sh", "bot", "é.txt"}
    assert all(os.access(HERE / name, os.X_OK) for name in ("run.sh", "bot"))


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
    Path("in").mkdir()
    Path("in/other.py").touch()
    with pytest.raises(UsageError):
        unpacked({"mine.py": ""}, robot.format(here=Path.cwd()))
