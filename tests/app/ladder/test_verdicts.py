"""Simulated ladders, whose boards are drawn from real robots' matches, keep their promises."""

from itertools import combinations, pairwise

import numpy as np
import pytest

import trickwise
from trickwise.ladder.index import GOOD, HOUSE, Totals, Version
from trickwise.ladder.matchmaking import FIRST_BOARDS, choose_matches
from trickwise.ladder.standings import Standings

ROBOTS = ["bbs+heuristic", "sayc+heuristic", "sayc+basic", "bbs+basic", "bbs+passive", "passive"]
LADDERS = 200


@pytest.fixture(scope="module")
def margins(tmp_path_factory):
    """Each board's margin, for each pair. They are far from adding up."""
    results = trickwise.run(
        ROBOTS, boards=600, seed="s", workers=0, out=tmp_path_factory.mktemp("r")
    )
    rows = results.sql(
        "SELECT robot, opponent, list(margin ORDER BY board) AS m FROM swings GROUP BY ALL"
    )
    return {(row["robot"], row["opponent"]): np.array(row["m"]) for row in rows}


class Simulation:
    """The real standings and matchmaking. A version is a robot, and a gain over that robot."""

    def __init__(self, margins, seed, tied=0.0):
        self.margins, self.rng, self.tied = margins, np.random.default_rng(seed), tied
        self.versions, self.current, self.kinds, self.totals = [], {}, {}, {}
        self.enter(HOUSE, ROBOTS[0])

    def enter(self, name, robot, gain=0.0):
        number = 1 + sum(each.entrant == name for each in self.versions)
        version = Version(
            len(self.versions) + 1, name, number, str(number), "", False, GOOD, 0, 0, 0
        )
        self.versions.append(version)
        self.current[name], self.kinds[version.id] = version, (robot, gain)

    def truth(self, one, other):
        (robot, gain), (rival, rivals_gain) = self.kinds[one.id], self.kinds[other.id]
        return gain - rivals_gain + (self.margins[robot, rival].mean() if robot != rival else 0)

    def boards(self, one, other, count):
        robot, rival = self.kinds[one.id][0], self.kinds[other.id][0]
        if robot != rival:
            pool = self.margins[robot, rival]
            return self.rng.choice(pool, count) - pool.mean() + self.truth(one, other)
        # Versions of one robot swing as much as two bidders do, on the boards that they do not tie.
        sizes = np.abs(self.margins[ROBOTS[1], ROBOTS[0]])
        edge = self.truth(one, other) / (1 - self.tied or 1) / sizes.mean()
        signs = np.where(self.rng.random(count) < (1 + edge) / 2, 1, -1)
        return self.rng.choice(sizes, count) * signs * (self.rng.random(count) >= self.tied)

    def standings(self):
        totals = [Totals(*pair, *sums, 0, 0) for pair, sums in self.totals.items()]
        return Standings(totals, dict(self.current), list(self.versions), 24)

    def choose(self, seconds=lambda _: 1e-3, **options):
        return choose_matches(self.standings(), seconds, 32, 5.0, **options)

    def rounds(self, most=10_000, **options):
        """Play until it rests, and yield the standings after each round."""
        for _ in range(most):
            if not (matches := self.choose(**options)):
                return
            for *pair, count in matches:
                one, other = sorted(pair)
                swings = self.boards(one, other, count)
                sums = count, swings.sum(), (swings**2).sum(), np.count_nonzero(swings)
                before = self.totals.get((one.id, other.id), (0, 0, 0, 0))
                self.totals[one.id, other.id] = tuple(map(sum, zip(before, sums, strict=True)))
            yield self.standings()


def verdicts(margins, seed, gain, tied, **options):
    """What each look says of a second version, which comes in with a newcomer."""
    ladder = Simulation(margins, seed, tied)
    ladder.enter("Bo", "sayc+basic")
    ladder.enter("Cy", "passive")
    list(ladder.rounds(3))
    ladder.enter("Ann", "bbs+basic")
    ladder.enter("Bo", "sayc+basic", gain)
    return [each.history("Bo")[1]["verdict"] for each in ladder.rounds(**options)]


