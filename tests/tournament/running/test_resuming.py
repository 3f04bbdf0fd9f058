"""Whatever ends a run, the same command ends with the rows of an unbroken one."""

import random
import resource
import signal
import time
from pathlib import Path

import pyarrow as pa
import pytest

import trickwise
from support.commands import (
    alive,
    all_rows,
    command,
    family,
    refusal,
    running,
    shard_files,
    wait_for,
    write_robot,
)
from support.players import WILD
from trickwise.tournament.running import shard_queue

SLOW = f"slow={WILD},pause=0.01"
OPTIONS = {"seed": "s", "workers": 0}


def unbroken(*robots, boards):
    return all_rows(trickwise.run(robots, boards=boards, **OPTIONS).folder)


def stored_boards(folder):
    return trickwise.Results(folder).sql("SELECT count(*) // 2 AS n FROM swings")[0]["n"]


@pytest.mark.processes
def test_kills_at_random_moments_lose_nothing_and_count_nothing_twice():
    chance = random.Random(1)
    line = "match", SLOW, "bbs+basic", "--boards=1200", "--seed=s", "--out=out"
    kept = []
    for workers in (2, 0, 2, 0):
        before = shard_files("out")
        with running(*line, "--workers", workers) as process:
            wait_for(lambda before=before: shard_files("out") != before)
            time.sleep(chance.random())
            started = family(process)
            process.kill()
            wait_for(lambda started=started: not alive(started), seconds=15)
        kept.append(stored_boards("out"))
    assert kept == sorted(kept)
    assert 0 < kept[0] < kept[-1] < 1200
    command(*line)
    assert all_rows("out") == unbroken(f"slow={WILD}", "bbs+basic", boards=1200)


@pytest.mark.processes
def test_ctrl_c_leaves_no_process_of_ray_and_the_same_command_finds_its_folder():
    line = "match", SLOW, "bbs", "--boards=400", "--seed=s"
    with running(*line) as process:
        wait_for(lambda: any(Path("results").glob("*/shards/*.arrow")))
        started = family(process)
        process.send_signal(signal.SIGINT)
        _, messages = process.communicate(timeout=60)
    assert process.returncode == 1
    assert messages.endswith("Interrupted. The same command carries on.\n")
    assert len(started) > 5
    wait_for(lambda: not alive(started), seconds=3)
    assert "Carrying on" in command(*line).stderr
    [folder] = Path("results").iterdir()
    assert all_rows(folder) == unbroken(f"slow={WILD}", "bbs", boards=400)


@pytest.mark.long_run
def test_a_disk_that_refuses_a_write_loses_nothing():
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    line = (
        "match",
        "bbs+passive",
        "passive+basic",
        "--boards=10000",
        "--seed=s",
        "--workers=0",
        "--out=out",
    )
    message = refusal(*line, status=1, preexec_fn=small_files_only)
    assert "cannot write to out" in message
    assert 0 < stored_boards("out") < 10_000
    command(*line)
    assert all_rows("out") == unbroken("bbs+passive", "passive+basic", boards=10_000)


@pytest.mark.long_run
def test_more_boards_or_another_robot_plays_only_what_is_missing():
    line = "run", "--workers=0", "--out=out", "bbs", WILD
    assert "Played 100 boards" in command(*line, "--boards=100", "--seed=s").stderr
    assert "Played 50 boards" in command(*line, "--boards=150").stderr
    assert "Played 300 boards" in command(*line, "basic").stderr
    assert "Played" not in command(*line, "basic").stderr
    assert all_rows("out") == unbroken("bbs", WILD, "basic", boards=150)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": "t"}, "seed was 's', and is now 't'"),
        ({"rules": {"conditions": "cycle"}}, "conditions was 'random', and is now 'cycle'"),
        ({"move_time": 1}, "move_time was 10"),
        ({"robots": ["me=mine.py,level=2", "bbs"]}, "parameters"),
        ({"robots": ["me=mine.py", "basic"]}, "bbs played there"),
        ({"edit": "mine.py"}, "mine.py differs"),
        ({"edit": "advice.py"}, "advice.py differs"),
        ({"edit": "weights.txt"}, "weights.txt differs"),
    ],
)
def test_a_changed_tournament_is_refused_with_the_difference_named(change, named):
    Path("advice.py").write_text("CALL = 'Pass'\n")
    Path("weights.txt").write_text("1\n")
    write_robot(
        "mine.py",
        """
        import advice
        WEIGHTS = (Path(__file__).parent / "weights.txt").read_text()
        class Mine(BridgeRobot):
            def __init__(self, level=1): pass
            def bid(self, view): return advice.CALL
        """,
    )
    options = {"robots": ["me=mine.py", "bbs"], "boards": 5, "out": "out", **OPTIONS}
    trickwise.run(options.pop("robots"), **options)
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    options |= {"robots": ["me=mine.py", "bbs"], "boards": 9, **change}
    if edited := options.pop("edit", None):
        Path(edited).write_text(Path(edited).read_text() + "2\n")
    with pytest.raises(trickwise.UsageError, match=named):
        trickwise.run(options.pop("robots"), **options)
    assert before == {path: path.read_bytes() for path in Path("out").rglob("*.*")}


