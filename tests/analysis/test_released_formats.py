"""Folders that a release stored open, whole, and their views keep their columns and rows.

Never remake a released fixture. A new format gets a new folder beside it.
"""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest
from xxhash import xxh3_64_hexdigest

import trickwise
from support.commands import all_rows, as_json, shard_files, write_robot
from support.ladders import assert_the_index_agrees_with_the_boards, ladder, leaders
from trickwise.core.game import COMPILED_GAMES
from trickwise.ladder.index import FORMAT as LADDER_FORMAT
from trickwise.ladder.ladder import Ladder
from trickwise.tournament.store.arrow import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures"
FOLDERS = sorted(path.parent for path in FIXTURES.glob("format-*/*/manifest.json"))


def upgraded(robot):
    """The changelog's step for a robot that once left half of its moves to the placeholder."""
    if robot in ("bbs", "sayc", "shaky.py"):
        return f"{robot}={robot}+passive"
    return "basic=passive+basic" if robot == "basic" else robot


def summary(results, view, columns):
    """The number of rows, and a hash of them."""
    listed = ", ".join(f'"{column}"' for column in columns.split())
    rows = sorted(
        repr([round(value, 6) + 0.0 if type(value) is float else value for value in row.values()])
        for row in results.sql(f"SELECT {listed} FROM {view}")
    )
    return f"{len(rows)} {sha256(repr(rows).encode()).hexdigest()[:12]}"


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: str(path.relative_to(FIXTURES)))
def test_every_view_gives_what_it_gave(folder, caplog):
    results = trickwise.Results(folder)
    released = json.loads(folder.with_suffix(".json").read_text())
    if folder.name == "knockout":
        # Its longer matches once counted for more. Now a rating is the mean over the field.
        del released["leaderboard"]
        for row in results.leaderboard():
            margins = results.sql("SELECT mean FROM head_to_head WHERE robot = ?", [row.robot])
            assert row.rating == pytest.approx(sum(each["mean"] for each in margins) / 3)
    for view, (columns, expected) in released.items():
        assert summary(results, view, columns) == expected, view
    assert "Board 1" in results.show(1)
    assert all("no board has been solved yet" in message for message in caplog.messages)


def test_every_format_has_fixtures():
    numbers = {json.loads((folder / "manifest.json").read_text())["format"] for folder in FOLDERS}
    assert numbers == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_a_stored_seed_still_gives_its_rows(game):
    stored = trickwise.Results(FIXTURES / "format-1" / game)
    fresh = trickwise.run(
        [*map(upgraded, stored.robots)],
        game=game,
        rules=stored.rules,
        seed=stored.seed,
        boards=8,
        workers=0,
    )
    assert stored.sql("FROM results ORDER BY ALL") == fresh.sql("FROM results ORDER BY ALL") != []


def copy_of(name):
    shutil.copytree(FIXTURES / "format-1" / name, name)
    return json.loads(Path(name, "manifest.json").read_text())


def rewrite(name, manifest):
    manifest.pop("checksum")
    checksum = xxh3_64_hexdigest(json.dumps(manifest, sort_keys=True).encode())
    Path(name, "manifest.json").write_text(json.dumps(manifest | {"checksum": checksum}))


def run_as(manifest, **options):
    robots = [upgraded(robot["reference"]) for robot in manifest["robots"]]
    settings = {key: manifest[key] for key in ("game", "rules", "seed", "boards")}
    return trickwise.run(robots + options.pop("more", []), workers=0, **settings | options)


def test_every_fixture_of_format_1_is_resumed_below():
    names = {folder.name for folder in FOLDERS if folder.parent.name == "format-1"}
    assert names == {*COMPILED_GAMES, "sequential", "knockout", "imported"}


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_a_released_round_robin_is_resumed_and_extended(game, caplog):
    manifest = copy_of(game)
    shard_files(game)[0].unlink()
    run_as(manifest, out=game)
    assert all_rows(game) == all_rows(FIXTURES / "format-1" / game)
    more = {"boards": 20, "more": [f"twin={manifest['robots'][0]['reference']}"]}
    run_as(manifest, out=game, **more)
    fresh = run_as(manifest, **more).folder
    assert all_rows(game) == all_rows(fresh)
    assert json.loads(Path(game, "manifest.json").read_text())["format"] == FORMAT_VERSION
    combined = trickwise.Results(FIXTURES / "format-1" / game, fresh)
    assert combined.robots == trickwise.Results(fresh).robots
    assert not caplog.text


@pytest.mark.parametrize("entry", ["bbs=bbs+passive", "bbs+passive"])
def test_a_released_half_robot_carries_on_only_by_the_step_that_the_refusal_names(entry):
    shutil.copytree(FIXTURES / "format-2/field", "field")
    others = ["bbs+heuristic", "bbs+basic", "passive"]
    options = {"out": "field", "workers": 0, "boards": 12}
    with pytest.raises(trickwise.UsageError, match=r"To carry on, enter it as bbs=bbs\+passive"):
        trickwise.run([*others, "bbs"], **options)
    results = trickwise.run([*others, entry], **options)
    assert sorted(results.robots) == sorted([*others, "bbs"])
    assert results.match("bbs", "passive").supplied == {}


def test_a_folder_of_format_3_is_resumed_with_what_was_supplied(caplog):
    shutil.copytree(FIXTURES / "format-3/halves", "halves")
    options = {"workers": 0, "boards": 12, "seed": "halves"}
    with pytest.raises(trickwise.UsageError, match=r"bbs had its play\(\) from heuristic"):
        trickwise.run(["bbs=bbs+passive", "bbs+basic"], out="halves", **options)
    results = trickwise.run(["bbs", "bbs+basic"], out="halves", **options)
    assert results.match("bbs", "bbs+basic").supplied == {"bbs": {"play": "heuristic"}}
    assert all_rows("halves") == all_rows(trickwise.run(["bbs", "bbs+basic"], **options).folder)
    assert not caplog.text


