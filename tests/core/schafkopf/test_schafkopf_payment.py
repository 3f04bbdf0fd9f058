"""Who pays whom in Schafkopf: worked cases, then random games against a plain restatement."""

import random
from functools import partial
from itertools import takewhile

import pytest

from support.tables import SEATS, act, boards, new_table, play_out, table_with

schafkopf = partial(table_with, "schafkopf")
HIGH_TRUMPS = [suit + rank for rank in "OU" for suit in "EGHS"]
UNBEATABLE = "EO GO HO SO EU GU HU HA"
WORTHLESS = "S7 S8 S9 G7 G8 G9 E7 E8"
POINTS = {"scoring": "points"}
RAMSCH = {"all_pass": "ramsch"}


def scores(calls, rules=None, **held):
    """The result of a deal so one-sided that the play cannot matter."""
    table = schafkopf(calls, rules=rules, **held)
    play_out(table, random.Random(6))
    return table.scores


def test_a_passed_out_deal_is_thrown_in_for_nothing():
    assert schafkopf("Pass Pass Pass Pass").scores == (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("rules", "value"), [({}, 520), (POINTS, 8), ({"solo": 5, "bonus": 1}, 52)]
)
def test_a_sie_outbids_everything_and_wins_without_play(rules, value):
    table = schafkopf("Solo_H_Tout Sie Pass Pass", E=HIGH_TRUMPS, rules=rules)
    assert table.scores == (-value, 3 * value, -value, -value)


def test_only_all_the_ober_and_unter_make_a_sie():
    assert "Sie" not in schafkopf(N=UNBEATABLE).legal


@pytest.mark.parametrize(
    ("call", "rules", "value"),
    [
        ("Solo_H", {}, 50 + 20 + 70),
        ("Solo_H", {"solo": 30, "bonus": 5}, 30 + 10 + 35),
        ("Solo_H", POINTS, 4),
        ("Solo_H_Tout", {}, 2 * (50 + 70)),
        ("Solo_H_Tout", POINTS, 6),
    ],
)
def test_a_lone_declarer_settles_with_all_three_winning_or_losing(call, rules, value):
    won = scores(f"{call} Pass Pass Pass", rules, N=UNBEATABLE, S="SU")
    assert won == (3 * value, -value, -value, -value)
    # Without a trump East runs into all eight Laufende: one more than North held for the win.
    value += 0 if rules == POINTS else rules.get("bonus", 10) * (1 + ("Tout" in call))
    lost = scores(f"Pass {call} Pass Pass", rules, N=UNBEATABLE, E=WORTHLESS)
    assert lost == (value, -3 * value, value, value)


def test_laufende_stop_at_eight_in_a_solo_and_four_in_a_wenz():
    assert scores("Solo_H Pass Pass Pass", N=HIGH_TRUMPS)[1] == -(50 + 20 + 80)
    assert scores("Wenz Pass Pass Pass", N="EU GU HU SU EA ET GA SA")[1] == -(50 + 20 + 40)


def test_partners_laufende_combine_up_to_fourteen_in_a_sauspiel():
    held = {"N": "EO HO EU HU HA HK H8 G7", "S": "GO SO GU SU HT H9 H7 GA"}
    table = schafkopf("Sauspiel_G Pass Pass Pass", E="G8 G9", W="GK GT", **held)
    while not table.is_over:
        table.apply(table.legal.highest())
    assert table.scores == (180, -180, 180, -180)


def test_one_lost_trick_loses_a_tout():
    assert scores("Solo_H_Tout Pass Pass Pass", N="GO HO SO EU GU HU SU HA")[0] == -3 * 2 * 50


def test_a_trick_without_points_prevents_schwarz():
    held = {"N": "EO GO HO SO EU GU HU S7", "E": "S9 SU", "S": "S8", "W": "E7 E8 E9 G7 G8 G9 GK EK"}
    table = schafkopf("Solo_H Pass Pass Pass S7 S9 S8 E7", **held)
    play_out(table, random.Random(7))
    assert table.view().points_won == (120, 0, 0, 0)
    assert table.scores[1] == -(50 + 10 + 70)


@pytest.mark.parametrize(
    ("rules", "value"), [({}, 80), ({"ramsch_price": 3}, 24), ({"ramsch_sweep": True}, -80)]
)
def test_taking_every_trick_of_a_ramsch_is_dearest_unless_sweeps_win(rules, value):
    swept = scores("Pass Pass Pass Pass", RAMSCH | rules, N=HIGH_TRUMPS)
    assert swept == (-3 * value, value, value, value)


def trumps_of(call):
    if call.game == "Wenz":
        return HIGH_TRUMPS[4:]
    return HIGH_TRUMPS + [(call.suit if call.game == "Solo" else "H") + rank for rank in "ATK987"]


def takings(view, seats):
    tricks = [trick for trick in view.tricks if trick.winner in seats]
    return len(tricks), sum(card.points for trick in tricks for card in trick)


def expected_scores(deal, view, rules):
    call = view.contract
    sauspiel = call.game == "Sauspiel"
    side = [s for s in SEATS if s is view.declarer or (sauspiel and call.suit + "A" in deal[s])]
    tricks, points = takings(view, side)
    ours = [any(card in deal[seat] for seat in side) for card in trumps_of(call)]
    run = min(len(list(takewhile(lambda held: held == ours[0], ours))), 14 if sauspiel else 8)
    laufende = run if run >= (2 if call.game == "Wenz" else 3) else 0
    extras = (not 31 <= points <= 90) + (tricks in (0, 8))
    if rules.scoring == "points":
        value = 6 if call.tout else (1 if sauspiel else 2) + extras
    elif call.tout:
        value = 2 * (rules.solo + rules.bonus * laufende)
    else:
        value = (rules.sauspiel if sauspiel else rules.solo) + rules.bonus * (extras + laufende)
    value *= 1 if (tricks == 8 if call.tout else points >= 61) else -1
    return points, tuple(value * (1 if sauspiel else 3) if s in side else -value for s in SEATS)


@pytest.mark.parametrize("rules", [{}, POINTS, {"sauspiel": 10, "solo": 47, "bonus": 3}])
def test_random_games_pay_as_the_rules_say(rules):
    rng, table, totals = random.Random(8), new_table("schafkopf", str(rules), **rules), set()
    for _ in boards(table, 2500):
        act(table, ["Pass"] * rng.randrange(4))
        table.apply(rng.choice(table.legal[1 : rng.choice((2, 2, 5, 20))]))
        while "Pass" in table.legal:
            table.apply("Pass")
        play_out(table, rng)
        points, expected = expected_scores(table.deal, table.view(), table.rulebook.rules)
        assert table.scores == expected
        totals.add(points)
    assert totals >= {0, 30, 31, 60, 61, 90, 91, 120}


def test_most_points_lose_a_ramsch_and_the_highest_trump_breaks_a_tie():
    rng, table, ties = random.Random(9), new_table("schafkopf", **RAMSCH), 0
    for _ in boards(table, 1500):
        play_out(act(table, ["Pass"] * 4), rng)
        view, deal = table.view(), table.deal
        tricks, points = zip(*(takings(view, [seat]) for seat in SEATS), strict=True)
        tied = [seat for seat in SEATS if points[seat] == max(points)]
        holders = (seat for card in trumps_of(view.contract) for seat in tied if card in deal[seat])
        loser, value = next(holders, tied[0]), 10 * 2 ** tricks.count(0)
        assert table.scores == tuple(-3 * value if seat is loser else value for seat in SEATS)
        ties += len(tied) > 1
    assert ties > 10
