"""The boards on which two robots differed, and matches against a third."""

import pytest
from scipy import stats

import trickwise
from support.commands import all_rows, command, refusal, shard_files, write_robot
from support.outside import shared_file

PAIRED = {"against": "bbs+basic", "seed": "paired", "workers": 0}


def figures(margins):
    found = stats.ttest_1samp(margins, 0).confidence_interval()
    return pytest.approx((sum(margins) / len(margins), found.low, found.high))


def moves_by_board(results, robot):
    found = {}
    for row in results.sql("FROM results WHERE robot = ? ORDER BY ALL", [robot]):
        table = found.setdefault(row["board"], {}).setdefault(row["table_no"], [])
        table.append((row["auction"], row.get("passed"), row["play"]))
    return {board: list(tables.values()) for board, tables in found.items()}


@pytest.mark.parametrize(
    ("game", "robots", "rules"),
    [
        ("bridge", ["sayc+basic", "bbs+basic"], {}),
        ("bridge", ["sayc", "bbs"], {"play": "estimated"}),
        ("bridge", ["sayc+basic", "bbs+basic"], {"scoring": "matchpoints"}),
        ("spades", ["heuristic", "heuristic,aggression=0.03"], {"hand_limit": 3}),
        ("schafkopf", ["heuristic", "heuristic+random"], {}),
    ],
)
def test_a_verdict_counts_the_boards_that_differed(game, robots, rules):
    result = trickwise.match(*robots, game=game, rules=rules, boards=300, seed="d", workers=0)
    with trickwise.Results(result.folder) as results:
        tables = moves_by_board(results, robots[0])
        swings = results.sql("FROM swings WHERE robot = ?", robots[:1])
    half = len(tables[1]) // 2
    differing = {board for board, each in tables.items() if each[:half] != each[half:]}
    margins = [row["margin"] for row in swings if row["board"] in differing]
    assert result.won + result.lost <= result.differed == len(margins) < 300
    assert (result.differed_mean, result.differed_low, result.differed_high) == figures(margins)
    assert f"They differed on {len(margins)} boards, where " in result.verdict


def test_twins_differ_nowhere_and_imports_are_counted_too():
    twins = trickwise.match("a=sayc+basic", "b=sayc+basic", boards=20, workers=0)
    assert twins.verdict.endswith("identical, and tied all 20 boards. They differed on no board.")
    with trickwise.import_files(shared_file("bridge/ben_v_wbridge5.pbn"), out="in") as results:
        match = results.match(*results.robots[:2])
    assert match.won + match.lost < match.differed <= match.boards


@pytest.mark.long_run
def test_a_paired_match_is_the_difference_of_two_plain_ones():
    result = trickwise.match("sayc+basic", "bbs+basic", boards=400, **PAIRED | {"against": "sayc"})
    margins, moves = [], []
    for robot in result.robots:
        plain = trickwise.match(robot, "sayc", boards=400, seed="paired", workers=0)
        with trickwise.Results(plain.folder) as results:
            rows = results.sql("FROM swings WHERE robot = ? ORDER BY board", [robot])
            moves.append(moves_by_board(results, robot))
        margins.append([row["margin"] for row in rows])
    differences = [one - other for one, other in zip(*margins, strict=True)]
    assert (result.mean, result.low, result.high) == figures(differences)
    assert result.differed == sum(moves[0][board] != moves[1][board] for board in moves[0])
    assert result.details["own_margin"] == pytest.approx([sum(each) / 400 for each in margins])
    assert "IMPs a board against sayc (95%" in result.verdict
    with trickwise.Results(result.folder) as results:
        assert results.match(*result.robots[::-1]).mean == -result.mean
        assert results.match("bbs+basic", "sayc").against is None
    assert "name one of them" in refusal("why", result.folder, *result.robots)


@pytest.mark.processes
def test_a_paired_test_stops_alike_however_it_is_played():
    bidding = PAIRED | {"rules": {"play": "estimated"}}

    def play(out, **more):
        options = bidding | {"sprt": (0, 1), "out": out} | more
        return trickwise.match("sayc", "bbs", **options)

    alone = play("alone")
    assert alone.passed and alone.boards < 5000
    assert play("resumed", boards=50).sprt.passed is None
    play("lost", boards=50)
    shard_files("lost")[0].unlink()
    others = [play(out, boards=10**6) for out in ("resumed", "lost")]
    for other in (*others, play("ray", workers=2), play("apart", isolate=True)):
        assert other.sprt == alone.sprt
        assert all_rows(other.folder) == all_rows("alone")
    with pytest.raises(trickwise.UsageError, match="it compares"):
        trickwise.match("bbs", "sayc", sprt=(0, 1), out="alone", **bidding)


def test_a_fault_counts_against_its_robot_in_a_paired_match():
    write_robot(
        "frail.py",
        """
        class Frail(BridgeRobot):
            def bid(self, view):
                return 1 / (view.hand.hcp < 20) and "Pass"
        """,
    )
    words = (
        "frail.py",
        "passive+heuristic",
        "--against=bbs",
        "--boards=200",
        "--seed=s",
        "--workers=0",
    )
    printed = command("match", *words, "--gate", status=1).stdout
    assert "boards that each played against bbs" in printed
    assert "without a fault, they are level" in printed


def test_only_a_match_takes_a_third_robot():
    with pytest.raises(trickwise.UsageError, match="unknown option 'against'"):
        trickwise.run(["bbs", "sayc"], **PAIRED)
    with pytest.raises(trickwise.UsageError, match="against the field"):
        trickwise.match("bbs", "sayc", rules={"scoring": "matchpoints"}, **PAIRED)
