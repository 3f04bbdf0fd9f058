"""`sayc` on a user's tables, subclassed, and asked by another robot."""

from pathlib import Path

import pytest

import trickwise
from support.commands import command, refusal, write_robot
from trickwise.robots import SAYC, sample_worlds
from trickwise.workbench.new import write_tables

WEAK = "KQ3.AJ3.Q432.J32"
ESTIMATED = {"rules": {"play": "estimated"}, "boards": 300, "seed": "tables", "workers": 0}


def edit(old, new, name="weak/openings.bids"):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new, 1))


@pytest.fixture
def weak():
    write_tables("weak")
    edit("1NT | | hcp 15-17", "let low = 12\n1NT | | hcp {low}-{low + 2}")
    return "sayc,tables=weak"


@pytest.mark.long_run
def test_a_copy_is_the_same_bidder():
    assert "sayc,tables=copy" in command("robots", "new", "copy", "--tables").stderr
    assert "exists already" in refusal("robots", "new", "copy", "--tables")
    assert trickwise.match("sayc,tables=copy,level=1", "sayc,level=1", **ESTIMATED).differed == 0


def test_the_bids_the_meanings_the_card_and_the_worlds_follow_an_edit(weak):
    assert [trickwise.ask(robot, hand=WEAK) for robot in (weak, "sayc")] == ["1NT", "1D"]
    assert SAYC(tables="weak").explain(["1NT"]).hcp == (12, 14)
    assert SAYC(tables="weak", low=10).explain(["1NT"]).hcp == (10, 12)
    table = trickwise.Table()
    table.seat("NS", weak)
    table.start_board(dealer="N")
    table.step("1NT")
    card = table.view().convention_card("N")
    assert str(card) == "SAYC variant: five-card majors, 12-14 notrump, weak twos"
    assert {world.hands[0].hcp for world in sample_worlds(table.view(), 200)} <= {12, 13, 14}
    assert str(SAYC.convention_card) == "SAYC: five-card majors, 15-17 notrump, weak twos"


@pytest.mark.processes
def test_an_edit_plays_the_original_alike_in_any_process(weak):
    options = ESTIMATED | {"boards": 30}
    together = trickwise.match(f"{weak},level=1", "sayc,level=1", **options)
    apart = trickwise.match(f"{weak},level=1", "sayc,level=1", isolate=True, **options)
    assert together.differed > 0
    assert (together.mean, together.faults) == (apart.mean, (0, 0))


def test_changed_tables_are_another_robot(weak):
    trickwise.match(weak, "sayc", out="out", **ESTIMATED)
    Path("weak/extra.bids").write_text("# Nothing yet.")
    edit("low = 12", "low = 11")
    with pytest.raises(trickwise.UsageError, match=r"(?s)openings.bids differs.*extra.bids diff"):
        trickwise.match(weak, "sayc", out="out", **ESTIMATED)


def test_a_new_file_comes_first_and_may_name_the_system(weak):
    text = "system Forcing pass\r\nwhen last bid nothing\r\n7NT | | | Hopeful\r\n"
    Path("weak/mine.bids").write_text(text, encoding="utf-16")
    assert trickwise.ask(weak, hand=WEAK) == "7NT"
    assert SAYC(tables="weak").convention_card.system == "Forcing pass"


