"""`FILE.py@REV`, in real repositories."""

import os
from contextlib import chdir
from pathlib import Path

import pytest

import trickwise
from support.commands import command, write_robot
from support.git import commit, git
from trickwise.robots.loading.reference import read_reference
from trickwise.workbench.new import write_tables

HAND = "KQ3.AJ3.Q432.J32"
ROBOT = """
from {module} import CALL

class Mine(BridgeRobot):
    def bid(self, view):
        return CALL if CALL in view.legal else "Pass"
"""


@pytest.fixture
def repository():
    """Its robots open 1C at HEAD~1, 1D at HEAD, and 1H in the work tree."""
    git("init")
    Path(".gitignore").write_text("results\n__pycache__\n")
    write_robot("bots/mine.py", ROBOT.format(module="calls"))
    write_robot("package/inner.py", ROBOT.format(module="package.calls"))
    Path("package/__init__.py").touch()
    for call in ("1C", "1D", "1H"):
        for folder in ("bots", "package"):
            Path(folder, "calls.py").write_text(f"CALL = {call!r}")
        if call != "1H":
            commit()


@pytest.mark.parametrize(
    ("robot", "call"),
    [
        ("bots/mine.py", "1H"),
        ("bots/mine.py@HEAD", "1D"),
        ("bots/mine.py:Mine@HEAD~1", "1C"),
        ("old=bots/mine.py@HEAD^:Mine+heuristic", "1C"),
        ("package/inner.py@HEAD~1", "1C"),
    ],
)
def test_a_revision_brings_its_neighbours_and_leaves_the_work_tree(repository, robot, call):
    before = git("status", "--porcelain"), Path(".git/index").read_bytes()
    assert trickwise.ask(robot, hand=HAND) == call
    assert Path(".git/index").read_bytes() == before[1]
    assert git("status", "--porcelain") == before[0]


def test_two_versions_meet_and_the_commit_is_kept(repository):
    result = trickwise.match("bots/mine.py", "bots/mine.py@HEAD", boards=5, workers=0)
    assert (result.robots, result.differed) == (("mine.py", "mine.py@HEAD"), 5)
    played = git("rev-parse", "HEAD")
    commit()
    with trickwise.Results(result.folder) as results:
        assert f"mine.py@{played}" in results.position(1, move=1)
    with pytest.raises(trickwise.UsageError, match=r"calls\.py differs"):
        trickwise.match("bots/mine.py", "bots/mine.py@HEAD", boards=9, workers=0, out=result.folder)


def test_a_registered_name_a_deleted_file_and_tables_have_revisions(repository):
    command("robots", "add", "joined", "bots/mine.py+heuristic")
    write_tables("own")
    commit()
    Path("own/mine.bids").write_text("when last bid nothing\n7NT | | | Hopeful")
    Path("bots/mine.py").unlink()
    robots = ("joined@HEAD~1", "sayc@HEAD,tables=own", "sayc,tables=own")
    assert [trickwise.ask(robot, hand=HAND) for robot in robots] == ["1D", "1D", "7NT"]


@pytest.mark.parametrize(
    ("robot", "message"),
    [
        ("bots/mine.py@nowhere", "has no revision 'nowhere'"),
        ("bots/mine.py@--help", "has no revision '--help'"),
        ("bots/other.py@HEAD", "git has no bots/other.py at HEAD"),
        ("sayc@HEAD", "needs a robot's file"),
        ("../outside.py@HEAD", "not in a git repository"),
    ],
)
def test_a_wrong_revision_is_named(repository, robot, message):
    with pytest.raises(trickwise.UsageError, match=message):
        trickwise.ask(robot, hand=HAND)


@pytest.mark.parametrize(
    "text", ["a.py@HEAD,x=1+b.py:B@origin/main", "me@work/a.py", "a.py@HEAD@{1}"]
)
def test_a_reference_reads_back(text):
    assert str(read_reference(text)) == text


READER = """
class Reader(BridgeRobot):
    def __init__(self, book=None):
        self.book = book

    def bid(self, view):
        call = open(self.book or {name!r}).read()
        return call if call in view.legal else "Pass"
"""


