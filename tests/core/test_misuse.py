"""Mistakes in Python raise errors. They never take the process down."""

import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest

from support.tables import new_table
from trickwise.core.errors import IllegalActionError
from trickwise.core.rulebook import Rulebook
from trickwise.robots import BridgeRobot, BridgeRules, SchafkopfRobot, SpadesRobot


@pytest.mark.processes
def test_no_input_from_python_crashes_the_core():
    command = [sys.executable, "-X", "faulthandler", Path(__file__).with_name("fuzz.py")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    last_words = done.stdout.strip().rpartition("\n")[2].split()
    assert done.returncode == 0, f"{last_words}\n{done.stderr}"
    assert {"survived", "TableState", "Hand", "SpadesPassView", "BBS", "Heuristic"} <= set(
        last_words
    )


@pytest.mark.parametrize(
    ("robot", "other"), list(permutations([BridgeRobot, SpadesRobot, SchafkopfRobot], 2))
)
def test_a_robot_refuses_another_games_view(robot, other):
    with pytest.raises(TypeError, match="expected a"):
        robot().bid(new_table(other.game).view())


def test_a_robot_refuses_to_act_out_of_turn_or_phase():
    table = new_table("bridge")
    with pytest.raises(IllegalActionError, match="turn"):
        BridgeRobot().bid(table.view(table.to_act.left))
    with pytest.raises(TypeError, match="expected a PlayView"):
        BridgeRobot().play(table.view())


def test_a_rulebook_cannot_be_written_in_python():
    for kind in (Rulebook, type("Mine", (Rulebook,), {})):
        with pytest.raises(TypeError, match="compiled"):
            kind(BridgeRules())
