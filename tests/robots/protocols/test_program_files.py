"""A program is registered, fingerprinted and seated as any robot is."""

import sys
from contextlib import closing
from pathlib import Path

import pytest

import trickwise
from support.commands import command, write_robot
from support.programs import write_program
from trickwise.core.seats import Seat
from trickwise.robots.loading.resolve import resolve
from trickwise.table.new_session import first_position, ready_robots, session_at


def test_its_files_are_those_that_the_command_and_its_scripts_name():
    files = {
        "bot/main.js": 'require("./lib/cards"); read("net.onnx"); write("notes.txt")',
        "bot/lib/cards.js": "import data from '../table.json'; write(read('leads.csv'))",
        "leads.csv": "",
        "bot/table.json": "",
        "bot/net.onnx": "",
        "bot/package.json": "",
        "bot/notes.txt": "",
        "book.txt": "",
        "data/a": "",
    }
    others = {"bot/unused.js": "", "out.log": "", "far.txt": ""}
    for name, text in (files | others).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    line = f"{sys.executable} bot/main.js --book=book.txt out.log {Path('far.txt').absolute()}"
    [part] = resolve(f'program,command="{line}",files=data', "bridge").parts
    assert set(part.snapshot.used) == set(files)
    assert part.snapshot.spare == {"bot/unused.js"}


def test_a_changed_program_is_another_robot():
    program = write_program("bot.py", start="import helper")
    program = program.replace("-ES", "-S")
    Path("helper.py").write_text("")
    trickwise.match(program, "passive", boards=1, workers=0, out="out")
    assert trickwise.match(program, "passive", boards=2, workers=0, out="out").faults == (0, 0)
    Path("helper.py").write_text("better = True")
    with pytest.raises(trickwise.UsageError, match=r"has changed: helper\.py differs"):
        trickwise.match(program, "passive", boards=3, workers=0, out="out")


def test_a_registered_program_runs_from_anywhere_and_sits_with_a_person(monkeypatch):
    Path("trickwise-robots.toml").touch()
    Path("home").mkdir()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("home")
    command("robots", "add", write_program("chancer.py"), "--game", "spades")
    monkeypatch.chdir("../elsewhere")
    assert ("chancer", "spades") in [robot[:2] for robot in ready_robots("spades")]
    position = first_position("spades", {}, "s", 1)
    with closing(session_at(position, Seat.SOUTH, dict.fromkeys(Seat, "chancer"))) as sitting:
        while not sitting.table.is_over:
            sitting.robot_moves() or sitting.act(sitting.hint())
        assert sitting.take_notices() == []
        assert "(chancer)" in str(trickwise.Table.from_position(sitting.record()))


def test_a_shell_script_brings_the_engine_that_it_starts():
    Path("bot").mkdir()
    Path("bot/run").write_text('#!/bin/sh\nexec "$(dirname "$0")/engine" bot/net.bin notes')
    with Path("bot/run").open("a") as script:
        script.write(" bot/book.txt 2> bot/errors.txt")
    for name in ("run", "engine", "net.bin", "notes", "book.txt", "errors.txt"):
        Path("bot", name).touch()
        Path("bot", name).chmod(0o755 if name in ("run", "engine") else 0o644)
    [part] = resolve("program,command=bot/run", "bridge").parts
    assert set(part.snapshot.used) >= {"bot/run", "bot/engine", "bot/net.bin", "bot/book.txt"}


def test_a_python_robots_file_may_be_named_from_the_working_folder():
    write_robot("ann/robot.py", "BOOK = 'ann/book.txt'")
    Path("ann/book.txt").touch()
    assert "book.txt" in resolve("ann/robot.py", "bridge").code[0].digests
