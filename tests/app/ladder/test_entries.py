"""A version plays as it did in its check, with all its files and none of the ladder's."""

import os
import sys
from pathlib import Path

import pytest

from support.commands import HEADER, refusal, wait_for, write_robot
from support.ladders import HERE, LOWEST, club, ladder, leaders, sql, tar_of, zip_of
from support.programs import write_program
from trickwise.ladder.upload_checks import UploadChecks

ESTIMATED = {"rules": {"play": "estimated"}, "house": "passive"}
READER = """
def call():
    try:
        return open({name}).read()
    except OSError:
        return "Pass"

class Mine(BridgeRobot):
    def bid(self, view):
        return call() if call() in view.legal else "Pass"
"""


def calls_of(name):
    rows = sql(f"SELECT DISTINCT call FROM calls WHERE robot = '{name}' AND call <> 'Pass'")
    return {row["call"] for row in rows}


def program(*parts):
    """The source of a Python program whose call is in a file."""
    body = f"""
        if view.get("phase") == "bid":
            call = open("".join({parts!r})).read()
            reply(call if call in view["legal"] else "Pass")
            continue
    """
    write_program("first.py", body)
    return Path("first.py").read_text()


@pytest.mark.sandbox
def test_uploads_as_people_pack_them_play_with_their_data():
    reader, computed = (
        HEADER + READER.format(name=n) for n in ("'book.txt'", "'KOOB'[::-1].lower()")
    )
    package = (
        "from .calls import CALL\n"
        + HEADER
        + READER.format(name="''").replace("call()", "CALL").replace("def CALL", "def call()")
    )
    entries = {
        "finder": (
            zip_of({"bot/mine.py": reader, "bot/book.txt": "2S", "bot/Icon\r": ""}),
            "a.zip",
            "mine.py",
        ),
        "tar": (tar_of({"./bot/robot.py": computed, "./bot/book": "2S"}), "a.tar.gz", ""),
        "github": (
            zip_of({"bot-main/__init__.py": package, "bot-main/calls.py": "CALL = '2S'"}),
            "a.zip",
            "",
        ),
        "program": (zip_of({"first.py": program("bo", "ok"), "book": "2S"}), "a.zip", ""),
        "windows": (
            zip_of(
                {
                    "b\\run.sh": "#!/bin/sh\r\nexec bin/bot\r\n",
                    "b\\book": "2S",
                    "b\\bin\\bot": "#!/usr/bin/env python3\n" + program("bo", "ok"),
                }
            ),
            "a.zip",
            "",
        ),
    }
    made = club(**ESTIMATED)
    for name, upload in entries.items():
        made.upload(name, *upload)
    checks = UploadChecks(made)
    wait_for(lambda: checks.start_due() or not checks.is_busy, seconds=120)
    assert made.index.rows("SELECT text FROM notes WHERE kind = 'error' AND text <> ''") == []
    ladder("run", "club", "--boards=10", HERE)
    assert {name: calls_of(name) for name in entries} == {name: {"2S"} for name in entries}


@pytest.mark.sandbox
def test_a_trusted_entrant_stays_out_of_the_sandbox_beside_a_stranger(tmp_path_factory):
    (book := tmp_path_factory.mktemp("far") / "book").write_text("2S")
    write_robot("mine.py", READER.format(name=f"{str(book)[::-1]!r}[::-1]"))
    write_robot("stranger/robot.py", LOWEST)
    made = club("mine.py", **ESTIMATED)
    made.submit("Eve", "stranger/robot.py", is_sandboxed=True)
    ladder("run", "club", "--boards=16", HERE)
    [passed_out] = sql(
        "SELECT count(*) AS n FROM results WHERE 'r0' IN (north, east) AND declarer IS NULL"
    )
    assert (calls_of("r0"), passed_out["n"], leaders()["Eve"]["boards"] > 0) == ({"2S"}, 0, True)


@pytest.mark.processes
@pytest.mark.parametrize("workers", [0, 1])
def test_an_entrants_seats_share_no_memory(workers):
    source = """
        SEEN = {}
        class Mine(BridgeRobot):
            def bid(self, view):
                SEEN[view.seat] = view.hand
                return "7NT" if view.partner in SEEN and "7NT" in view.legal else "Pass"
    """
    write_robot("mine.py", source)
    club("mine.py", **ESTIMATED)
    ladder("run", "club", "--boards=20", f"--workers={workers}")
    assert (calls_of("r0"), leaders()["r0"]["boards"]) == (set(), 20)


@pytest.mark.sandbox
@pytest.mark.parametrize("route", ["link", "hard link", "files", "parameter"])
def test_nothing_of_the_ladder_enters_a_strangers_copy(route):
    club()
    manifest, robot = Path("club/results/manifest.json").absolute(), "eve/robot.py"
    write_robot(robot, "open(Path(__file__).with_name('book.json'))\n" + LOWEST)
    if route == "link":
        Path("eve/book.json").symlink_to(manifest)
    elif route == "hard link":
        os.link(manifest, "eve/book.json")
    elif route == "files":
        write_robot(robot := "robot.py", LOWEST + "    files = ('club/*',)\n")
    else:
        write_robot(robot := "robot.py", LOWEST + "    book: str = ''\n")
        robot += ",book=club/ladder.sqlite"
    assert "of which a stranger may have nothing" in refusal(
        "ladder", "submit", "club", robot, "--name=Eve", "--sandbox"
    )
    assert not [path for path in Path("club/entries").rglob("*") if path.is_file()]


@pytest.mark.processes
def test_a_version_whose_interpreter_was_off_the_path_is_tried_again(monkeypatch):
    Path("bin").mkdir()
    Path("bin/snake").symlink_to(sys.executable)
    Path("book").write_text("2S")
    program("book")
    path = os.environ["PATH"]
    monkeypatch.setenv("PATH", longer := f"{Path('bin').absolute()}:{path}")
    club('program,command="snake first.py"', **ESTIMATED)
    for value, is_in in (path, False), (longer, True):
        monkeypatch.setenv("PATH", value)
        ladder("run", "club", "--boards=2", HERE)
        assert ("r0" in leaders()) == is_in
