"""Files that hold several pairings give the rows that each pairing gives alone."""

import random
import shutil
from itertools import combinations
from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, shard_files, write_robot
from trickwise.analysis.database.scanning import StoredRows
from trickwise.tournament.engine.job import Shard
from trickwise.tournament.store import writer
from trickwise.tournament.store.inventory import take_inventory
from trickwise.tournament.store.sections import content_of, merge
from trickwise.tournament.store.writer import Store

KINDS = ["bbs", "bbs+basic", "sayc", "passive"]
FIELD = [f"r{at}={KINDS[at % 4]}" for at in range(12)]
OPTIONS = {"seed": "s", "workers": 0}


@pytest.fixture
def unmerged(monkeypatch):
    monkeypatch.setattr(writer, "SMALL_FILE", 0)


def exported(folder, to):
    path = Path(f"{folder}.{to}")
    trickwise.Results(folder).export(to, path)
    return path.read_bytes()


def recut(source, folder, seed):
    """A copy of a folder whose boards are cut and filed at random."""
    rng, inventory = random.Random(seed), take_inventory(Path(source))
    pieces = []
    for file, handle in inventory.sound.items():
        content = content_of(handle, file.shards[0])
        for start, was in zip(content.starts, content.sections, strict=True):
            _, low, high = was.shard
            cut = rng.randint(low, high)
            for first, last in ((low, cut), (cut + 1, high))[: 1 + (cut < high)]:
                rows = 2 * (last - first + 1)
                section = was._replace(shard=Shard(was.shard.pairing, first, last), rows=rows)
                table = content.table.slice(start + 2 * (first - low), rows)
                pieces.append(content._replace(table=table, sections=[section]))
    rng.shuffle(pieces)
    with Store(Path(folder)) as store:
        store.begin(inventory.manifest)
        store.add([merge(pieces[at::11]) for at in range(11)])


@pytest.mark.long_run
@pytest.mark.parametrize("workers", [0, 2])
def test_a_large_field_has_few_files_and_each_pairings_own_rows(workers):
    results = trickwise.run(FIELD, boards=20, **OPTIONS | {"workers": workers})
    assert len(shard_files(results.folder)) == 1
    assert len(results.sql("FROM head_to_head WHERE boards = 20")) == 12 * 11
    for pair in random.Random(1).sample(list(combinations(FIELD, 2)), 4):
        alone = trickwise.run(pair, boards=20, **OPTIONS)
        for view in ("results", "swings", "causes", "partings"):
            query = f"FROM {view} WHERE robot = ? AND opponent = ? ORDER BY ALL"
            assert results.sql(query, alone.robots) == alone.sql(query, alone.robots)
    moves = results.sql("SELECT sum(len(auction) + len(play)) AS moves FROM results")
    assert results.sql("SELECT sum(moves) AS moves FROM thinking") == moves


@pytest.mark.long_run
def test_how_boards_fall_into_files_changes_no_answer(unmerged, monkeypatch):
    whole = trickwise.run(FIELD[:6], boards=20, out="whole", **OPTIONS)
    recut("whole", "cut", 1)
    cut = trickwise.Results("cut")
    assert len(shard_files("cut")) == 11
    assert all_rows("cut") == all_rows("whole")
    for ours, theirs in zip(cut.leaderboard(), whole.leaderboard(), strict=True):
        assert (ours.robot, ours.low) == (theirs.robot, pytest.approx(theirs.low))
    for view in ("causes", "partings"):
        query = f"FROM {view} WHERE robot = 'r2' AND board IN (3, 19) ORDER BY ALL"
        assert cut.sql(query) == whole.sql(query) != []
    assert cut.show(7) == whole.show(7)
    monkeypatch.setattr("trickwise.tournament.store.ordered.HELD_BYTES", 20_000)
    for to in ("csv", "pbn", "parquet"):
        assert exported("cut", to) == exported("whole", to)


def test_files_that_overlap_in_part_count_no_board_twice_and_lose_none(unmerged):
    trickwise.run(FIELD[:6], boards=20, out="whole", **OPTIONS)
    for seed in (1, 2):
        recut("whole", f"cut{seed}", seed)
    for path in shard_files("cut2")[:4]:
        shutil.copy(path, "cut1/shards")
    [row] = trickwise.Results("cut1").sql(
        "SELECT count(*) AS seen, count(DISTINCT (board, robot, opponent)) AS once FROM swings"
    )
    assert row["seen"] == row["once"] > 0
    trickwise.run(FIELD[:6], boards=20, out="cut1", **OPTIONS)
    assert all_rows("cut1") == all_rows("whole")


