"""Batch robots give the rows that they would give one position at a time."""

import numpy as np
import pytest

import trickwise
from support.commands import all_rows, logged, write_robot
from support.outside import CHECKOUT
from support.players import BEST_BUILT_IN, PYTHON_ROBOTS
from trickwise.core.game import COMPILED_GAMES
from trickwise.robots import Batch, BridgeRobot, SchafkopfRobot, SpadesRobot

NET = """
import numpy as np

class Net({base}):
    batch_size = {size}

    def play_batch(self, batch):
        print("rows", len(batch), "different", len(set(map(bytes, batch.observations))))
        {sabotage}
        weights = np.arange(batch.observations.shape[1]) % 7
        places = (batch.observations @ weights * 128 + batch.random * 5) % batch.legal.sum(axis=1)
        return (batch.legal.cumsum(axis=1) > places[:, None]).argmax(axis=1)

    bid_batch = blind_nil_batch = pass_card_batch = play_batch
"""


def write_net(path, game="bridge", size=16, sabotage=""):
    write_robot(path, NET.format(base=f"{game.title()}Robot", size=size, sabotage=sabotage))


def batch_sizes(folder):
    lines = logged(folder)
    return [int(line.split()[1]) for line in lines if line.startswith("rows")]


@pytest.mark.long_run
@pytest.mark.parametrize("game", COMPILED_GAMES)
@pytest.mark.parametrize("rivals", [PYTHON_ROBOTS, BEST_BUILT_IN])
def test_batches_give_the_rows_of_single_positions(game, rivals):
    rules = {"hand_limit": 2, "blind_nil_gap": 0} if game == "spades" else {}
    for size in (1, 16):
        write_net(f"{size}/net.py", game, size)
        options = {"game": game, "rules": rules, "boards": 25, "seed": "s", "workers": 0}
        result = trickwise.match(f"{size}/net.py", rivals[game], out=f"out{size}", **options)
        assert result.faults == (0, 0)
        assert max(batch_sizes(f"out{size}")) == size
    assert all_rows("out1") == all_rows("out16")


def test_a_batch_never_holds_a_deal_twice():
    """In self-play both tables of a board are alike, so a repeat would show as equal rows."""
    write_net("net.py", "schafkopf", 64)
    trickwise.match("net.py", "net.py", game="schafkopf", boards=40, workers=0, out="out")
    lines = [line.split() for line in logged("out")]
    assert all(words[1] == words[3] for words in lines)
    assert max(batch_sizes("out")) <= 40


@pytest.mark.long_run
@pytest.mark.parametrize(
    ("failure", "kind"),
    [
        ("1 / 0", "exception"),
        ("return [99]", "illegal"),
        ("os._exit(1)", "crash"),
        ("time.sleep(9)", "timeout"),
    ],
)
def test_a_failed_batch_is_replayed_singly_to_find_the_board(failure, kind):
    table = trickwise.Table(seed="s")
    table.start_board(13)
    hand = [13 * card.suit.code + card.rank.code for card in table.deal["E"]]
    write_net("net.py", sabotage=f"if batch.observations[:, {hand}].all(axis=1).any(): {failure}")
    trickwise.match("net.py", "bbs", boards=40, seed="s", move_time=1, out="out")
    faults = trickwise.Results("out").sql("SELECT board, seat, kind FROM faults")
    assert faults == [{"board": 13, "seat": "E", "kind": kind}]
    assert max(batch_sizes("out")) > 1


@pytest.mark.parametrize("base", [BridgeRobot, SpadesRobot, SchafkopfRobot])
def test_an_observation_says_what_the_view_says(base):
    class Spy(base):
        def play_batch(self, batch):
            batches.append(batch)
            return batch.legal.argmax(axis=1)

    table, batches = trickwise.Table(base.game, seed="s", rules={}), []
    table.seat("NESW", BEST_BUILT_IN[base.game])
    while len(table.view().played) < 14:
        table.step() if not table.is_over else table.start_board()
    view = table.view()
    assert Spy().play(view) == view.legal[0]
    [batch] = batches
    row, cards = batch.observations[0], np.array(batch.actions)
    assert (
        len(row) == Batch.width(base.game) == sum(s.stop - s.start for s in batch.layout.values())
    )
    assert list(cards[batch.legal[0]]) == list(view.legal)
    for field, expected in (("hand", view.hand), ("trick", view.trick), ("trumps", view.trumps)):
        assert set(cards[row[batch.layout[field]] == 1]) == set(expected)
    plays = [play for trick in (*view.tricks, view.trick) for play in trick.plays]
    for number, (seat, card) in enumerate(plays, 1):
        column = batch.actions.index(card)
        assert row[batch.layout["order"]][column] == number / 64
        assert row[batch.layout["played_by"]].reshape(4, -1)[seat.code - view.seat.code, column]


def test_the_encoding_keeps_its_size():
    assert [Batch.width(game) for game in COMPILED_GAMES] == [973, 612, 399]


def test_bridge_calls_are_encoded_from_the_seat_on_turn():
    class Spy(BridgeRobot):
        def bid_batch(self, batch):
            rows.append({name: batch.observations[0, at] for name, at in batch.layout.items()})
            return ["Pass"]

    table, rows = trickwise.Table(seed="s"), []
    for call in ("Pass", "1D", "X", "XX", "1NT"):
        table.step(call)
    assert table.hint(Spy) == "Pass"
    assert np.argwhere(rows[-1]["bids"].reshape(35, 3, 4)).tolist() == [
        [1, 0, 0],
        [1, 1, 1],
        [1, 2, 2],
        [4, 0, 3],
    ]
    assert rows[-1]["opening_passes"].tolist() == rows[-1]["declarer"].tolist() == [0, 0, 0, 1]


def test_a_batch_says_whether_the_contract_was_assigned():
    class Spy(BridgeRobot):
        def play_batch(self, batch):
            seen.extend(batch.observations[0, batch.layout["assigned"]])
            return batch.legal.argmax(axis=1)

    assigned, bid, seen = trickwise.Table(seed="s"), trickwise.Table(seed="s"), []
    assigned.assign("4H", "N")
    for call in ("4H", "Pass", "Pass", "Pass"):
        bid.step(call)
    assigned.hint(Spy)
    bid.hint(Spy)
    assert seen == [1, 0]


@pytest.mark.compiler
def test_the_examples_play_and_the_compiled_one_matches_its_python_twin():
    robots = [f"{CHECKOUT}/examples/{name}" for name in ("thrifty.py", "swift.pyx")]
    robots.append(f"bbs+{CHECKOUT}/examples/network.py")
    results = trickwise.run([*robots, "passive"], boards=300, seed="s", workers=0)
    assert results.match("thrifty.py", "swift.pyx").tied == 300
    assert results.match("swift.pyx", "passive").winner == "swift.pyx"
    assert not results.sql("FROM faults")


def test_a_batch_that_a_robot_keeps_is_never_overwritten():
    class Hoarder(BridgeRobot):
        def bid_batch(self, batch):
            kept.append((batch.observations[0], batch.observations[0].copy()))
            return [0]

    table, kept = trickwise.Table(seed="s"), []
    table.seat("NESW", Hoarder)
    table.play_out()
    assert len(kept) == 4
    assert all((row == copy).all() for row, copy in kept)
