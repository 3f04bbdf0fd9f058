"""Games of Schafkopf and Spades that were recorded elsewhere, replayed card by card."""

import json

import pytest

from support.outside import shared_file
from support.tables import SEATS, act, new_table, play_spades_hand
from trickwise.robots import Deal

ENDLESS = {"target": 100_000, "floor": -100_000, "blind_nil": False}


def records(name):
    return [json.loads(line) for line in shared_file(name).read_text().splitlines()]


def replay(table, cards):
    """The number of legal cards at each play, and each trick's winner."""
    counts = []
    for card in cards:
        counts.append(len(table.legal))
        table.apply(card)
    return counts, [trick.winner.code for trick in table.view().tricks]


def test_recorded_schafkopf_games_replay_to_their_payouts():
    games, table = records("schafkopf_games.jsonl"), new_table("schafkopf", all_pass="ramsch")
    assert len(games) == 1226
    for game in games:
        computed, name = game["computed"], game["id"]
        call = f"{game['game']} {game['suit'] or ''} {'Tout' * game['tout']}"
        table.start(Deal(game["hands"], "W"))
        act(table, [call if seat == game["declarer"] else "Pass" for seat in range(4)])
        counts, winners = replay(table, game["plays"])
        assert counts == computed["legal_counts"], name
        assert winners == computed["trick_winners"], name
        assert [0, *winners[:-1]] == game["recorded"]["leaders"], name
        assert list(table.view().points_won) == computed["points"], name
        assert list(table.scores) == computed["payout"], name
        if game["game"] == "sauspiel":
            assert table.view(SEATS[game["declarer"]]).partner.code == computed["partner"], name


def replay_spades(table, hand, hand_no=1):
    table.start(Deal(hand["hands"], SEATS[hand["first"]].right), hand_no=hand_no)
    act(table, [hand["bids"][(hand["first"] + turn) % 4] for turn in range(4)])
    return replay(table, hand["plays"])


@pytest.mark.parametrize(("helps", "score"), [(True, "score"), (False, "score_nil_tricks_apart")])
def test_recorded_spades_hands_replay_to_their_scores(helps, score):
    hands, table = records("spades_hands.jsonl"), new_table("spades", nil_tricks_help=helps)
    assert len(hands) == 200
    for hand in hands:
        counts, winners = replay_spades(table, hand)
        assert counts == hand["legal_counts_broken"], hand["id"]
        assert winners == hand["trick_winners"], hand["id"]
        assert list(table.view().tricks_won) == hand["tricks"], hand["id"]
        assert list(table.scores) == hand[score] * 2, hand["id"]


def test_recorded_spades_hands_score_the_same_with_bags_carried_in():
    table = new_table("spades", nil_tricks_help=True, break_spades=False, **ENDLESS)
    for hand in records("spades_hands.jsonl"):
        # Two earlier hands give each side its bags, and bring the deal round to the right seat.
        ours, theirs = before = hand["bags_before"]
        dealer = SEATS[hand["first"]].left
        play_spades_hand(table, (12 - ours, 1, 1, 1), (13, 0, 0, 0), 1, dealer)
        play_spades_hand(table, (1, 12 - theirs, 1, 1), (0, 13, 0, 0), 2)
        replay_spades(table, hand, 3)
        assert list(table.scores[:2]) == hand["score_with_bags"], hand["id"]
        carried = [(old + new) % 10 for old, new in zip(before, hand["bags"], strict=True)]
        assert list(table.view("N").bags) == carried, hand["id"]
