"""A robot that cannot load, or fails its first boards, holds up nobody and can be mended."""

from pathlib import Path

import pytest

import trickwise
from support.commands import all_rows, command, other_warnings, shard_files, write_robot

OPTIONS = {"seed": "s", "workers": 0, "boards": 30}
SOUND = ["sayc+basic", "bbs+basic", "bbs"]
MENDED = "class Mine(BridgeRobot): pass"
BROKEN = {
    "illegal": "class Mine(BridgeRobot):\n    def bid(self, view): return '8NT'",
    "import": "import torhc",
    "set-up": "class Mine(BridgeRobot):\n    @classmethod\n    def setup(cls): 1 / 0",
}


def fresh(robots, **options):
    return trickwise.run(robots, **OPTIONS | options)


def run_with_mine_set_aside(robots, **options):
    with pytest.raises(trickwise.TrickwiseError, match=r"set aside: mine\.py\."):
        trickwise.run(robots, out="out", **OPTIONS | options)
    return trickwise.Results("out")


@pytest.mark.parametrize("how", BROKEN)
@pytest.mark.parametrize("place", [0, 3])
def test_the_others_play_on_and_it_can_be_mended_in_the_same_folder(how, place):
    robots = [*SOUND[:place], "mine.py", *SOUND[place:]]
    write_robot("mine.py", BROKEN[how])
    for _ in range(2):
        results = run_with_mine_set_aside(robots)
        assert results.leaderboard() == fresh(SOUND).leaderboard()
    write_robot("mine.py", MENDED)
    trickwise.run(robots, out="out", **OPTIONS)
    assert all_rows("out") == all_rows(fresh(robots).folder)


@pytest.mark.long_run
@pytest.mark.parametrize("how", BROKEN)
def test_on_ray_it_is_named_with_its_failure_beside_the_leaderboard(how):
    write_robot("mine.py", BROKEN[how])
    done = command("run", "mine.py", *SOUND, "--boards=300", "--seed=s", "--out=out", status=1)
    assert "mine.py is set aside" in done.stderr
    assert {"illegal": "8NT", "import": "torhc", "set-up": "ZeroDivision"}[how] in done.stderr
    assert "sayc+basic" in done.stdout
    assert all_rows("out") == all_rows(fresh(SOUND, boards=300).folder)
    assert "Set aside in out, for failing: mine.py" in command("leaderboard", "out").stderr


@pytest.mark.parametrize("how", BROKEN)
def test_it_can_be_added_to_a_folder_with_a_sound_one_and_then_dropped(how, caplog):
    write_robot("mine.py", BROKEN[how])
    trickwise.run(SOUND[:2], out="out", **OPTIONS)
    run_with_mine_set_aside([*SOUND[:2], "mine.py", SOUND[2]])
    caplog.clear()
    results = trickwise.run([*SOUND, "basic"], out="out", **OPTIONS | {"boards": 40})
    assert not other_warnings(caplog.text)
    assert results.robots == [*SOUND, "basic"]
    assert all_rows("out") == all_rows(fresh([*SOUND, "basic"], boards=40).folder)
    write_robot("mine.py", MENDED)
    results = trickwise.run([*SOUND, "basic", "mine.py"], out="out", **OPTIONS | {"boards": 40})
    assert {row.boards for row in results.leaderboard()} == {160}


def test_short_matches_together_are_enough_to_set_it_aside():
    write_robot("mine.py", BROKEN["illegal"])
    assert run_with_mine_set_aside(["mine.py", *SOUND], boards=7).robots == SOUND


@pytest.mark.long_run
def test_one_that_another_hid_is_found_too():
    write_robot("first.py", BROKEN["illegal"])
    late = """
        class Late(BridgeRobot):
            def bid(self, view): return "Pass"
            def _see_ending(self, view): 1 / 0
    """
    write_robot("second.py", late)
    with pytest.raises(trickwise.TrickwiseError, match=r"set aside: first\.py, second\.py"):
        trickwise.run(["first.py", "second.py", *SOUND], out="out", **OPTIONS)
    assert all_rows("out") == all_rows(fresh(SOUND).folder)


@pytest.mark.parametrize("out", [["--out=out"], []])
def test_a_match_that_stopped_for_a_missing_variable_plays_once_it_is_set(out, monkeypatch):
    write_robot(
        "mine.py", "class Mine(BridgeRobot):\n    def bid(self, v): return os.environ['CALL']"
    )
    line = "match", "mine.py", "bbs", "--boards=99", "--seed=s", "--workers=0", *out
    assert "KeyError" in command(*line, status=1).stderr
    [folder] = {path.parent for path in Path().rglob("manifest.json")}
    assert "It fails again" in command("debug", folder).stdout
    monkeypatch.setenv("CALL", "Pass")
    assert "Carrying on" in command(*line).stderr
    assert all_rows(folder) == all_rows(
        fresh(["mine.py=passive+heuristic", "bbs"], boards=99).folder
    )


