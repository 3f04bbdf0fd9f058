"""Bridge's `heuristic` and `pimc`, judged by the solver, and the warnings about weak play."""

import pytest

import trickwise
from support.commands import write_robot
from trickwise.core.bridge.double_dummy import costly_cards
from trickwise.core.positions.record import read_record
from trickwise.robots.bridge.play_reading import foreseen_costs, weighed_hands

TIMID = """
from trickwise.robots.bridge.sayc.robot import SAYC

class Timid(SAYC):
    def bid(self, view):
        call = super().bid(view)
        return "Pass" if call.is_bid and call >= Call("3NT") else call
"""


def played(robot, count):
    table = trickwise.Table(seed="card players")
    table.seat("NESW", robot)
    for _ in range(count):
        table.start_board()
        table.play_out()
        yield table


@pytest.mark.long_run
def test_heuristic_gives_few_tricks_away():
    lost = [
        sum(card.cost for card in costly_cards(read_record(table.position())))
        for table in played("sayc+heuristic", 40)
    ]
    assert sum(lost) / len(lost) < 2 * 1.8


def test_with_heuristic_a_bidder_that_never_bids_game_loses():
    write_robot("timid.py", TIMID)
    result = trickwise.match("timid.py+heuristic", "sayc+heuristic", seed="timid", workers=0)
    assert result.high < -1.5


def test_heuristic_plays_any_contract_legally():
    wild = "trickwise.robots.bridge.wild:Wild"
    result = trickwise.match(f"{wild}+heuristic", "sayc+heuristic", seed="any", workers=0)
    assert result.faults == (0, 0)


def test_the_cards_played_make_the_true_deal_likelier():
    gains = []
    for table in played("sayc+heuristic", 150):
        if len(table.actions) > 52:
            for _ in range(16):
                table.undo()
            view = table.view()
            weights = weighed_hands(view, 200)
            truth = tuple((hand - view.played).mask for hand in table.deal)
            gains.append(weights.get(truth, 0) / sum(weights.values()) * len(weights))
            assert set(foreseen_costs(view)) <= set(view.legal)
    assert sum(gains) / len(gains) > 1.5


@pytest.mark.parametrize("function", [foreseen_costs, lambda view: weighed_hands(view, 1)])
def test_only_a_seat_that_is_to_play_can_be_read(function):
    for view in (None, trickwise.Table().view()):
        with pytest.raises(TypeError, match="to play a card"):
            function(view)


@pytest.mark.parametrize(
    ("robots", "options", "warns"),
    [
        (["sayc+basic", "bbs+basic"], {}, True),
        (["sayc+passive", "bbs+passive"], {}, True),
        (["timid.py+passive", "sayc+basic"], {}, True),
        (["sayc", "bbs"], {}, False),
        (["sayc+heuristic", "bbs+heuristic"], {}, False),
        (["sayc+basic", "sayc+passive"], {}, False),
        (["bbs+passive", "passive"], {}, False),
        (["sayc+basic", "bbs+basic"], {"rules": {"play": "estimated"}}, False),
        (["sayc+basic", "bbs+passive"], {"assigner": "standard"}, False),
    ],
)
def test_bidders_compared_through_weak_play_get_a_warning(robots, options, warns, caplog):
    write_robot("timid.py", TIMID)
    trickwise.match(*robots, boards=2, workers=0, **options)
    assert ("each alone, or use --rule play=estimated" in caplog.text) == warns


@pytest.mark.parametrize(
    ("level", "seconds", "warns"), [(4, 10, False), (6, 10, True), (6, 64, False)]
)
def test_a_level_too_slow_for_the_move_time_says_so(level, seconds, warns, caplog):
    # Nobody bids, so no card is played.
    trickwise.match(f"pimc,level={level}", "passive", boards=1, move_time=seconds, workers=0)
    assert ("Give it --move-time 64" in caplog.text) == warns
