"""Calls and cards that a club player would not choose."""

from pathlib import Path

import pytest

from support.commands import command


@pytest.mark.parametrize(
    ("robot", "suite", "cases"), [("sayc", "howlers.suite", 39), ("pimc", "card_howlers.suite", 3)]
)
def test_a_robot_makes_none_of_them(robot, suite, cases):
    assert (
        f"{cases} of {cases} case"
        in command("suite", robot, Path(__file__).with_name(suite)).stdout
    )