@pytest.mark.processes
def test_a_second_writer_is_refused_and_readers_see_whole_boards():
    line = "match", WILD, "bbs", "--boards=100000000", "--workers=0", "--out=out"
    with running(*line):
        wait_for(lambda: shard_files("out"))
        assert "another run is writing to out" in refusal(*line, status=1)
        seen = set()
        while len(seen) < 3:
            [row] = trickwise.Results("out").sql(
                "SELECT count(*) AS tables, max(board) AS boards FROM results"
            )
            assert row["tables"] == 2 * row["boards"]
            seen.add(row["boards"])


def truncate(content):
    return content[:-9]


def flip_a_bit(content):
    return content[:-3000] + bytes([content[-3000] ^ 4]) + content[-2999:]


@pytest.mark.long_run
@pytest.mark.parametrize("damage", [truncate, flip_a_bit, lambda content: b""])
def test_a_damaged_file_is_named_left_out_and_replayed(damage):
    line = "match", "bbs+passive", "passive+basic", "--boards=60000", "--workers=0", "--out=out"
    command(*line)
    digest = "SELECT count(*), bit_xor(hash(results)) FROM results"
    whole = trickwise.Results("out").sql(digest)
    path = max(shard_files("out"), key=lambda path: path.stat().st_size)
    lost = pa.ipc.open_file(path).read_all().num_rows // 2
    path.write_bytes(damage(path.read_bytes()))
    assert path.name in command("leaderboard", "out").stderr
    assert stored_boards("out") == 60_000 - lost
    assert f"Played {lost:,} boards" in command(*line).stderr
    assert trickwise.Results("out").sql(digest) == whole


def test_a_file_from_another_tournament_is_not_taken_for_ours():
    for seed in "ab":
        trickwise.match("bbs+passive", "passive+basic", boards=10, seed=seed, workers=0, out=seed)
    [ours], [theirs] = shard_files("a"), shard_files("b")
    ours.unlink()
    theirs.rename(ours.with_name(theirs.name))
    assert stored_boards("a") == 0


def test_an_edited_manifest_is_refused():
    trickwise.match("bbs+passive", "passive+basic", boards=10, out="out", **OPTIONS)
    manifest = Path("out/manifest.json")
    manifest.write_text(manifest.read_text().replace('"seed": "s"', '"seed": "t"'))
    assert "manifest.json is damaged" in refusal("leaderboard", "out", status=1)


@pytest.mark.long_run
def test_files_stay_few_however_small_the_shards(monkeypatch):
    monkeypatch.setattr(shard_queue, "MAX_BOARDS", 1)
    write_robot(
        "counter.py",
        """
        class Counter(BridgeRobot):
            def bid(self, view):
                assert len(list(Path("out/shards").iterdir())) < 25
                return "Pass"
        """,
    )
    result = trickwise.match("counter.py", "bbs", boards=300, out="out", **OPTIONS)
    assert result.faults == (0, 0)
    assert len(shard_files("out")) == 1


def test_changed_weights_are_refused_and_another_changed_path_is_mentioned(caplog):
    write_robot("net.py", "class Net(BridgeRobot):\n    def __init__(self, weights, notes): pass")
    robot = f"net.py,weights={Path('w.pt').absolute()},notes=notes"
    for name in ("w.pt", "notes"):
        Path(name).write_text("1")
    trickwise.match(robot, "bbs", boards=1, out="out", **OPTIONS)
    Path("notes").write_text("22")
    trickwise.match(robot, "bbs", boards=2, out="out", **OPTIONS)
    assert "notes has changed" in caplog.text
    Path("w.pt").write_text("2")
    with pytest.raises(trickwise.UsageError, match=r"w\.pt differs"):
        trickwise.match(robot, "bbs", boards=3, out="out", **OPTIONS)
