"""Two different robots never pass as one: side by side, in a resume or in combined folders."""

import os
import subprocess
from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, as_json, command, other_warnings, refusal, write_robot
from support.openers import OPENER, calls_of, names_in
from trickwise.robots.loading.resolve import resolve

OPTIONS = {"seed": "s", "workers": 0}
BY_THE_BOOK = """
import importlib, json
HERE = Path(__file__).parent

class Bot(BridgeRobot):
    name = "book"
    {setup}
    def bid(self, view):
        call = {call}
        return call if call in view.legal else "Pass"
"""
READERS = {
    "in a move": ("", "json.loads((HERE / f'{self.name}.json').read_text())"),
    "in its set-up": (
        "@classmethod\n    def setup(cls): cls.call = json.load(open(HERE / (cls.name + '.json')))",
        "self.call",
    ),
    "by a computed import": ("", "importlib.import_module(self.name).CALL"),
    "by a written import": ("", "importlib.import_module('book').CALL"),
}


def write_book(call, folder="."):
    Path(folder, "book.json").write_text(f'"{call}"')
    Path(folder, "book.py").write_text(f"CALL = {call!r}")


def write_reader(way, path="bot.py"):
    setup, call = READERS[way]
    write_robot(path, BY_THE_BOOK.format(setup=setup, call=call))


@pytest.mark.parametrize(
    ("first", "second"), [("v1.py:Bot", "v2.py:Bot"), ("pkg/a.py:Bot", "pkg/b.py:Bot")]
)
def test_a_class_of_the_same_name_in_another_module_is_another_robot(first, second):
    write_robot("v1.py", OPENER.format(call="1C"))
    write_robot("v2.py", "import v1\nclass Bot(v1.Bot):\n    call = '1NT'")
    write_robot("pkg/__init__.py", "")
    write_robot("pkg/a.py", OPENER.format(call="1C"))
    write_robot("pkg/b.py", OPENER.format(call="1NT"))
    trickwise.match(first, "bbs", boards=5, out="r1", **OPTIONS)
    with pytest.raises(trickwise.UsageError, match=f"was {first}, and is now {second}"):
        trickwise.match(second, "bbs", boards=9, out="r1", **OPTIONS)
    trickwise.match(second, "bbs", boards=5, out="r2", **OPTIONS)
    assert names_in("r1", "r2") == names_in("r2", "r1") == ["Bot@DATE", "Bot@DATE", "bbs"]


def test_another_robot_added_to_a_package_changes_nothing(caplog):
    write_robot("pkg/__init__.py", "")
    write_robot("pkg/a.py", OPENER.format(call="1C"))
    trickwise.match("pkg/a.py:Bot", "bbs", boards=5, out="out", **OPTIONS)
    write_robot("pkg/b.py", OPENER.format(call="1NT"))
    assert trickwise.match("pkg/a.py:Bot", "bbs", boards=9, out="out", **OPTIONS).boards == 9
    assert not other_warnings(caplog.text)


def test_classes_that_one_function_made_play_as_themselves():
    source = """
        def make(call):
            def bid(self, view):
                return call if call in view.legal else "Pass"
            return type("Bot", (BridgeRobot,), {"bid": bid})
        Bot, Bold = make("1C"), make("1NT")
    """
    write_robot("made.py", source)
    result = trickwise.match("a=made.py:Bot", "b=made.py:Bold", boards=20, **OPTIONS)
    assert (calls_of(result.folder, "a"), calls_of(result.folder, "b")) == ({"1C"}, {"1NT"})


@pytest.mark.long_run
@pytest.mark.parametrize("way", READERS)
def test_what_a_robot_really_reads_is_part_of_it(way):
    write_reader(way)
    write_book("1C")
    trickwise.match("bot.py", "bbs", boards=10, out="r1", **OPTIONS)
    trickwise.match("bot.py", "bbs", boards=12, out="r1", **OPTIONS)
    write_book("1NT")
    with pytest.raises(trickwise.UsageError, match=r"book\.\w+ differs"):
        trickwise.match("bot.py", "bbs", boards=20, out="r1", **OPTIONS)
    # This process has the old one in memory.
    trickwise.match("bot.py", "bbs", boards=12, out="r2", **OPTIONS)
    assert (calls_of("r1", "bot.py"), calls_of("r2", "bot.py")) == ({"1C"}, {"1NT"})
    assert names_in("r1", "r2") == ["bbs", "bot.py@DATE", "bot.py@DATE"]