@pytest.mark.parametrize("tied", [0, 0.9, 0.99, 1])
def test_equal_versions_are_seldom_told_apart_at_any_look_and_end_as_close(margins, tied):
    looks = [verdicts(margins, seed, 0, tied) for seed in range(LADDERS)]
    told = [any(word.startswith(("Beats", "Loses")) for word in each) for each in looks]
    print(f"told apart in {np.mean(told):.1%}")
    assert np.mean(told) <= 0.05
    assert np.mean([each[-1] == "Close to version 1" for each in looks]) >= 0.95


@pytest.mark.parametrize("tied", [0, 0.8])
def test_a_gain_of_three_tenths_of_an_imp_is_found(margins, tied):
    ends = [verdicts(margins, seed, 0.3, tied)[-1] for seed in range(LADDERS)]
    print(f"found in {ends.count('Beats version 1') / LADDERS:.1%}")
    assert ends.count("Beats version 1") >= 0.9 * LADDERS


def test_ranks_and_intervals_hold_at_every_look_while_newcomers_join(margins):
    held = []
    for seed in range(LADDERS):
        ladder, is_right = Simulation(margins, seed), True
        for name, robot in enumerate([*ROBOTS[1:], *ROBOTS[:3]]):
            ladder.enter(str(name), robot, 0.1 * (name > 5))
            for standings in ladder.rounds(2 if name < 7 else 15):
                true = {n: ladder.truth(v, standings.house) for n, v in standings.current.items()}
                for row in standings.leaderboard:
                    own = true[row.robot]
                    is_right &= row.best_rank <= 1 + sum(each > own for each in true.values())
                    is_right &= row.worst_rank >= sum(each >= own for each in true.values())
                    is_right &= row.low is None or row.low <= own <= row.high
        held.append(is_right)
    print(f"held in {np.mean(held):.1%}")
    assert np.mean(held) >= 0.95


def test_ranks_say_no_more_and_no_less_than_the_intervals_from_the_first_boards(margins):
    ladder = Simulation(margins, 0)
    for robot in ROBOTS[1:]:
        ladder.enter(robot, robot)
    for standings in ladder.rounds(4):
        for above, below in pairwise(standings.leaderboard):
            if above.low > below.high:
                assert above.best_rank < below.best_rank
                assert above.worst_rank < below.worst_rank
        for one, other in combinations(standings.leaderboard, 2):
            assert one.worst_rank >= other.best_rank or one.low > other.high
    assert standings.leaderboard[0].worst_rank < standings.leaderboard[-1].best_rank


def test_a_new_version_meets_the_house_and_its_parent_and_a_settled_ladder_rests(margins):
    ladder = Simulation(margins, 0)
    ladder.enter("Bo", "passive")
    list(ladder.rounds())
    assert not ladder.choose()
    assert ladder.choose(eager=True)
    ladder.enter("Bo", "bbs+basic")
    met = {(one.robot, other.robot, boards) for one, other, boards in ladder.choose()}
    assert met == {("Bo@2", "house@1", FIRST_BOARDS), ("Bo@2", "Bo@1", FIRST_BOARDS)}
    assert len(ladder.choose(retired={2})) == 1
    assert [*ladder.rounds()][-1].history("Bo")[1]["verdict"] == "Beats version 1"


def test_a_slow_entrant_gets_fewer_boards_and_holds_nobody_up(margins):
    ladder = Simulation(margins, 0)
    for name in ("quick", "slow"):
        ladder.enter(name, ROBOTS[0])
    *_, last = ladder.rounds(5, seconds=lambda version: 0.25 if version.entrant == "slow" else 1e-3)
    boards = {row.robot: row.boards for row in last.leaderboard}
    assert boards["quick"] > 20 * boards["slow"] > 0