@pytest.mark.parametrize(
    ("old", "new", "robot", "message"),
    [
        ("{low + 2}", "{high}", "", r"weak/openings.bids, line 5: unknown number 'high'"),
        ("{low + 2}", "{low - 2}", "", r"line 5: 12-10 is not a range"),
        ("{low + 2}", "{low + 2}, hcp 15+", "", r"line 5: no hand can have"),
        ("{low + 2}", "{low + 2}, C 7+, D 7+", "", r"line 5: no hand can have"),
        ("[notrump]", "[notrmp]", "", r"line 5: nothing uses the tag notrmp. Did you mean notrump"),
        ("[notrump]", "[forcng]", "", r"line 5: nothing uses the tag forcng. Did you mean forcing"),
        ("last bid nothing", "last bid 2H-", "", r"line 3: 2H- needs a call to end at"),
        ("let", "X | | hcp 9+ | A\n" * 10_001 + "let", "", "line 10004: .* at most 10,000 rows"),
        ("{low + 2}", "{}", "", r"line 5: cannot read"),
        ("low = 12", "low = x", "", r"line 4: write `let name = 12`"),
        ("low = 12", "level = 1", "", r"line 4: the name level is taken"),
        ("", "", ",lwo=3", "unknown parameter 'lwo'. Did you mean 'low'"),
        ("", "", ",low=1.5", "low must be a whole number"),
        ("", "", "x", "there is no folder of tables weakx"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_has_its_file_and_line(weak, old, new, robot, message):
    edit(old, new)
    with pytest.raises(trickwise.UsageError, match=message):
        trickwise.match(weak + robot, "sayc", **ESTIMATED)


@pytest.mark.parametrize(
    ("hand", "call"), [("p 3+", "1D"), ("fit a 3+", "1D"), ("o 0-2", "7NT"), ("stopper t", "7NT")]
)
def test_a_hand_holds_nothing_in_a_suit_that_nobody_has_bid(weak, hand, call):
    Path("weak/mine.bids").write_text(f"when last bid nothing\n7NT | | {hand} | Hopeful")
    assert trickwise.ask(f"{weak},low=15", hand=WEAK) == call


def test_a_row_beyond_those_that_can_be_tried_is_a_fault_and_no_pass(weak):
    rows = "when last bid nothing\n" + "2x | | hcp 30+ | Huge\n" * 50 + "1S | | | Any"
    Path("weak/mine.bids").write_text(rows)
    with pytest.raises(trickwise.TrickwiseError, match="more than 191 of its rows apply"):
        trickwise.ask(weak, hand=WEAK)


def test_so_it_is_in_a_simulated_auction(weak):
    rows = (
        "when partner called 4H, my bids 1, ours\n"
        + "5x | | hcp 15+, aces 4 | Huge\n" * 50
        + "6H | | | Any"
    )
    Path("weak/mine.bids").write_text(rows)
    question = {"hand": "K32.QJ4.A9765.82", "auction": "Pass Pass 1H Pass"}
    assert trickwise.ask(weak, **question).is_bid
    with pytest.raises(trickwise.TrickwiseError, match="more than 191 of its rows apply"):
        trickwise.ask(f"{weak},level=1", **question)


def test_asking_with_a_view_follows_an_edit(weak):
    table = trickwise.Table()
    table.start_board(dealer="N")
    for call in ("7S", "7NT"):
        Path("weak/mine.bids").write_text(f"when last bid nothing\n{call} | | | Hopeful")
        assert trickwise.ask(weak, table.view()) == call


def test_a_subclass_that_bids_in_batches_does_not_claim_the_tables():
    class Batched(SAYC):
        def bid_batch(self, batch): ...

    assert Batched.convention_card != SAYC.convention_card


def test_a_subclass_and_a_borrower_bid_as_sayc_does(weak):
    write_robot(
        "mine.py",
        """
        import trickwise

        class Heir(SAYC):
            def bid(self, view):
                return super().bid(view)

        class Borrower(BridgeRobot):
            def bid(self, view):
                return trickwise.ask("sayc", view)

            def play(self, view):
                return trickwise.ask("heuristic", view)
        """,
    )
    assert trickwise.match("mine.py:Heir,tables=weak", weak, **ESTIMATED).differed == 0
    options = {"boards": 50, "workers": 0}
    assert trickwise.match("mine.py:Borrower", "sayc+heuristic", **options).differed == 0
    table = trickwise.Table()
    table.seat("N", "mine.py:Heir,tables=weak")
    assert "12-14 notrump, weak twos, with changes" in table.convention_card("N").notes


def test_ask_is_the_commands_twin():
    assert trickwise.ask("sayc", hand="AKQ32.K4.J98.762", auction="1H Pass") == "1S"
    assert trickwise.ask("sayc", hand="AKQ32.K4.J98.762", auction=["1H", "Pass"]) == "1S"
    assert trickwise.ask("heuristic", hand="AKQJ.AK2.432.432", game="spades").tricks > 4
    table = trickwise.Table("schafkopf", seed="ask")
    assert trickwise.ask("heuristic", position=table.position()) == table.hint("heuristic")
    assert trickwise.ask("heuristic", table.view()) == table.hint("heuristic")
    for wrong in ({}, {"view": "text"}, {"hand": "AK"}, {"view": table.view(), "auction": "Pass"}):
        with pytest.raises(trickwise.UsageError):
            trickwise.ask("sayc", **wrong)