@pytest.mark.parametrize("harm", ["a flipped bit", "another name", "another field"])
def test_a_file_of_several_pairings_is_checked(harm, caplog):
    trickwise.run(FIELD[:3], boards=20, out="out", **OPTIONS)
    sound, [path] = all_rows("out"), shard_files("out")
    if harm == "a flipped bit":
        path.write_bytes(path.read_bytes().replace(b"[[[0,1,20]", b"[[[0,1,21]"))
    elif harm == "another name":
        path.rename(path.with_name(path.name.replace("000000020", "000000030")))
    else:
        path.unlink()
        other = trickwise.run(FIELD[1:4], boards=20, **OPTIONS).folder
        shutil.copy(*shard_files(other), "out/shards")
    assert not all_rows("out")["results"]
    assert "fails its checksum" in caplog.text
    trickwise.run(FIELD[:3], boards=20, out="out", **OPTIONS)
    assert all_rows("out") == sound


@pytest.mark.long_run
def test_broken_robots_leave_shared_files_and_the_others_boards_stay():
    write_robot("wrong.py", "class Wrong(BridgeRobot):\n    def bid(self, view): return 1 / 0")
    write_robot(
        "unready.py", "class Unready(BridgeRobot):\n    setup = classmethod(lambda _: 1 / 0)"
    )
    field = [*FIELD[:3], "wrong.py", *FIELD[3:5], "unready.py"]
    command("run", *field, "--boards=25", "--seed=s", "--workers=0", "--out=out", status=1)
    alone = trickwise.run(FIELD[:5], boards=25, **OPTIONS)
    assert all_rows("out") == all_rows(alone.folder)
    query = "SELECT robot, moves FROM thinking ORDER BY ALL"
    assert trickwise.Results("out").sql(query) == alone.sql(query)


def test_a_query_reads_only_the_files_that_it_names(unmerged, monkeypatch):
    for robots, boards in ((3, 100), (4, 100), (4, 200)):  # Each step has files of its own.
        results = trickwise.run(FIELD[:robots], boards=boards, out="out", **OPTIONS)
    read, choose = [], StoredRows._files_for
    monkeypatch.setattr(
        StoredRows, "_files_for", lambda *given: read.extend(found := choose(*given)) or found
    )
    for view in ("results", "swings", "causes", "partings"):
        for condition, holds in (
            ("board IN (50, 60)", lambda file: min(s.first for s in file.shards) <= 60),
            (
                "robot = 'r0' AND opponent = 'r2'",
                lambda file: any(s.pairing == 1 for s in file.shards),
            ),
        ):
            read.clear()
            assert results.sql(f"SELECT count(*) AS n FROM {view} WHERE {condition}")[0]["n"]
            assert 0 < len(set(read)) < len(shard_files(results.folder)), (view, condition)
            assert all(map(holds, read))


def test_a_kill_while_a_broken_robots_boards_are_taken_out_loses_no_others(monkeypatch):
    def die(store, paths):
        if paths:
            raise KeyboardInterrupt

    write_robot("wrong.py", "class Wrong(BridgeRobot):\n    def bid(self, view): return 1 / 0")
    field, options = [*FIELD[:3], "wrong.py"], {"boards": 20, "out": "out", **OPTIONS}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "_remove", die)
        trickwise.run(field, **options)
    with pytest.raises(trickwise.TrickwiseError, match="set aside"):
        trickwise.run(field, **options)
    assert all_rows("out") == all_rows(trickwise.run(FIELD[:3], boards=20, **OPTIONS).folder)


def test_ctrl_c_within_a_query_is_not_taken_for_an_error(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    results = trickwise.run(FIELD[:2], boards=5, **OPTIONS)
    monkeypatch.setattr("trickwise.analysis.database.decoding.hands_in", interrupt)
    monkeypatch.setattr("trickwise.analysis.database.scanning._mirrors", interrupt)
    for view in ("results", "partings"):
        with pytest.raises(KeyboardInterrupt):
            results.sql(f"FROM {view}")