@pytest.mark.parametrize("folder", ["", "bots/"])
@pytest.mark.parametrize("is_parameter", [False, True])
def test_a_revision_reads_its_own_data(repository, folder, is_parameter):
    book = Path(f"{folder}book.txt")
    write_robot(f"{folder}reader.py", READER.format(name="" if is_parameter else str(book)))
    book.write_text("1C")
    commit()
    book.write_text("2D")
    new, old = (f"{folder}reader.py{at}" + f",book={book}" * is_parameter for at in ("", "@HEAD"))
    assert [trickwise.ask(robot, hand=HAND) for robot in (new, old)] == ["2D", "1C"]
    results = trickwise.run([f"new={new}", f"old={old}"], boards=4, workers=0)
    openings = results.sql("SELECT DISTINCT robot, call FROM calls WHERE call_no = 1 ORDER BY 1")
    assert [row["call"] for row in openings] == ["2D", "1C"]


def test_a_revision_reads_its_own_data_by_a_computed_name(repository):
    write_robot("reader.py", READER.format(name="@").replace("'@'", "f'book{1}.txt'"))
    Path("book1.txt").write_text("1C")
    commit()
    Path("book1.txt").write_text("2D")
    assert trickwise.match("reader.py", "reader.py@HEAD", boards=4, workers=0).differed == 4


@pytest.mark.parametrize(
    ("imports", "reading"),
    [
        ("import math, numpy as np", "np.fromfile(NAME, 'S2')[0].decode()"),
        ("from linecache import getline", "getline(NAME, 1).strip()"),
        ("reader = open", "next(reader(NAME))"),
    ],
)
def test_a_revision_reads_its_own_data_by_any_means(repository, imports, reading):
    Path("reader.py").write_text(
        f"{imports}\nfrom trickwise.robots import BridgeRobot\nNAME = f'book{{1}}.txt'\n"
        "class Reader(BridgeRobot):\n"
        f"    def bid(self, view): return {reading} if not view.auction else 'Pass'"
    )
    Path("book1.txt").write_text("1C")
    commit()
    Path("book1.txt").write_text("2D")
    results = trickwise.run(["new=reader.py", "old=reader.py@HEAD"], boards=40, seed="s", workers=0)
    openings = results.sql("SELECT DISTINCT robot, call FROM calls WHERE call_no = 1 ORDER BY 1")
    assert [row["call"] for row in openings] == ["2D", "1C"]


def test_a_revision_shares_a_process_and_keeps_its_own_working_folder(repository):
    source = """
        import json
        class Mine(BridgeRobot):
            def bid(self, view):
                print(os.getpid(), open("book.txt").read())
                return "Pass"
    """
    write_robot("mine.py", source)
    Path("book.txt").write_text("old")
    commit()
    Path("book.txt").write_text("new")
    folder = trickwise.match("mine.py", "mine.py@HEAD", boards=3, workers=0).folder
    lines = set(Path(folder, "robots.log").read_text().splitlines())
    assert lines == {f"mine.py: {os.getpid()} new", f"mine.py@HEAD: {os.getpid()} old"}


def test_what_a_revision_writes_is_gone_the_next_time(repository):
    source = """
        class Mine(BridgeRobot):
            def bid(self, view):
                calls = [each.read_text() for each in sorted(Path("books").iterdir())]
                Path("books/a").write_text("2C")
                Path("books/b").write_text("2D")
                return calls[-1]
    """
    write_robot("mine.py", source)
    Path("books").mkdir()
    Path("books/a").write_text("1C")
    commit()
    assert [opening("mine.py@HEAD") for _ in range(2)] == ["1C", "1C"]


def test_a_tag_may_hold_a_plus(repository):
    git("tag", "v1.0+build", "HEAD~1")
    robots = "bots/mine.py@v1.0+build", "bots/mine.py@v1.0+build+heuristic", "bots/mine.py@HEAD+bbs"
    assert list(map(opening, robots)) == ["1C", "1C", "1D"]


def test_a_parameters_file_that_git_does_not_keep_is_taken_as_it_is(repository):
    write_robot("reader.py", READER.format(name=""))
    commit()
    Path("book.txt").write_text("2D")
    assert trickwise.ask("reader.py@HEAD,book=book.txt", hand=HAND) == "2D"


WITH_FALLBACK = """
book = Path({path})
CALL = book.read_text() if book.exists() else "Pass"

class Mine(BridgeRobot):
    def bid(self, view):
        return CALL
"""


def opening(robot):
    return trickwise.ask(robot, hand=HAND, auction="")


