"""Bringing a robot back to a stored fault. test_faults.py drives the debugger."""

import pytest

import trickwise
from support.commands import command, write_robot
from trickwise.results import dataset_of
from trickwise.workbench.debug import moment_of_fault

LATE = """
    class Late(SpadesRobot):
        def __init__(self):
            self.drawn = []
        def play(self, view):
            self.drawn.append(view.rng.random())
            assert len(self.drawn) < 16 or self.drawn[-1] > 0.05, sum(self.drawn)
            return view.legal[0]
"""


def played(*robots, **options):
    return trickwise.run(robots, boards=6, seed="s", workers=0, **options)


def test_with_no_board_the_first_fault_is_met_again_hands_into_a_game():
    write_robot("late.py", LATE)
    results = played("heuristic+late.py", "heuristic", game="spades", rules={"hand_limit": 2})
    [fault] = results.sql("FROM faults ORDER BY board, table_no LIMIT 1")
    before, _, after = command("debug", results.folder).stdout.partition("It fails again")
    assert f"board: {fault['board']};\n" in before
    assert "hand: 2;" in before
    assert fault["detail"].splitlines()[-1] in after
    with pytest.raises(trickwise.UsageError, match="'heuristic' had no fault"):
        moment_of_fault(dataset_of(results), None, "heuristic")


def test_a_folder_without_faults_says_so():
    with pytest.raises(trickwise.UsageError, match="no robot had a fault"):
        moment_of_fault(dataset_of(played("bbs", "passive")), None, None)