@pytest.mark.parametrize("how", ["--workers=1", "--workers=0 --isolate"])
def test_reads_are_seen_in_other_processes(how):
    write_reader("in a move")
    write_book("1C")
    line = "match", "bot.py", "bbs", "--out=out", *how.split()
    command(*line, "--boards=3")
    write_book("1NT")
    assert "book.json differs" in refusal(*line, "--boards=6")


@pytest.mark.parametrize("way", READERS)
def test_two_versions_in_two_folders_each_get_their_own_files(way):
    for folder, call in (("v1", "1C"), ("v2", "1NT")):
        write_reader(way, f"{folder}/bot.py")
        write_book(call, folder)
    command("match", "v1/bot.py", "v2/bot.py", "--boards=20", "--workers=0", "--out=out")
    assert (calls_of("out", "v1/bot.py"), calls_of("out", "v2/bot.py")) == ({"1C"}, {"1NT"})


def test_a_file_that_is_edited_during_a_run_is_not_taken_for_the_robots_own():
    source = """
        import subprocess
        CALL, MOVES = Path("book.dat").read_text(), iter(range(10**6))
        class Bot(BridgeRobot):
            def bid(self, view):
                if next(MOVES) == 1000:
                    subprocess.run("printf 1D > book.dat", shell=True)  # As its author might.
                return "Pass"
    """
    write_robot("bot.py", source)
    Path("book.dat").write_text("1C")
    options = OPTIONS | {"out": "out", "audit": False}
    with pytest.raises(trickwise.TrickwiseError, match=r"book\.dat (differs|has changed)"):
        [trickwise.match("bot.py", "bbs", boards=boards, **options) for boards in (300, 301)]


def test_a_robots_own_scratch_files_are_no_part_of_it(caplog):
    source = """
        class Scribbler(BridgeRobot):
            def bid(self, view):
                pad = Path("PAD".lower())
                pad.write_text(str(view.hand))
                return "Pass" if pad.read_text() else None
    """
    write_robot("scribbler.py", source)
    for boards in (3, 6):
        trickwise.match("scribbler.py", "bbs", boards=boards, out="out", **OPTIONS)
    assert not other_warnings(caplog.text)


@pytest.mark.parametrize(
    ("line", "doubt"),
    [
        ("ctypes.CDLL(None).access(f'{cls.__name__}.onnx'.encode(), 0)", "Bot.onnx has changed"),
        (
            "[path.read_text() for path in Path().glob('*.bk')]",
            "reads new.bk, which is newer than",
        ),
    ],
)
def test_what_cannot_be_known_is_said(line, doubt):
    write_robot("bot.py", f"class Bot(BridgeRobot):\n    @classmethod\n    def setup(cls): {line}")
    Path("Bot.onnx").write_text("1")
    line = "match", "bot.py", "bbs", "--workers=0", "--out=out"
    command(*line, "--boards=3")
    Path("Bot.onnx").write_text("22")
    Path("new.bk").write_text("")
    assert doubt in command(*line, "--boards=6").stderr


@pytest.mark.compiler
def test_a_built_in_robot_goes_by_its_revision_and_not_its_source(monkeypatch):
    home = Path(trickwise.__file__).parent
    subprocess.run(["cp", "-RL", home, "trickwise"], check=True)
    source = Path("trickwise/robots/bridge/bbs.pyx")
    source.write_text(source.read_text() + "# A comment.\n")
    line = "match", "bbs", "basic", "--seed=s", "--workers=0", "--out=out"
    command(*line, "--boards=5")
    edited = os.environ | {"PYTHONPATH": str(Path.cwd())}
    assert as_json(*line, "--boards=9", env=edited)["boards"] == 9
    assert all_rows("out") == all_rows(trickwise.run(["bbs", "basic"], boards=9, **OPTIONS).folder)
    monkeypatch.setitem(trickwise.robots.bridge.ROBOTS.revisions, "BBS", 2)
    with pytest.raises(trickwise.UsageError, match="bbs was revision 1, and is now 2"):
        trickwise.match("bbs", "basic", boards=12, out="out", **OPTIONS)


