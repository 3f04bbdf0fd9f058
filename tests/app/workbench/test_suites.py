"""Files of positions, from the command line and under pytest."""

import subprocess
import sys
from pathlib import Path

import pytest

import trickwise
from support.commands import as_json, command, refusal, write_robot

BIDDING = """\
# Openings.
| KQ3.AJ3.KQ32.J32 | 1NT | A strong notrump
vulnerable: All
1H Pass 4NT Pass | K4.AQJ85.A83.872 | not Pass, 5C
1NT Pass | 32.65432.432.432 | 2H or 3H
"""
LEAD = """\
Trickwise position 1; deal: N:? AKQ32.K4.J98.762 ? ?;
actions: 3NT, Pass, Pass, Pass; {}; End of position.
"""


def suite(text, name="a.suite", **options):
    Path(name).write_text(text, **options)
    return name


def test_failures_and_changes_are_printed():
    name = suite(BIDDING, encoding="utf-8-sig", newline="\r\n")
    assert command("suite", "sayc", name, status=1).stdout.splitlines() == [
        "Failed: a.suite, line 5: got 2D, expected 2H or 3H",
        "  Transfer: 5+ hearts",
        "2 of 3 cases passed.",
    ]
    source = "class Mine(BridgeRobot):\n    def bid(self, view): return {}"
    write_robot("mine.py", source.format("'Pass'"))
    command("suite", "mine.py", name, status=1)
    write_robot("mine.py", source.format("'2H' if view.auction == ('1NT', 'Pass') else 'Pass'"))
    printed = command("suite", "mine.py", suite("\n" + BIDDING), status=1).stdout
    assert "Changed: a.suite, line 6: Pass is now 2H, which passes" in printed
    assert printed.endswith("1 of 3 cases passed, and 1 changed since the last run.\n")
    rows = as_json("suite", "mine.py", name, "--against", "sayc", status=1)
    assert [row["before"] for row in rows] == ["1NT", "5H", "2D"]


def test_a_crash_or_a_hang_fails_only_its_case():
    write_robot(
        "mine.py",
        """
        class Mine(BridgeRobot):
            def bid(self, view):
                if len(view.auction) == 4:
                    os.abort()
                time.sleep(60 * (len(view.auction) == 2))
                return "1NT"
        """,
    )
    rows = as_json("suite", "mine.py", suite(BIDDING + BIDDING), "--move-time=0.2", status=1)
    assert [row["answer"] for row in rows] == ["1NT", "crash", "timeout"] * 2


@pytest.mark.parametrize("game", ["bridge", "spades", "schafkopf"])
def test_a_stored_move_becomes_a_case_in_one_step(game):
    robot = "sayc+heuristic" if game == "bridge" else "heuristic"
    trickwise.match(robot, robot, game=game, boards=1, seed="case", out="out", workers=0)
    record = command("show", "out", "--board=1", "--move=3").stdout
    move = record.partition("questioned: ")[2].partition(";")[0]
    letter = suite(f"Dear author,\n{record}Yours, a player", "letter.txt")
    assert f"expected anything but {move}" in command("suite", robot, letter, status=1).stdout
    case = command("show", "out", "--board=1", "--move=3", "--accept", move).stdout
    assert command("suite", robot, suite(case + case)).stdout.startswith("2 of 2 cases passed")


def test_the_other_games_have_short_cases_too():
    name = suite(
        "game: spades\nrules: nil_bonus=50\n3 | AKQJ.AK2.432.432 | not Nil, 1, 2\n"
        "game: schafkopf\nPass | EO GO HO SO EU GU HA HT | not Pass\n"
    )
    assert command("suite", "heuristic", name).stdout == "2 of 2 cases passed.\n"
    assert "sayc plays bridge" in refusal("suite", "sayc", name)


@pytest.mark.parametrize(
    ("fields", "passing"),
    [("accept: SK", "SA SK SQ"), ("accept: SK; forbid: SA", "SK"), ("forbid: S2, HK", "SA SK SQ")],
)
def test_equivalent_cards_count_alike_unless_named(fields, passing):
    [case] = trickwise.read_suite(suite(LEAD.format(fields)))
    assert [c for c in ("SA", "SK", "SQ", "S3", "S2") if case._passes(c)] == passing.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no case"),
        (BIDDING + "1H | AK... | 1S", "line 6: the hand 'AK.*' has 2 cards"),
        (BIDDING + "1H | KQ3.AJ3.KQ32.J32 | 1C", "line 6: the answer: E may not choose 1C"),
        (BIDDING + "1H | KQ3.AJ3.KQ32.J32 |", "line 6: the case needs an answer"),
        (BIDDING + "1H KQ3.AJ3.KQ32.J32 1S", "line 6: write `auction"),
        (BIDDING + "dealr: N", "line 6: unknown setting 'dealr'"),
        (BIDDING + LEAD.format("accept: SK; forbid: SK"), "line 6: SK is both"),
        (LEAD.format("accept: SK") + LEAD.format("accept: S9"), "line 3: accept: E may not"),
        (LEAD.format("accept: SK")[:-20] + LEAD.format("accept: SK"), "line 1: no whole record"),
    ],
)
def test_a_mistake_has_its_line(text, message):
    with pytest.raises(trickwise.UsageError, match=message):
        trickwise.read_suite(suite(text))


def test_suites_run_under_pytest():
    suite(BIDDING)
    Path("test_mine.py").write_text(
        "import pytest, trickwise\n"
        "@pytest.mark.parametrize('case', trickwise.read_suite('a.suite'), ids=str)\n"
        "def test_case(case): case.check('sayc')"
    )
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert "1 failed, 2 passed" in done.stdout
    assert "a.suite, line 5: sayc chose 2D; expected 2H or 3H" in done.stdout


@pytest.mark.parametrize(
    "broken",
    ["KQ3.AJ3.KQ32.J32 | 1NT", LEAD.format("accept: SA").replace("position 1", "positon 1")],
)
def test_a_broken_case_beside_one_record_is_not_taken_for_a_letter(broken):
    name = suite(LEAD.format("accept: SA") + broken)
    assert "a.suite, line 3" in refusal("suite", "heuristic", name)
