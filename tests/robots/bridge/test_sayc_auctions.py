"""What holds in every Yellow Card auction, and how calls are explained."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import trickwise
from support.tables import boards, new_table
from trickwise.core.errors import NotationError, UsageError
from trickwise.robots import Seat, Suit
from trickwise.robots.bridge.meaning import Meaning
from trickwise.robots.bridge.sayc.robot import SAYC

ROBOT = SAYC()


def fits(hand, meaning):
    return meaning.hcp[0] <= hand.hcp <= meaning.hcp[1] and all(
        low <= hand.length(suit) <= high for suit, (low, high) in meaning.lengths.items()
    )


def turns(count, seed, wild=""):
    """Each view in which the robot calls, with its call. The `wild` seats often call at random."""
    table, rng = new_table("bridge", seed), random.Random(seed)
    for _ in boards(table, count):
        while "Pass" in table.legal:
            view = table.view()
            call = ROBOT.bid(view)
            yield view, call
            if view.seat in wild and rng.random() < 0.4:
                call = rng.choice(view.legal[: rng.choice((3, 8, 38))])
            table.apply(call)


@pytest.mark.long_run
@pytest.mark.parametrize("wild", ["", "EW", "ESW"])
def test_a_hand_fits_what_its_calls_are_said_to_show(wild):
    for view, call in turns(3000, "meanings", wild):
        if view.seat not in wild:
            auction = [*view.auction, call]
            meaning = ROBOT.explain(auction)
            assert meaning, auction
            assert fits(view.hand, meaning), (view.hand, auction)
            assert fits(view.hand, ROBOT._shown(auction, view.dealer)[view.seat])


def test_calls_are_legal_however_wild_the_auction():
    longest = 0
    for view, call in turns(10_000, "wild", "NESW"):
        assert call in view.legal, (view.hand, view.auction)
        longest = max(longest, len(view.auction))
    assert longest > 20


@pytest.mark.long_run
def test_a_forcing_call_is_not_passed_out():
    forced = 0
    for view, call in turns(10_000, "forcing"):
        auction = view.auction
        if len(auction) > 1 and auction[-1] == "Pass" and auction[-2].is_bid:
            # An answer to Blackwood may happen to be the right contract.
            forcing = ROBOT.explain(auction[:-1]).forcing and auction[-2].level < 4
            forced += forcing
            assert not (forcing and call == "Pass"), (view.hand, auction)
    assert forced > 1000


def test_no_cue_bid_of_the_opponents_opening_or_overcall_is_passed():
    table, cues = new_table("bridge", "cues"), 0
    for _ in boards(table, 6000):
        while "Pass" in table.legal:
            view = table.view()
            bids = [(at, call) for at, call in enumerate(view.auction) if call.is_bid]
            if (
                len(bids) == 2
                and (bids[1][0] - bids[0][0]) % 2
                and bids[0][1].strain != bids[1][1].strain
            ):
                [(at, theirs)] = [each for each in bids if (len(view.auction) - each[0]) % 2]
                if theirs.strain.suit in ROBOT.explain(view.auction[: at + 1]).lengths:
                    table.apply(next(c for c in view.legal if c.strain == theirs.strain))
                    table.apply("Pass")
                    assert ROBOT.bid(table.view()) != "Pass", table.view().auction
                    cues += 1
                    break
            table.apply(ROBOT.bid(view))
    assert cues > 2000


@pytest.mark.long_run
def test_no_side_is_left_in_an_artificial_bid():
    rules = {"play": "estimated"}
    with trickwise.run(
        ["a=sayc", "b=sayc"], boards=30_000, seed="a", rules=rules, workers=0
    ) as run:
        assert not run.sql("FROM contracts WHERE strain <> 'NT' AND level > 1 AND fit <= 3")
        shortest = (
            "FROM contracts JOIN results USING (board, table_no) WHERE strain <> 'NT' AND fit < 6"
        )
        for row in run.sql(f"SELECT auction {shortest}"):
            calls = list(row["auction"])
            last = max(at for at, call in enumerate(calls) if call[0].isdigit())
            text = ROBOT.explain(calls[: last + 1]).text
            assert not text.startswith(("Landy", "Michaels", "Splinter", "Cue", "Control")), calls


def test_threads_and_earlier_auctions_change_no_call():
    def calls(_):
        return [call for _, call in turns(1500, "threads", "EW")]

    alone = calls(0)
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(calls, range(3))) == [alone] * 3


@pytest.mark.long_run
def test_a_long_match_passes_without_a_fault():
    results = trickwise.run(
        ["sayc+basic", "bbs+basic"], game="bridge", boards=200_000, workers=0, seed="faults"
    )
    assert results.sql("SELECT count(*) AS n FROM results") == [{"n": 400_000}]
    assert not results.sql("FROM faults")


@pytest.mark.parametrize(
    ("auction", "text", "forcing"),
    [
        ("1NT", "Balanced: 15-17 HCP, 2-4 spades, 2-4 hearts", False),
        ("2C", "Strong and artificial: 22+ HCP", True),
        ("2H", "Weak two: 6-10 HCP, 6 hearts", False),
        ("1NT Pass 2D", "Transfer: 5+ hearts", True),
        ("1C 1H X", "Negative double: 6+ HCP, 4+ spades", True),
    ],
)
def test_a_call_is_explained_in_players_words(auction, text, forcing):
    meaning = ROBOT.explain(auction.split())
    assert (str(meaning), meaning.forcing) == (text, forcing)


def test_a_singleton_is_not_plural():
    assert str(Meaning("Short", lengths={Suit.CLUBS: (1, 1)})) == "Short: 1 club"


def test_a_meanings_suits_may_be_text():
    meaning = Meaning("Majors", lengths={"h": (4, 13), "S": (5, 5)})
    assert str(meaning) == "Majors: 5 spades, 4+ hearts"


@pytest.mark.parametrize("auction", [[], ["7NT"], ["1NT", "Pass", "7D"]])
def test_a_call_outside_the_system_has_no_meaning(auction):
    assert ROBOT.explain(auction) is None


def test_shown_ranges_add_up_and_follow_the_dealer():
    shown = ROBOT._shown(["1NT", "Pass", "2C", "Pass", "2S"], dealer="W")
    assert shown[Seat.WEST].hcp == (15, 17)
    assert shown[Seat.WEST].lengths["S"] == (4, 4)
    assert shown[Seat.WEST].lengths["H"] == (2, 3)
    later = ROBOT._shown(["1NT", "Pass", "2C", "Pass", "2S", "Pass", "3NT"], dealer="W")
    assert later[Seat.EAST].hcp[0] >= 9


@pytest.mark.parametrize(
    ("auction", "error", "message"),
    [
        ("1NT", UsageError, "a list of calls"),
        (["1S", "1H"], UsageError, "too low"),
        (["X"], UsageError, "not allowed"),
        (["Pass"] * 5, UsageError, "after the end"),
        (["8C"], NotationError, "8C"),
    ],
)
def test_impossible_auctions_are_refused(auction, error, message):
    for method in (ROBOT.explain, ROBOT._shown):
        with pytest.raises(error, match=message):
            method(auction)
