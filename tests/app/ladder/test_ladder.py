"""An organiser's ladder, from the command line."""

import random
import time
from pathlib import Path

import pytest

from support.commands import (
    HEADER,
    as_json,
    command,
    end,
    family,
    refusal,
    running,
    shard_files,
    wait_for,
    write_robot,
)
from support.ladders import (
    BOLD,
    BROKEN,
    HERE,
    LOWEST,
    assert_the_index_agrees_with_the_boards,
    club,
    ladder,
    leaders,
    sql,
    stored,
)
from support.programs import write_program
from trickwise.core.errors import UsageError
from trickwise.ladder.index import Index
from trickwise.ladder.ladder import Ladder
from trickwise.ladder.worst_boards import worst_boards


@pytest.mark.processes
def test_a_season_of_entries_versions_and_withdrawals():
    ladder("new", "club", "--seed=our secret", "--rule=play=estimated")
    write_robot("mine.py", BOLD)
    ladder("submit", "club", "mine.py", "--name=Ann")
    ladder("submit", "club", "bbs+heuristic", "--name=Bo")
    ladder("run", "club", "--boards=300", HERE)
    first, before = leaders(), stored()
    assert set(first) == {"Ann", "Bo", "house"}
    assert (first["Ann"]["rank"], first["house"]["rating"], len(before)) == (3, 0, 300)

    assert "unchanged" in ladder("submit", "club", "mine.py", "--name=Ann").stderr
    write_robot("mine.py", BROKEN)
    said = ladder("submit", "club", "mine.py", "--name=Ann", status=1).stderr
    assert "version 1 stands" in said and "my secret" in said
    assert leaders() == first

    write_robot("mine.py", LOWEST)
    ladder("submit", "club", "mine.py", "--name=Ann")
    Path("mine.py").unlink()
    ladder("withdraw", "club", "Bo")
    ladder("run", "club", "--boards=300", HERE)
    assert set(leaders()) == {"Ann", "house"}
    assert before.items() < stored().items() and len(stored()) == 600
    history = as_json("ladder", "history", "club", "Ann")
    assert [row["state"] for row in history] == ["good", "failed", "good"]
    assert history[2]["verdict"] == "Beats version 1"
    assert history[2]["rating"] == leaders()["Ann"]["rating"]
    names = {row["robot"] for row in sql("SELECT DISTINCT robot FROM swings")}
    assert names == {"Ann", "Ann@1", "Bo@1", "house"}
    assert_the_index_agrees_with_the_boards()
    command("report", "club", "--out=club.html")
    assert "Ann" in (report := Path("club.html").read_text()) and "our secret" not in report

    ladder("submit", "club", "bbs+heuristic", "--name=Bo")
    assert leaders()["Bo"]["boards"] == first["Bo"]["boards"]


@pytest.mark.processes
def test_a_rating_against_the_house_alone_is_the_margin_of_the_match():
    club("sayc+heuristic")
    ladder("run", "club", "--boards=2000", HERE)
    [match] = sql("FROM head_to_head WHERE robot = 'r0'")
    row = leaders()["r0"]
    assert row["rating"] == pytest.approx(match["mean"], abs=1e-4)
    # It holds at every look, which costs some width.
    assert 1.3 < (row["high"] - row["low"]) / (match["high"] - match["low"]) < 2


@pytest.mark.processes
@pytest.mark.parametrize("game", ["spades", "schafkopf"])
def test_it_rests_once_the_order_is_settled_and_wakes_for_an_entry(game):
    made = club("random", house="heuristic", game=game)
    with running("ladder", "run", "club", HERE) as process:
        assert any("Resting" in line for line in process.stderr)
        rested = leaders()
        time.sleep(1)
        assert leaders() == rested
        assert rested["r0"]["best_rank"] == 2
        made.submit("late", "random", is_sandboxed=False)
        assert any("Resting" in line for line in process.stderr)
        assert leaders()["late"]["boards"]
        assert "another" in refusal("ladder", "run", "club", HERE, status=1)


@pytest.mark.processes
def test_every_kind_of_robot_plays_from_its_copy_on_ray():
    command("robots", "new", "system", "--tables")
    write_robot("mine.py", "import helper\n" + LOWEST)
    Path("helper.py").write_text("")
    club("sayc,tables=system+heuristic", write_program("twin.py"), "mine.py+heuristic")
    for path in (*Path().glob("*.py"), *Path("system").iterdir()):
        path.unlink()
    ladder("run", "club", "--boards=100", "--workers=2")
    rows = leaders().values()
    assert len(rows) == 4 and all(row["boards"] and not row["faults"] for row in rows)
    assert_the_index_agrees_with_the_boards()


@pytest.mark.processes
def test_being_killed_at_any_moment_loses_no_finished_board():
    club("sayc+heuristic", "sayc+heuristic", "bbs+heuristic", "passive")
    moments, kept = random.Random(1), {}
    for _ in range(5):
        files = shard_files("club/results")
        with running("ladder", "run", "club", "--boards=100000000", HERE) as process:
            wait_for(lambda files=files: shard_files("club/results") != files)
            time.sleep(moments.uniform(0, 0.6))
            end(family(process))
        assert kept.items() <= (kept := stored()).items()
    ladder("run", "club", "--boards=50", HERE)
    assert kept.items() <= stored().items() and len(stored()) == len(kept) + 50
    assert_the_index_agrees_with_the_boards()