@pytest.mark.processes
@pytest.mark.parametrize("way", ["folder", "relative link", "full link", "submodule", "filter"])
def test_a_revision_has_all_that_a_checkout_gives(way):
    git("init", "clone")
    with chdir("clone"):
        book = Path("../books/book.txt" if way == "submodule" else "books/book.txt")
        book.parent.mkdir()
        book.write_text("2S")
        write_robot(
            "bots/mine.py", WITH_FALLBACK.format(path='__file__).with_name("books") / ("book.txt"')
        )
        if way == "submodule":
            with chdir("../books"):
                git("init")
                commit()
            git("-c", "protocol.file.allow=always", "submodule", "add", "../books", "bots/books")
            book = Path("bots/books/book.txt")
        elif way.endswith("link"):
            Path("bots/books").symlink_to("../books" if way[0] == "r" else book.parent.absolute())
        else:
            write_robot("bots/mine.py", WITH_FALLBACK.format(path='"books/book.txt"'))
        if way == "filter":  # As Git LFS does, it keeps other text than the file's.
            Path(".gitattributes").write_text("*.txt filter=hide")
            git("config", "filter.hide.clean", "tr S x")
            git("config", "filter.hide.smudge", "tr x S")
        commit()
        book.write_text("3S")
        assert (opening("bots/mine.py@HEAD"), opening("bots/mine.py")) == ("2S", "3S")


def test_a_file_that_a_revision_needs_and_git_lacks_is_named(repository):
    write_robot("bots/mine.py", WITH_FALLBACK.format(path='"books/book.txt"'))
    commit()
    Path("books").mkdir()
    Path("books/book.txt").write_text("2S")
    with pytest.raises(trickwise.UsageError, match=r"books/book\.txt, which is not committed"):
        opening("bots/mine.py@HEAD")


def test_a_revision_has_its_own_libraries_from_its_repository(repository, monkeypatch):
    write_robot("bots/mine.py", ROBOT.format(module="shared_library"))
    Path("src").mkdir()
    Path("src/shared_library.py").write_text("from shared_calls import CALL")
    Path("src/shared_calls.py").write_text("CALL = '2S'")
    commit()
    monkeypatch.syspath_prepend(Path("src").absolute())
    assert opening("bots/mine.py@HEAD") == "2S"
    Path("src/shared_calls.py").write_text("CALL = '7NT'")
    assert [opening("bots/mine.py@HEAD"), opening("bots/mine.py")] == ["2S", "7NT"]
    write_robot("bots/mine.py", "from importlib import import_module\n" + ROBOT.format(module="x"))
    text = Path("bots/mine.py").read_text()
    computed = "CALL = import_module('OTHER'.lower()).CALL"
    Path("bots/mine.py").write_text(text.replace("from x import CALL", computed))
    Path("src/other.py").write_text("CALL = '2S'")
    commit()
    Path("src/other.py").write_text("CALL = '7NT'")
    with pytest.raises(trickwise.UsageError, match=r"other\.py from the work tree"):
        opening("bots/mine.py@HEAD")


def test_a_shallow_clone_and_a_broken_repository_are_named(repository):
    git("clone", "--depth=1", Path.cwd().as_uri(), "shallow")
    with pytest.raises(trickwise.UsageError, match="git fetch --unshallow"):
        opening("shallow/bots/mine.py@HEAD~1")
    Path("shallow/.git/config").write_text("[core")
    with pytest.raises(trickwise.UsageError, match="bad config line"):
        opening("shallow/bots/mine.py@HEAD")


def test_a_revision_is_refused_a_file_beside_its_repository_or_reached_by_a_link():
    Path("project").mkdir()
    Path("book.txt").write_text("2S")
    Path("link").symlink_to("project")
    with chdir("project"):
        git("init")
        write_robot("beside.py", WITH_FALLBACK.format(path='"../book.txt"'))
        write_robot("linked.py", WITH_FALLBACK.format(path=f'"{Path.cwd().parent}/link/own.txt"'))
        Path("own.txt").write_text("2S")
        commit()
        Path("own.txt").write_text("3S")
        for robot, cause in ("beside.py", "is not committed"), ("linked.py", "from the work tree"):
            with pytest.raises(trickwise.UsageError, match=f"{robot}@.*{cause}"):
                trickwise.match(robot, f"{robot}@HEAD", boards=4, workers=0)


@pytest.mark.processes
def test_a_cache_that_git_ignores_does_not_bar_a_revision(repository):
    source = """
        SEEN = Path("seen.txt").read_text() if os.path.exists("seen.txt") else ""
        class Bot(BridgeRobot):
            def bid(self, view):
                Path("seen.txt").write_text(str(view.hand))
                return "Pass"
    """
    write_robot("bot.py", source)
    commit()
    Path("seen.txt").write_text("An earlier run")
    result = trickwise.match("bot.py", "bot.py@HEAD", boards=4, workers=0)
    assert (result.audit, result.differed) == ("passed", 0)
