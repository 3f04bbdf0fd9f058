"""The table as a library."""

import asyncio
import random
import runpy

import numpy as np
import pytest

import trickwise
from support.outside import CHECKOUT
from support.players import BEST_BUILT_IN, PYTHON_ROBOTS, Wild
from trickwise import Table, UsageError
from trickwise.core.game import COMPILED_GAMES
from trickwise.robots import BridgeRobot, ConventionCard, Deal

DEAL = "N:AKQ32.K4.J98.762 J9.QJT9.AKQ.AKQJ T87.A87.T765.T98 654.6532.432.543"


def seated(game, robot=None, **options):
    table = Table(game, **{"seed": "s"} | options)
    table.seat("NESW", robot or PYTHON_ROBOTS[game])
    return table


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_it_plays_the_boards_that_a_tournament_plays(game):
    robots = PYTHON_ROBOTS[game], BEST_BUILT_IN[game]
    results = trickwise.run(robots, game=game, boards=6, seed="s", workers=0)
    table = seated(game, robots[1])
    table.seat("N" if game == "schafkopf" else "NS", robots[0])
    for board in range(1, 7):
        rows = results.sql("FROM results WHERE board = ? AND table_no = 1", [board])
        table.start_board()
        assert table.play_out() == tuple(map(sum, zip(*(r["scores"] for r in rows), strict=True)))
        assert table.is_over
        assert table.actions[-8:] == tuple(rows[-1]["auction"] + rows[-1]["play"])[-8:]


def test_empty_seats_get_the_placeholder():
    table = Table(seed="s")
    assert table.play_out() == (0, 0, 0, 0)
    assert table.actions == ("Pass",) * 4
    assert "North (passive)" in str(table)
    assert "Passed out" in str(table)


@pytest.mark.parametrize("generator", [random.Random, np.random.default_rng])
def test_ones_own_generator_seeds_each_board(generator):
    def deals(seed):
        table = Table(seed=generator(seed))
        return [table.start_board() or table.deal for _ in range(3)]

    assert deals(1) == deals(1) != deals(2)
    assert len(set(deals(1))) == 3


def test_deals_can_be_given_or_filtered():
    table = Table(deals=[DEAL])
    table.start_board(vulnerable="ew")
    assert (table.deal, table.view().vulnerability) == (Deal(DEAL), "EW")
    with pytest.raises(UsageError, match="no deal for board 2"):
        table.start_board()
    table = Table(seed="s", filter=lambda deal: deal[deal.dealer].hcp >= 20)
    for _ in range(20):
        table.start_board()
        assert table.view().hand.hcp >= 20


def test_an_illegal_step_changes_nothing():
    table = Table(seed="s")
    table.step("2H")
    with pytest.raises(trickwise.IllegalActionError, match="may not choose 1S"):
        table.step("1S")
    assert table.actions == ("2H",)


class Counter(BridgeRobot):
    """What it plays depends on its memory and on its random numbers."""

    def __init__(self):
        self.turns = 0

    def play(self, view):
        self.turns += 1
        return view.legal[(self.turns + view.rng.randrange(3)) % len(view.legal)]


@pytest.mark.parametrize("robot", [Counter, "basic"])
def test_undo_and_hints_leave_robots_as_they_were(robot):
    plain, winding = (seated("bridge", robot, assigner="standard") for _ in range(2))
    plain.play_out()
    while len(winding.actions) < 50:
        hint = winding.hint(robot)
        assert [winding.step(), winding.step(), winding.step()][0] == hint
        winding.undo()
        winding.undo()
    winding.play_out()
    assert winding.actions == plain.actions


@pytest.mark.parametrize("game", COMPILED_GAMES)
def test_a_position_carries_on_as_its_table_does(game):
    table = seated(
        game,
        rules={"hand_limit": 4, "blind_nil_gap": 0, "floor": -9000} if game == "spades" else {},
    )
    table.start_board(3)
    for _ in range(150 if game == "spades" else 6):
        table.step()
    twin = Table.from_position(table.position("a note"))
    assert twin.view() == table.view()
    assert twin.play_out() == table.play_out()
    assert twin.actions == table.actions


def test_a_seat_is_shown_only_its_own_cards():
    table = Table(deals=[DEAL])
    assert "AKQJ" in table.show("E")
    assert "AKQJ" not in table.show("N")
    table.assign("4S", "S")
    assert "AKQ32" not in table.show("E")
    table.step()
    assert "AKQ32" in table.show("E")


