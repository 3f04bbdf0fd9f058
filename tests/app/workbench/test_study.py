"""The lab, and the search robot of bridge."""

import textwrap
from pathlib import Path

import pytest

import trickwise
from support.commands import as_json, command, refusal, write_robot
from support.terminal import terminal
from trickwise import Study, Table
from trickwise.core.game import COMPILED_GAMES
from trickwise.core.positions.record import read_record
from trickwise.robots import Hand


def midway(game, robot, steps):
    table = Table(game, seed="s", assigner="standard" if game == "bridge" else None)
    table.seat("NESW", robot)
    while len(table.view().played) < steps or len(table.legal) < 3:
        table.start_board() if table.is_over else table.step()
    return table


def with_question(record, action):
    return record.replace("End of position", f"questioned: {action};\nEnd of position")


def test_rollouts_find_the_known_best_play():
    """Three tricks remain in 7NT, and East has shown out of clubs, so West has the rest of them."""
    table = Table(deals=["N:AKQJT.AKQJ.2.AQ2 98765.98765.JT9. 43.T43.AKQ3.6543 2.2.87654.KJT987"])
    source = """
        class Casher(BridgeRobot):
            def play(self, view):
                return (view.legal & view.trick.beaten_by or view.legal)[-(not view.trick)]
    """
    write_robot("casher.py", source)
    table.seat("NESW", "casher.py")
    table.assign("7NT", "S")
    tricks = (
        "D4 D2 D9 DA  DK D5 HJ DT  DQ D6 ST DJ  S3 S2 SA S5  SK S6 S4 D7  "
        "SQ S7 H3 D8  SJ S8 C3 C7  HA H5 H4 H2  HK H6 HT C8  CA S9 C4 C9"
    )
    for card in tricks.split():
        table.step(card)
    study = Study(with_question(table.position(), "C2"))
    beliefs = study.beliefs(200)
    assert beliefs["CK"] == {"E": 0, "W": 1}
    # The heart wins now. After a club, West takes the rest.
    found = study.rollouts(20)
    assert found.options[0].actions == ("HQ",)
    one_trick = 100 if table.view().is_vulnerable else 50
    assert [each.mean / one_trick for each in found.options] == [-2, -3, -3]
    assert found.was_wrong
    assert found.verdict.startswith("C2 was wrong: HQ scores more")
    assert Study(with_question(table.position(), "HQ")).rollouts(20).was_wrong is False


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_a_study_knows_nothing_of_the_true_hidden_cards(game):
    robot = "basic" if game == "bridge" else "ismcts,level=1"
    study = Study(midway(game, robot, 13).position())
    twin = Study(study.redeal())
    one, other = (read_record(each.redeal(2)) for each in (study, twin))
    assert read_record(study.redeal()).deal != one.deal == other.deal
    assert study.repeat(20) == twin.repeat(20)
    assert study.rollouts(10) == twin.rollouts(10)
    beliefs = study.beliefs(300)
    assert beliefs == twin.beliefs(300)
    assert set(beliefs) == set(one.table().view().unseen)
    assert all(sum(seats.values()) == pytest.approx(1) for seats in beliefs.values())


def test_repeat_groups_equivalent_cards_and_uses_fresh_randomness():
    table = Table(deals=["N:AKQJT98765432... .AKQJT9876543.2. ..AKQJT9876543.2 .2..AKQJT9876543"])
    table.assign("1C", "N")
    choices = Study(table.position()).repeat(390)
    assert [choice.actions for choice in choices] == [tuple(Hand(".AKQJT9876543..")), ("D2",)]
    assert 15 < choices[1].times < 45


def test_an_assigned_contract_is_not_read_as_a_pre_empt():
    table = Table(seed="s")
    table.assign("4H", "N")
    hearts = [seats for card, seats in Study(table.position()).beliefs(500).items() if "H" in card]
    assert sum(seats["N"] for seats in hearts) == pytest.approx(len(hearts) / 3, abs=0.3)


@pytest.mark.parametrize("options", [{}, {"assigner": "standard"}])
def test_a_robot_and_its_worlds_know_whether_the_contract_was_assigned(options):
    write_robot(
        "told.py",
        f"""
        class Told(BridgeRobot):
            def play(self, view):
                [world] = sample_worlds(view, 1)
                assert view.is_assigned == world.view().is_assigned == {bool(options)}
                return view.legal[0]
        """,
    )
    result = trickwise.match("told.py", "bbs", boards=5, seed="s", workers=0, **options)
    assert result.faults == (0, 0)
    thinking = trickwise.Results(result.folder).sql("FROM thinking WHERE robot != 'bbs'")
    assert thinking[0]["moves"] > 100


