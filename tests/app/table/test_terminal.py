"""A person against the robots, through a real terminal."""

import re
import shlex
from pathlib import Path

import pytest

import trickwise
from support.commands import command, write_robot
from support.outside import CHECKOUT
from support.terminal import terminal
from support.web import web_table
from trickwise.core.game import COMPILED_GAMES

NEXT = "Enter for the next hand> "


def plain(text):
    return re.sub(r"\x1b\[[0-9;?]*[a-z]", "", text)


def reply(screen, line):
    """What is shown between this line and the next prompt."""
    screen.sendline(line)
    screen.expect(r"\w+ to [a-z ]+> |" + NEXT)
    return plain(screen.before + screen.after)


def play_by_hints(screen):
    shown = ""
    while not shown.endswith(NEXT):
        shown = reply(screen, re.search(r"suggests (.*)\.", reply(screen, "hint"))[1])
    return shown


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_following_the_hints_plays_the_hand_as_the_robot_would(game):
    robot = "sayc+basic" if game == "bridge" else "heuristic"
    table = trickwise.Table(game, seed="t")
    table.seat("NESW", robot)
    while table.to_act:
        table.step()
    with terminal("play", "--game", game, "--seed=t", "--opponents", robot) as screen:
        screen.expect_exact("South to ")
        assert "\x1b[" in screen.before
        shown = play_by_hints(screen)
        assert str(table).splitlines()[-1] in shown
        assert "Running score" in shown
        assert ("Hand 2" if game == "spades" else "Board 2") in reply(screen, "")
        screen.sendline("quit")


def test_mistakes_undo_a_contract_of_ones_own_and_saving():
    table = trickwise.Table(seed="t")
    Path("notes.txt").write_text("mine")
    with terminal("play", "--seed=t") as screen:
        screen.expect_exact("South to bid> ")
        for seat in "NEW":
            assert f"♠ {str(table.deal[seat]).partition('.')[0]}\r" not in plain(screen.before)
        assert "is not a Call" in reply(screen, "8x")
        assert "is not a Call" in reply(screen, "Q")  # Meant as a queen, and not as "quit".
        assert "is not a Contract" in reply(screen, "contract nine")
        start = reply(screen, "contract 3nt by east")
        assert "3NT by E" in start
        assert "may not choose" in reply(screen, table.deal["N"][0])
        assert "Choose one of " in reply(screen, "1")
        assert "Tricks: N-S" in reply(screen, table.deal["S"][0])
        assert f">{table.deal['S'][0]}" in reply(screen, "tricks")
        assert reply(screen, "undo").partition("Board")[2] == start.partition("Board")[2]
        later = reply(screen, table.deal["S"][-1])
        assert "Cannot save notes.txt: it holds something" in reply(screen, "save notes.txt")
        assert "Cannot save no/game.txt: No such file" in reply(screen, "save no/game.txt")
        assert "Saved" in reply(screen, "save game.txt")
        assert "Saved" in reply(screen, "save game.txt")
        assert "questioned: " in reply(screen, "question why that?")
        screen.sendeof()
    with terminal("play", "--resume=game.txt") as screen:
        screen.expect_exact("South to play> ")
        assert (
            plain(screen.before + screen.after).partition("Board")[2] == later.partition("Board")[2]
        )
        screen.sendline("quit")


def test_the_deal_passes_to_the_left_in_schafkopf():
    shown = command("play", "--game=schafkopf", "--opponents=heuristic", stdin="next\n" * 4).stdout
    assert "".join(re.findall(r"Dealer (\w)", shown)) == "WNESW"


def test_a_robots_crash_does_not_end_the_game():
    write_robot("bad.py", "class Bad(BridgeRobot):\n    def bid(self, view): ctypes.string_at(0)")
    with terminal("play", "--seed=t", "--opponents=bad.py", "--partner=sayc") as screen:
        screen.expect_exact("South to bid> ")
        assert "failed (crash): a stand-in moved" in plain(screen.before) + reply(screen, "7C")
        screen.sendline("quit")


def test_a_resumed_game_has_its_partner_as_adviser():
    command("play", "--seed=t", "--partner=bbs", stdin="save game.txt\n")
    assert "bbs suggests" in command("play", "--resume=game.txt", stdin="hint\n").stdout


def test_the_manuals_examples_run():
    page = (CHECKOUT / "docs/playing.md").read_text()
    examples = [shlex.split(line) for line in re.findall("^trickwise play (.*)", page, re.M)]
    assert len(examples) == 3
    for options in examples:
        if "--web" in options:
            with web_table(*options) as client:
                assert client.until_my_turn()["legal"]
        else:
            assert "4H by S" in command("play", *options).stdout