def test_one_that_can_no_longer_load_keeps_its_boards(monkeypatch):
    write_robot("mine.py", f"assert not os.environ.get('BROKEN')\n{MENDED}")
    line = "run", "mine.py", *SOUND, "--seed=s", "--workers=0", "--out=out"
    command(*line, "--boards=10")
    with monkeypatch.context() as patch:
        patch.setenv("BROKEN", "yes")
        command(*line, "--boards=30", status=1)
    assert trickwise.Results("out").match("mine.py", "bbs").boards == 10
    command(*line, "--boards=30")
    assert all_rows("out") == all_rows(fresh(["mine.py", *SOUND]).folder)


def test_a_gauntlet_stops_for_the_robot_on_trial_alone():
    write_robot("mine.py", BROKEN["illegal"])
    with pytest.raises(trickwise.TrickwiseError, match="so the run has stopped"):
        fresh(["mine.py", *SOUND], format="gauntlet")
    assert run_with_mine_set_aside([*SOUND, "mine.py"], format="gauntlet").robots == SOUND


@pytest.mark.long_run
@pytest.mark.parametrize("how", BROKEN)
@pytest.mark.parametrize("form", ["swiss", "knockout"])
def test_a_tournament_in_stages_goes_on_and_is_put_right_when_it_is_mended(form, how):
    robots = ["mine.py", *SOUND]
    write_robot("mine.py", BROKEN[how])
    standings = run_with_mine_set_aside(robots, format=form).sql("FROM standings ORDER BY place")
    assert sorted(row["robot"] for row in standings) == sorted(SOUND)
    assert standings[0]["reached"] == {"swiss": "round 2", "knockout": "final"}[form]
    rows = all_rows("out")
    trickwise.run(SOUND, format=form, out="out", **OPTIONS)
    assert all_rows("out") == rows
    write_robot("mine.py", "from trickwise.robots.bridge.bbs import BBS\nclass Mine(BBS): pass")
    results = trickwise.run(robots, format=form, out="out", **OPTIONS)
    expected = fresh(robots, format=form)
    assert all_rows("out") == all_rows(expected.folder)
    assert results.sql("FROM standings") == expected.sql("FROM standings")


@pytest.mark.parametrize("how", BROKEN)
def test_a_swiss_loses_no_round_to_a_broken_robot_that_began_with_a_bye(how, caplog):
    write_robot("mine.py", BROKEN[how])
    robots, options = [*SOUND, "basic", "mine.py"], {"format": "swiss", "rounds": 4}
    run_with_mine_set_aside(robots, **options)
    files = shard_files("out")
    run_with_mine_set_aside(robots, **options)
    assert shard_files("out") == files
    assert "must make way" not in caplog.text
    write_robot("mine.py", MENDED)
    trickwise.run(robots, out="out", **OPTIONS | options)
    assert all_rows("out") == all_rows(fresh(robots, **options).folder)


@pytest.mark.parametrize("rivals", [["sayc", "bbs"], ["bbs", "sayc"]])
def test_one_that_fails_against_a_single_rival_only_forfeits(rivals):
    source = """
        class Mine(BridgeRobot):
            def bid(self, view):
                card = view.convention_card(view.seat.left)
                return "8NT" if card and card.system == "SAYC" else "Pass"
    """
    write_robot("mine.py", source)
    results = fresh(["mine.py", *rivals])
    assert (results.match("mine.py", "sayc").mean, results.match("mine.py", "bbs").faults) == (
        -24,
        (0, 0),
    )


def test_boards_that_are_passed_out_do_not_hide_one_that_cannot_play_a_card(monkeypatch):
    source = """
        class Mine(BridgeRobot):
            def play(self, view): return view.legal[int(os.environ["PLACE"])]
    """
    write_robot("mine.py", source)
    with pytest.raises(trickwise.TrickwiseError, match="first 20 boards that were not passed out"):
        trickwise.match("mine.py", "sayc", seed="b", boards=200, workers=0, out="match")
    results = run_with_mine_set_aside(["mine.py", "basic", "bbs"])
    assert results.leaderboard() == fresh(["basic", "bbs"]).leaderboard()
    monkeypatch.setenv("PLACE", "0")
    assert trickwise.match("mine.py", "sayc", workers=0, out="match").faults == (0, 0)