def test_assigned_calls_are_not_explained():
    result = trickwise.match("sayc", "basic", assigner="standard", boards=1, workers=0)
    with pytest.raises(trickwise.UsageError, match="were assigned"):
        trickwise.Results(result.folder).show(1, explain=True)


def test_ray_gives_the_results_of_one_process():
    write_robot("mine.py", "class Mine(SpadesRobot):\n  def play(self, view): return view.legal[0]")
    table = midway("spades", "heuristic", 30)
    table.seat("N", "mine.py")
    record = table.position()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            trickwise.workbench.study.study, "TASK_SECONDS", 0
        )  # Each trial is then a task.
        patch.setattr("trickwise.workbench.study.study.TIMED_TRIALS", 7)
        assert Study(record, workers=2).rollouts(10) == Study(record, workers=0).rollouts(10)


@pytest.mark.long_run
def test_the_command_takes_a_folder_a_file_or_a_quoted_paste():
    results = trickwise.run(
        ["heuristic", "heuristic"], game="spades", boards=1, seed="s", workers=0
    )
    place = results.folder, "--board=1", "--table=2", "--hand-no=2", "--move=25"
    record = command("show", *place).stdout
    Path("question.txt").write_text(record, "utf-16")
    mail = textwrap.indent(textwrap.fill(record, 40, break_on_hyphens=False), "> > ")
    found = as_json("study", *place)
    assert found == as_json("study", stdin=mail)
    assert found["rollouts"]["questioned"] == read_record(record).questioned
    assert found["rollouts"]["verdict"] in command("study", "question.txt").stdout
    assert "no whole record" in refusal("study", stdin="hello")
    assert "no json form" in refusal("study", "question.txt", "--redeal", "--format=json")
    assert "hand is over" in refusal("study", results.folder, "--board=1")


def test_the_command_shows_the_comment():
    record = midway("spades", "heuristic", 8).position("Why not a spade?")
    assert "Comment: Why not a spade?" in command("study", "--repeat=1", stdin=record).stdout


@pytest.mark.processes
def test_a_crash_is_studied_from_its_board():
    write_robot("bad.py", "class Bad(BridgeRobot):\n  def bid(self, view): os._exit(1)")
    command("match", "bad.py", "bbs", "--boards=1", "--workers=0", "--isolate", "--out=out")
    found = as_json("study", "out", "--board=1", "--repeat=2")
    assert found == {"repeat": [{"actions": [], "times": 2, "fault": "crash"}]}


def test_a_stand_in_moves_where_a_robot_fails_in_a_rollout():
    write_robot("bad.py", "class Bad(SpadesRobot):\n  def play(self, view): 1 / 0")
    record = midway("spades", "heuristic", 36).position()
    found, sound = (Study(record, robot=robot).rollouts(10) for robot in ("bad.py", "heuristic"))
    assert found.options == sound.options
    assert found.faults > sound.faults == 0


def test_a_redeal_is_played_on_with_cards_open():
    table = midway("spades", "heuristic", 20)
    Path("question.txt").write_text(table.position())
    world = read_record(Study(table.position(), seed="x").redeal()).table()
    with terminal("study", "question.txt", "--redeal", "--seed=x") as screen:
        screen.expect_exact(f"{table.to_act.name.title()} to play> ")
        for hand in world.hands:
            assert f"♠ {str(hand).partition('.')[0] or '-'}" in screen.before
        screen.sendline("quit")


@pytest.mark.long_run
def test_pimc_beats_basic_and_cannot_see_hidden_cards():
    table = midway("bridge", "basic", 24)
    study = Study(table.position(), robot="pimc,level=2")
    assert study.repeat(5) == Study(study.redeal()).repeat(5)
    result = trickwise.match(
        "pimc,level=1", "basic", assigner="standard", boards=8, seed="s", workers=0
    )
    assert result.won > result.lost
    assert result.faults == (0, 0)
    with pytest.raises(trickwise.UsageError, match="level must be from 1 to 6"):
        trickwise.match("pimc,level=7", "basic", workers=0)


def test_a_study_says_which_robot_takes_a_persons_seat(caplog):
    record = "Trickwise position 1; game: spades; seed: s; robots: random random - random; "
    assert "ismcts" in str(Study(record + "End of position."))
    assert "no robot for S, so ismcts sits there" in caplog.text
