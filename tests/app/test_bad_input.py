"""Bad input gets one clear message before Ray starts, and nothing is written."""

import os
from pathlib import Path

import pytest

import trickwise
from support.commands import refusal, write_robot

SPEC = 'robots = ["bbs", "basic"]\nboards = 7\nseed = "é"\nworkers = 0\n'


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match bsb basic", "Did you mean 'bbs'?"),
        ("match ismcts basic", "spades, schafkopf and the games in Python, not bridge"),
        ("match bbs nowhere.py:X", "there is no robot file nowhere.py"),
        ("match bbs no.such:X", "there is no module 'no'"),
        ("match bbs bbs+basic+passive", "does not name a robot"),
        ("match bbs basic,depth=3", "unknown parameter 'depth'"),
        ("match bbs basic --game whist", "Choose from: bridge, spades, schafkopf"),
        ("match bbs basic --boards 0", "boards must be a whole number from 1"),
        ("match bbs basic --move-time nan", "move_time must be a number"),
        ("match bbs basic --address x/y", "is not the HOST:PORT"),
        ("match bbs basic --address http://x", "submit a job"),
        ("match random random --game spades --rule joker=on", "Did you mean 'jokers'?"),
        ("match random random --game schafkopf --rule all_pass=x", "use throw_in or ramsch"),
        ("match heuristic,aggression=x random --game spades", "aggression must be a number"),
        ("run bbs", "2 to 100 robots, not 1"),
        ("run absent.toml", "cannot read the spec absent.toml"),
        ("leaderboard absent", "folder 'absent' does not exist"),
        ("sql . FROM", "is not a Trickwise results folder"),
    ],
)
def test_misuse_is_explained(arguments, message):
    assert message in refusal(*arguments.split())
    assert not os.listdir()  # noqa: PTH208


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import torhc", 'File "mine.py", line 4.*No module named .torhc'),
        ("class Mine(BridgeRobot)\n  pass", "line 4.*SyntaxError"),
        ("sys.exit()", "SystemExit"),
        ("ctypes.string_at(0)", "killed by signal 11"),
        ("class Mien(BridgeRobot): pass", "unknown class 'Mine'.*Mien"),
        ("class Mine: pass", "not a subclass of BridgeRobot"),
        ("class Mine(SpadesRobot): pass", "plays spades, not bridge"),
        ("class Mine(BridgeRobot):\n  def __init__(self, depth): pass", "missing.*depth"),
        ("import trickwise; trickwise.match('bbs', 'basic')", "__main__"),
    ],
)
def test_a_robot_that_cannot_be_loaded_is_explained(source, message):
    write_robot("mine.py", source)
    with pytest.raises(trickwise.UsageError, match=f"(?s){message}"):
        trickwise.match("mine.py:Mine", "bbs")
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SPEC + "bords = 3", "t.toml, line 5: unknown key 'bords'. Did you mean 'boards'"),
        (SPEC.replace("7", '"many"'), "line 2: boards: Expected int, got str"),
        (SPEC.replace("7", "-7"), "line 2: boards must be"),
        (SPEC.replace("basic", "basci"), "line 1: unknown bridge robot 'basci'"),
        (SPEC + "[rules]\n\nconditions = 'x'", "line 7: the rule conditions cannot be 'x'"),
        (SPEC + "game = ", "not valid TOML"),
        ("boards = 3", "no key robots"),
        ("#" * 2**21, "the limit is 1 MiB"),
    ],
    ids=range(8),
)
def test_a_bad_spec_is_explained_with_its_key_and_line(text, message):
    Path("t.toml").write_text(text)
    with pytest.raises(trickwise.UsageError, match=message):
        trickwise.run("t.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_spec_is_read_as_windows_saves_it(encoding):
    Path("t.toml").write_text(SPEC, encoding, newline="\r\n")
    results = trickwise.run("t.toml")
    assert (results.seed, results.match("bbs", "basic").boards) == ("é", 7)


def test_a_specs_paths_are_its_own_and_options_override_it():
    write_robot("club/mine.py", "class Mine(SpadesRobot):\n  def __init__(self, n): assert n == 2")
    Path("club/t.toml").write_text("""
        game = "spades"
        out = "out"
        boards = 900
        robots = ["random", {name = "me", robot = "mine.py", parameters = {n = 2}}]
        rules = {jokers = true, target = 100}
    """)
    results = trickwise.run("club/t.toml", boards=3, workers=0, rules={"target": 200})
    assert results.folder == Path("club/out")
    assert (results.rules["jokers"], results.rules["target"]) == (True, 200)
    assert [(row.boards, row.faults) for row in results.leaderboard()] == [(3, 0)] * 2


@pytest.mark.parametrize("occupant", ["out", "out/thesis.txt", "out/manifest.json"])
def test_an_out_that_holds_something_else_is_left_alone(occupant):
    Path(occupant).parent.mkdir(exist_ok=True)
    Path(occupant).write_text("{}")
    assert "out " in refusal("match", "bbs", "basic", "--out=out")
    assert [path for path in Path().rglob("*") if path.is_file()] == [Path(occupant)]
    assert Path(occupant).read_text() == "{}"


def test_absurd_values_get_a_message_too():
    Path("t.toml").write_text(SPEC.replace("7", "9" * 5000))
    assert "t.toml is not valid TOML" in refusal("run", "t.toml")
    Path("t.toml").write_text(SPEC + 'out = "a\\u0000b"')
    assert "line 5: out cannot hold a NUL" in refusal("run", "t.toml")
    for options in ({"boards": 10**5000}, {"seed": 10**5000}, {"out": "a\0b"}, {"deals": "a\0b"}):
        with pytest.raises(trickwise.UsageError, match=next(iter(options))):
            trickwise.match("bbs", "basic", **options)
    Path("out").mkdir()
    Path("out/manifest.json").write_text('{"trickwise": ' + "[" * 200_000)
    assert "manifest.json is damaged" in refusal("leaderboard", "out", status=1)


@pytest.mark.parametrize("name", ["t.toml", "trickwise-robots.toml"])
def test_one_byte_of_another_encoding_in_a_utf8_file_is_refused_with_its_line(name):
    Path("t.toml").write_text(SPEC)
    Path(name).write_bytes("# Zoë\n".encode() + "# café\n".encode("cp1252"))
    with pytest.raises(trickwise.UsageError, match=f"{name} is in UTF-8, but line 2 is not"):
        trickwise.run("t.toml")