@pytest.mark.processes
def test_an_entrant_that_hangs_after_its_check_forfeits_and_the_others_play_on():
    trigger = Path("hang").absolute()
    hangs = f"time.sleep(600 * os.path.exists({str(trigger)!r}))\n        return view"
    write_robot("slow.py", LOWEST.replace("return view", hangs))
    made = club("slow.py", move_time=0.3)
    trigger.touch()

    def standing(name):
        return next(row for row in made.standings().leaderboard if row.robot == name)

    with running("ladder", "run", "club", HERE):
        wait_for(lambda: standing("r0").faults)
        made.submit("late", "sayc+heuristic", is_sandboxed=False)
        wait_for(lambda: standing("late").boards >= 200, seconds=120)
    assert standing("r0").boards < 60 and standing("r0").rank == 3


@pytest.mark.processes
def test_an_entrant_that_stops_loading_is_taken_off_until_it_loads_again():
    trigger = Path("break").absolute()
    write_robot("frail.py", f"assert not os.path.exists({str(trigger)!r})\n" + LOWEST)
    club("frail.py", "passive")
    trigger.touch()
    assert "r0@1 no longer loads" in ladder("run", "club", "--boards=50", HERE).stderr
    assert set(leaders()) == {"house", "r1"}
    trigger.unlink()
    ladder("run", "club", "--boards=20", HERE)
    assert leaders()["r0"]["boards"]


@pytest.mark.parametrize("name", ["", " a", "a@1", "a\nb", "x" * 41, "House", "ANN"])
def test_names_that_could_mislead_are_refused(name):
    made = club()
    made.issue_token("Ann")
    with pytest.raises(UsageError):
        made.issue_token(name)


def test_mistakes_are_named():
    club()
    assert "is not a ladder" in refusal("ladder", "run", "nowhere")
    assert "exists already" in refusal("ladder", "new", "club")
    assert "entrant" in refusal("ladder", "withdraw", "club", "nobody")
    assert "--name" in refusal("ladder", "submit", "club", "bbs")
    assert "holds something else" in refusal("match", "bbs", "sayc", "--out=club", HERE)
    assert "nobody to play" in ladder("run", "club", "--boards=5", HERE).stderr
    assert list(leaders()) == ["house"]
    Index(Path("club")).rows("PRAGMA user_version = 99")
    assert "later Trickwise" in refusal("leaderboard", "club", status=1)


def test_a_token_is_kept_only_as_a_hash_and_can_be_replaced_or_revoked():
    made = club()
    first = ladder("token", "club", "Ann").stdout.strip()
    assert made.owner_of(first) == "Ann"
    assert not any(first[3:].encode() in p.read_bytes() for p in Path("club").glob("*.sqlite*"))
    second = made.issue_token("Ann")
    assert (made.owner_of(first), made.owner_of(second)) == (None, "Ann")
    ladder("token", "club", "Ann", "--revoke")
    assert Ladder(Path("club")).owner_of(second) is None


@pytest.mark.parametrize("is_sandboxed", [False, pytest.param(True, marks=pytest.mark.sandbox)])
def test_an_entry_opens_its_data_as_at_home(is_sandboxed):
    source = 'FIRST = open("book.txt").read()\n' + LOWEST.replace(
        '"Pass"', 'open("book.txt").read()'
    )
    write_robot("mine.py", source)
    Path("book.txt").write_text("Pass")
    club().submit("Ann", "mine.py", is_sandboxed=is_sandboxed)
    Path("book.txt").write_text("nonsense")
    ladder("run", "club", "--boards=10", HERE)
    assert (leaders()["Ann"]["boards"], leaders()["Ann"]["faults"]) == (10, 0)


@pytest.mark.long_run
def test_an_upload_stands_only_once_it_has_passed_and_then_after_any_renewal(monkeypatch):
    made = club("bbs")
    made.withdraw("r0")
    waiting = made.upload("r0", (HEADER + LOWEST).encode(), "mine.py", "")
    made.renew(made.index.versions("entrant = 'r0'")[0])
    assert "r0" not in made.index.current()
    made.index.set_state(waiting, "good")
    assert made.index.current()["r0"].id == waiting.id
    monkeypatch.setattr("trickwise.ladder.ladder.MAX_OWN_VERSIONS", 3)
    with pytest.raises(UsageError, match="3 versions in all"):
        made.upload("r0", b"", "mine.py", "")


def test_a_withdrawal_outlasts_an_upload_that_was_waiting():
    made = club("bbs")
    waiting = made.upload("r0", (HEADER + LOWEST).encode(), "mine.py", "")
    made.withdraw("r0")
    made.index.set_state(waiting, "good")
    assert "r0" not in made.index.current()


@pytest.mark.processes
def test_the_same_robot_again_is_no_gain_whoever_has_joined():
    made = club("passive", rules={"play": "estimated"})
    made.submit("Bo", "sayc", is_sandboxed=False)
    ladder("run", "club", "--boards=500", HERE)
    made.submit("Ann", "bbs+basic", is_sandboxed=False)
    made.submit("Bo", "sayc,level=0", is_sandboxed=False)
    ladder("run", "club", "--until-settled", HERE)
    latest = as_json("ladder", "history", "club", "Bo")[-1]
    assert (latest["verdict"], latest["gain"]) == ("Close to version 1", 0)


@pytest.mark.processes
def test_the_worst_boards_part_where_the_view_says():
    made = club("sayc+heuristic")
    ladder("run", "club", "--boards=30", HERE)
    partings = {row["board"]: row for row in sql("FROM partings WHERE robot = 'r0'")}
    found = worst_boards(made, made.index.current()["r0"])
    assert found
    for board in found:
        [scene] = board["replay"]["scenes"]
        for key in ("table_no", "move", "seat", "robot_action", "opponent_action"):
            assert scene["parting"][key] == partings[board["board"]][key]
        here, there = (table["moves"] for table in scene["tables"])
        parted = scene["parting"]["move"] - 1
        assert here[:parted] == there[:parted]
        assert here[parted] != there[parted]
