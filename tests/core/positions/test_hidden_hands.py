"""Records that leave out the hands which the player could not see."""

import random
from dataclasses import replace

import pytest

import trickwise
from trickwise.core.positions.record import read_record, write_record
from trickwise.core.seats import SEATS

RULES = [
    ("bridge", {}, "sayc"),
    ("spades", {}, "random"),
    ("spades", {"jokers": True, "lowest_club": True, "pass_after_nil": True}, "random"),
    ("schafkopf", {"all_pass": "ramsch"}, "heuristic"),
]


@pytest.mark.parametrize(("game", "rules", "robot"), RULES)
def test_the_player_sees_the_same_without_the_hidden_hands(game, rules, robot):
    table, rng = trickwise.Table(game, seed="hidden", rules=rules), random.Random(1)
    table.seat("NESW", robot)
    for _ in range(60):
        table.start_board()
        for _ in range(rng.randrange(56)):
            table.step()
            if not table.to_act:
                table.undo()
                break
        whole = read_record(table.position())
        hidden = frozenset(SEATS) - whole.game.faced(table.view()).keys()
        text = write_record(replace(whole, hidden=hidden))
        assert text.count("?") == len(hidden) >= 2
        assert read_record(text).table().view() == table.view()
        assert write_record(read_record(text)) == text


def record(deal, actions):
    return f"Trickwise position 1; deal: N:{deal}; actions: {actions}; End of position."


def test_a_study_needs_no_hidden_hands():
    text = record("? AKQ32.K4.J98.762 ? ?", "3NT, Pass, Pass, Pass")
    assert trickwise.Study(text, workers=0).rollouts(20).options[0].actions
    assert "?" not in trickwise.Study(text).redeal()


@pytest.mark.parametrize(
    ("deal", "actions", "message"),
    [
        ("? AKQ32.K4.J98.762 ? ?", "", "N is to act, and sees the cards of North"),
        ("? ? ? AKQ32.K4.J98.762", "3NT, Pass, Pass, Pass, S4, S5", "cards of South"),
        ("? AKQ32.K4.J98.762 ? ?", "3NT, Pass, Pass, Pass, SA, SK", "action 6: .* hidden cards"),
        ("? AKQ32.K4.J98.7 ? ?", "", "has 11 cards"),
        ("AKQ32.K4.J98.762 AKQ32.K4.J98.762 ? ?", "", "East has cards dealt twice"),
    ],
)
def test_what_cannot_be_made_up_is_refused(deal, actions, message):
    with pytest.raises(trickwise.UsageError, match=message):
        read_record(record(deal, actions))
