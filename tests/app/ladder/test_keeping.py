"""A ladder that runs for months: what a round writes, backups, and accidents with its files."""

import errno
import shutil
import time
from pathlib import Path

import pytest

from support.commands import refusal, running, shard_files, wait_for
from support.ladders import (
    HERE,
    assert_the_index_agrees_with_the_boards,
    club,
    ladder,
    leaders,
    stored,
)
from trickwise.core.errors import TrickwiseError
from trickwise.ladder import runner
from trickwise.ladder.ladder import Ladder
from trickwise.tournament.store.disk import Writer
from trickwise.tournament.store.writer import Store

QUICK = {"house": "bbs+passive"}


def play_rounds(made, rounds, boards=4):
    with runner.running(made, 0, None) as playing:
        for _ in range(rounds):
            playing.run(boards)


@pytest.mark.processes
def test_more_matches_make_neither_the_manifest_nor_the_index_grow():
    made = club("passive", "bbs+basic", **QUICK)
    play_rounds(made, 10, 200)
    manifest = Path("club/results/manifest.json")
    before = manifest.read_bytes(), len(made.index.totals())
    play_rounds(made, 150)
    assert (manifest.read_bytes(), len(made.index.totals())) == before
    assert len(shard_files("club/results")) < 100
    assert_the_index_agrees_with_the_boards()


@pytest.mark.processes
def test_a_backup_during_play_is_a_whole_ladder_that_plays_on():
    made = club("passive", "bbs+basic", **QUICK)
    token = made.issue_token("r0")
    with running("ladder", "run", "club", "--boards=100000000", HERE):
        wait_for(lambda: made.standings().boards)
        for number in range(3):
            assert "boards" in ladder("backup", "club", f"copy{number}").stderr
            time.sleep(0.05)
    whole = stored()
    for copy in ("copy0", "copy1", "copy2"):
        assert {}.items() < stored(copy).items() <= whole.items()
        assert_the_index_agrees_with_the_boards(copy)
    before = leaders("copy0")["house"]["boards"]
    ladder("run", "copy0", "--boards=20", HERE)
    assert leaders("copy0")["house"]["boards"] > before
    assert Ladder(Path("copy0")).owner_of(token) == "r0"
    assert "exists already" in refusal("ladder", "backup", "club", "copy0")
    assert "within the ladder" in refusal("ladder", "backup", "club", "club/copy")


@pytest.mark.processes
def test_a_copy_whose_manifest_is_older_than_its_merged_boards_loses_none_that_it_knew():
    made = club("passive", **QUICK)
    play_rounds(made, 3)
    shutil.copytree("club", "copy", ignore=shutil.ignore_patterns("*.arrow"))
    known = stored()
    made.submit("late", "bbs+basic", is_sandboxed=False)
    play_rounds(made, 40)
    with Store(Path("club/results")) as store:
        store.earlier_manifest()
        store.tidy()
    assert any("+" in path.name for path in shard_files("club/results"))
    shutil.copytree("club/results/shards", "copy/results/shards", dirs_exist_ok=True)
    ladder("run", "copy", "--boards=4", HERE)
    assert known.items() < stored("copy").items()
    assert [*Path("copy/results/put-aside").iterdir()]
    assert_the_index_agrees_with_the_boards("copy")


@pytest.mark.processes
def test_a_full_disk_during_a_merge_leaves_the_ratings_and_the_boards(monkeypatch):
    made, place = club("passive", "bbs+basic", **QUICK), Writer.place
    play_rounds(made, 3)
    before = stored()

    def fill_up(writer, path, content):
        if "+" in path.name:
            raise OSError(errno.ENOSPC, "No space left on device")
        place(writer, path, content)

    with monkeypatch.context() as changes:
        changes.setattr(Writer, "place", fill_up)
        with pytest.raises(TrickwiseError, match="No space left"):
            play_rounds(made, 300)
    assert leaders()["r0"]["rating"] < 0
    play_rounds(made, 1)
    assert before.items() < stored().items()
    assert_the_index_agrees_with_the_boards()


def test_what_a_killed_submit_left_is_cleared_away():
    made = club()
    Path("club/entries/.new-4194305-x/entry").mkdir(parents=True)
    made.upload("Ann", b"", "mine.py", "")
    assert not [*Path("club/entries").glob(".new-*")]


@pytest.mark.processes
def test_an_index_older_than_the_boards_gives_nobody_anothers_boards():
    made = club("bbs+basic", **QUICK)
    shutil.copy("club/ladder.sqlite", "older")
    made.submit("r0", "passive", is_sandboxed=False)
    play_rounds(made, 2)
    shutil.copy("older", "club/ladder.sqlite")
    version, _ = (made := Ladder(Path("club"))).submit("r0", "sayc+basic", is_sandboxed=False)
    play_rounds(made, 1)
    assert (version.number, leaders()["r0"]["boards"] <= 4) == (3, True)


def test_a_version_is_measured_against_the_one_that_it_replaced():
    made = club()
    for text in "abac":
        made.index.set_state(latest := made.upload("Ann", text.encode(), "mine.py", ""), "good")
    standings = made.standings()
    assert standings.predecessor(standings.current["Ann"]).number == 1 < latest.number


def test_a_ladder_that_sandboxes_could_read_takes_no_stranger():
    made = club()
    made.folder = Path("/usr/share/club")
    with pytest.raises(TrickwiseError, match="every sandbox can read /usr"):
        made.upload("Eve", b"", "mine.py", "")