def test_robots_whose_files_share_a_name_are_both_named_in_full():
    for folder in "ab":
        write_robot(f"{folder}/robot.py", OPENER.format(call="1C"))
    results = trickwise.run(["a/robot.py", "b/robot.py", "bbs", "bbs"], boards=1, **OPTIONS)
    assert results.robots == ["a/robot.py", "b/robot.py", "bbs", "bbs#2"]


@pytest.mark.parametrize(
    "read", ["Path(NAME).read_text()", "(file := open(NAME, 'a+'), file.seek(0), file.read())[2]"]
)
def test_a_copy_of_a_bundled_file_counts_however_it_is_opened(read):
    source = f"""
        DEFAULT, NAME = "default.txt", "CURRENT.TXT".lower()
        class Bot(BridgeRobot):
            def bid(self, view): return {read}
    """
    write_robot("bot.py", source)
    for name in ("default.txt", "current.txt"):
        Path(name).write_text("Pass")
    trickwise.match("bot.py", "bbs", boards=3, out="out", **OPTIONS)
    Path("current.txt").write_text("pass")
    with pytest.raises(trickwise.UsageError, match=r"current\.txt differs"):
        trickwise.match("bot.py", "bbs", boards=3, out="out", **OPTIONS)


def test_a_newer_checkpoint_in_a_folder_that_the_robot_searches_is_mentioned(caplog):
    source = """
        class Bot(BridgeRobot):
            def bid(self, view): return max(Path("runs").glob("*")).read_text()
    """
    write_robot("bot.py", source)
    Path("runs").mkdir()
    Path("runs/1").write_text("Pass")
    for _ in range(2):
        trickwise.match("bot.py", "bbs", boards=3, out="out", **OPTIONS)
    assert not other_warnings(caplog.text)
    Path("runs/2").write_text("Pass")
    trickwise.match("bot.py", "bbs", boards=3, out="out", **OPTIONS)
    assert "it looks for files in runs/, which now holds others" in caplog.text
    command("match", "bot.py", "bbs", "--boards=6", "--workers=0", "--out=out")
    assert "may hold several versions of bot.py" in command("leaderboard", "out").stderr


def test_two_versions_each_unpickle_their_own_class():
    source = """
        import pickle
        class Bot(BridgeRobot):
            @classmethod
            def setup(cls):
                cls.model = pickle.loads((Path(__file__).parent / "model.pkl").read_bytes())
            def bid(self, view):
                return self.model.call if self.model.call in view.legal else "Pass"
    """
    for folder, call in (("v1", "1C"), ("v2", "1NT")):
        write_robot(f"{folder}/bot.py", source)
        write_robot(f"{folder}/model.py", f"class Model: call = {call!r}")
        Path(folder, "model.pkl").write_bytes(b"cmodel\nModel\n)R.")
    command("match", "v1/bot.py", "v2/bot.py", "--boards=20", "--workers=0", "--out=out")
    assert (calls_of("out", "v1/bot.py"), calls_of("out", "v2/bot.py")) == ({"1C"}, {"1NT"})


def test_two_entries_of_one_file_do_not_share_its_globals():
    source = """
        SETTINGS = {}
        class Bot(BridgeRobot):
            def __init__(self, call): pass
            @classmethod
            def setup(cls, call): SETTINGS["call"] = call
            def bid(self, view):
                return SETTINGS["call"] if SETTINGS["call"] in view.legal else "Pass"
    """
    write_robot("bot.py", source)
    trickwise.match("a=bot.py,call=1C", "b=bot.py,call=1NT", boards=20, out="out", **OPTIONS)
    assert (calls_of("out", "a"), calls_of("out", "b")) == ({"1C"}, {"1NT"})


def test_a_cache_that_the_robot_wrote_is_read_without_a_warning():
    source = """
        class Bot(BridgeRobot):
            @classmethod
            def setup(cls):
                cache = Path("cache.json")
                cache.read_text() if cache.exists() else cache.write_text("1")
    """
    write_robot("bot.py", source)
    line = "match", "bot.py", "bbs", "--workers=0", "--out=out"
    command(*line, "--boards=3")
    assert "cache.json" not in command(*line, "--boards=6").stderr


def test_a_robot_that_mentions_the_root_takes_none_of_the_machines_folders():
    up = "../" * len(Path.cwd().parts)
    write_robot("bot.py", f"WORDS = '{up}', 'etc', 'passwd'\nclass Bot(BridgeRobot): pass")
    assert [*resolve("bot.py", "bridge").snapshots[0].digests] == ["bot.py"]