def test_a_released_sequential_test_is_resumed_to_the_same_end():
    manifest = copy_of("sequential")
    for _ in range(2):
        results = run_as(manifest, sprt=(0, 3), boards=2 * manifest["boards"], out="sequential")
        assert results.match(*results.robots).sprt.passed
        assert all_rows("sequential") == all_rows(FIXTURES / "format-1" / "sequential")
        shard_files("sequential")[-1].unlink()


@pytest.mark.long_run
def test_a_released_knockout_is_resumed(caplog):
    """The fixture lacks its Python robot's source and has an older sayc, so the copy is edited."""
    manifest = copy_of("knockout")
    write_robot("shaky.py", "class Shaky(BridgeRobot): pass")
    options = {"format": "knockout", "out": "knockout"}
    with pytest.raises(trickwise.UsageError, match=r"py differs\n.*sayc was revision 1"):
        run_as(manifest, **options)
    digest = sha256(Path("shaky.py").read_bytes()).hexdigest()
    manifest["robots"][0]["fingerprints"][0]["files"]["shaky.py"] = digest
    [sayc] = [robot for robot in manifest["robots"] if robot["name"] == "sayc"]
    sayc["fingerprints"][0] |= {"files": {}, "revision": 3}
    rewrite("knockout", manifest)
    shard_files("knockout")[-1].unlink()
    run_as(manifest, **options)
    final = run_as(manifest | {"robots": manifest["robots"][1:], "boards": 12}).folder
    for view, rows in all_rows("knockout").items():
        kept = [row for row in all_rows(FIXTURES / "format-1/knockout")[view] if row["board"] <= 6]
        assert rows == kept + [row for row in all_rows(final)[view] if row["board"] > 6]
    assert "shaky.py may not be as it was: it was stored by Trickwise 0.1.0" in caplog.text


def test_a_released_import_gives_its_deals_and_takes_no_boards():
    copy_of("imported")
    with pytest.raises(trickwise.UsageError, match="holds imported records"):
        trickwise.match("bbs", "basic", workers=0, out="imported")
    assert trickwise.match("bbs", "basic", workers=0, deals="imported").boards > 0


def test_a_built_in_robot_with_other_source_is_not_taken_for_revision_1():
    manifest = copy_of("sequential")
    manifest["robots"][0]["fingerprints"][0]["files"]["built-in bbs.pyx"] = "0" * 64
    rewrite("sequential", manifest)
    with pytest.raises(trickwise.UsageError, match=r"built-in bbs\.pyx differs"):
        run_as(manifest, sprt=(0, 3), out="sequential")


def test_a_released_folder_that_played_deals_twice_counts_them_once_and_carries_on():
    """It holds three deals given twice over, played by one of two robots in a package."""
    shutil.copytree(FIXTURES / "given-twice", ".", dirs_exist_ok=True)
    results = trickwise.Results("out")
    assert len(results.sql("FROM results")) == 12
    assert results.match("Bot", "bbs").boards == results.leaderboard()[0].boards == 3
    options = {"deals": "deals.txt", "workers": 0, "out": "out"}
    with pytest.raises(trickwise.UsageError, match=r"was pkg/a\.py:Bot, and is now pkg/b\.py:Bot"):
        trickwise.match("Bot=pkg/b.py:Bot+passive", upgraded("bbs"), **options)
    assert trickwise.match("pkg/a.py:Bot+passive", upgraded("bbs"), **options).boards == 4
    shutil.copy(FIXTURES / "given-twice/out/manifest.json", "out")
    shutil.rmtree("out/shards")  # As a run that was killed at once would have left it.
    assert trickwise.match("pkg/a.py:Bot+passive", upgraded("bbs"), **options).boards == 4


def test_a_folder_of_format_2_is_resumed_and_extended(caplog):
    shutil.copytree(FIXTURES / "format-2/field", "field")
    manifest = json.loads(Path("field/manifest.json").read_text())
    assert all("+" in path.name for path in shard_files("field"))
    run_as(manifest, out="field", boards=12)
    assert all_rows("field") == all_rows(run_as(manifest, boards=12).folder)
    assert not caplog.text


@pytest.mark.processes
@pytest.mark.parametrize("number", range(1, LADDER_FORMAT + 1))
def test_a_ladder_of_each_format_opens_and_plays_on(number):
    shutil.copytree(FIXTURES / f"ladder-{number}/club", "club")
    results = trickwise.Results("club")
    released = json.loads((FIXTURES / f"ladder-{number}/club.json").read_text())
    if number == 1:  # Its ratings were fitted over all versions.
        del released["leaderboard"]
    for view, (columns, expected) in released.items():
        assert summary(results, view, columns) == expected, view
    assert leaders()["Ann"]["rating"] == pytest.approx(results.match("Ann", "house").mean)
    before = leaders()
    assert set(before) == {"Ann", "house"}
    assert Ladder(Path("club")).owner_of("Ann's token") == "Ann"
    ladder("run", "club", "--boards=10", "--workers=0")
    assert leaders()["Ann"]["boards"] == before["Ann"]["boards"] + 10
    assert [row["version"] for row in as_json("ladder", "history", "club", "Ann")] == [1, 2]
    assert_the_index_agrees_with_the_boards()


def test_a_stored_game_in_python_opens_without_its_file():
    results = trickwise.Results(FIXTURES / "format-3/schnapsen")
    assert results.game == "schnapsen"
    assert "turned up" in results.show(1)