def test_an_async_player_takes_a_seat(capsys):
    runpy.run_path(CHECKOUT / "examples/lobby.py", run_name="__main__")
    assert "South (Remote)" in capsys.readouterr().out

    class Dawdler:
        async def bid(self, view):
            await asyncio.sleep(0)
            return view.legal[-1]

    table = Table(seed="s")
    table.seat("NESW", Dawdler())
    with pytest.raises(UsageError, match="step_async"):
        table.step()
    asyncio.run(table.play_out_async())
    assert table.actions[:4] == ("7NT", "X", "XX", "Pass")
    assert len(table.actions) == 6 + 52


def test_partners_must_accept_each_others_cards_and_opponents_read_them():
    class Obliging(BridgeRobot):
        convention_card = ConventionCard("SAYC", accepts=["BBS"])

    class Curious(BridgeRobot):
        def bid(self, view):
            read.add(view.convention_card(view.seat.left).system)
            return "Pass"

    table, read = Table(seed="s"), set()
    table.seat("N", "bbs")
    for partner, names in (("sayc", "sayc.* bbs"), (Obliging, "bbs.* Obliging")):
        with pytest.raises(UsageError, match=names):
            table.seat("S", partner)
    assert table.convention_card("S") is None
    table.seat("N", "sayc")
    table.seat("S", Obliging)
    table.seat("EW", Curious)
    table.play_out()
    assert read == {"SAYC"}


def test_statistics_add_up():
    table, seen = seated("bridge", "sayc+basic"), []
    for _ in range(300):
        table.start_board()
        seen.append((table.play_out()[0], table.view("N").declarer))
    rows = {row.situation: row for row in table.statistics() if row.side == "NS"}
    declared = [score for score, declarer in seen if declarer in ("N", "S")]
    assert rows["all boards"].mean_score == pytest.approx(sum(score for score, _ in seen) / 300)
    assert rows["declaring"].share == len(declared) / 300
    assert rows["declaring"].success_rate == sum(score > 0 for score in declared) / len(declared)
    for role in ("declaring", "defending"):
        for whole, parts in (
            ("", (" vulnerable", " not vulnerable")),
            ("", (" notrump", " suit")),
            ("", (" partscore", " game", " slam")),
            (" game", (" game notrump", " game major", " game minor")),
        ):
            found = sum(rows[role + part].boards for part in parts if role + part in rows)
            assert found == rows[role + whole].boards
    table.undo()
    assert table.statistics()[0].boards == 299


@pytest.mark.parametrize(
    ("contract", "situations"),
    [
        (("3NT", "E"), {"higher than advised"}),
        (("1C", "E"), {"lower than advised"}),
        (("1H", "W"), {"same as advised"}),
        (None, {"wrongly passed out"}),
    ],
)
def test_statistics_compare_with_the_assigner(contract, situations):
    table = Table(deals=[DEAL])
    assert trickwise.robots.assign_contract(DEAL) == ("1H", "E")
    if contract:
        table.assign(*contract)
    table.play_out()
    found = {row.situation for row in table.statistics() if row.side == "EW"}
    assert {name for name in found if "advised" in name or "wrongly" in name} == situations


@pytest.mark.parametrize("game", ["spades", "schafkopf"])
def test_the_other_games_have_statistics(game):
    table, total = seated(game, "heuristic"), 0
    for _ in range(20):
        table.start_board()
        total += table.play_out()[0]
    overall = table.statistics()[0]
    assert overall.boards * overall.mean_score == pytest.approx(total)
    assert len(table.statistics()) > 4


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Table("bridg"), "Did you mean 'bridge'"),
        (lambda: Table(seed=1.5), "a seed is"),
        (lambda: Table(filter=[]), "is a function"),
        (lambda: Table(deals=[DEAL, None]).start_board(2), "board 2: None is not a deal"),
        (lambda: Table(assigner="best"), "is a function"),
        (lambda: Table("spades", assigner="standard"), "cannot be assigned"),
        (lambda: Table().seat("X", "bbs"), "not a Seat"),
        (lambda: Table().seat("N", 3), "not a robot"),
        (lambda: Table("spades").seat("N", Wild), "plays bridge"),
        (lambda: Table().start_board(0), "from 1"),
        (lambda: Table("schafkopf").start_board(deal=DEAL), "another game"),
        (lambda: Table(assigner=lambda deal: "4H").start_board(), "a pair such as"),
        (lambda: Table().undo(), "nothing to undo"),
    ],
)
def test_misuse_is_named(mistake, message):
    with pytest.raises(UsageError, match=message):
        mistake()
