"""Which matches a ladder plays next, given totals in which a board's deviation is 1."""

from itertools import combinations

import numpy as np

from trickwise.analysis.stats.ratings import pairs_of
from trickwise.ladder.matchmaking import FIRST_BOARDS, Match, choose_matches


def chosen(ratings, boards, *, size=None, active=None, seconds=None, count=1, **options):
    """The next matches after a round robin in which everybody scored just as rated."""
    met = combinations(enumerate(ratings), 2)
    rows = [(one, other, boards, a - b, boards - 1, boards) for (one, a), (other, b) in met]
    size = size or len(ratings)
    seconds = np.array(seconds or [1e-3] * size)
    active = active or list(range(size))
    return choose_matches(pairs_of(size, rows), active, 0, seconds, count, 1.0, **options)


def sides(matches):
    return [{match.one, match.other} for match in matches]


def test_new_versions_come_first_and_meet_the_house():
    expected = [Match(3, 0, FIRST_BOARDS), Match(4, 0, FIRST_BOARDS)]
    assert chosen([0, 0, 0], 100, size=5, count=4) == expected


def test_the_pair_in_doubt_plays_and_old_versions_do_not():
    ratings = [0, 1, 2, 2.01, 3, 3.02]
    assert sides(chosen(ratings, 300)) == [{2, 3}]
    assert sides(chosen(ratings, 300, active=[0, 1, 2, 4, 5])) == [{4, 5}]


def test_a_settled_order_rests_unless_boards_were_asked_for():
    assert chosen([0, 1, 2], 300) == []
    assert len(chosen([0, 1, 2], 300, eager=True)) == 1


def test_twins_rest_once_they_are_known_to_be_level():
    assert sides(chosen([0, 0], 5000)) == [{0, 1}]
    assert chosen([0, 0], 20_000) == []


def test_a_wide_gap_on_few_boards_is_not_settled():
    assert sides(chosen([0, 5], 20)) == [{0, 1}]


def test_a_slow_robot_gets_fewer_boards_and_no_pair_plays_twice_in_a_round():
    matches = chosen([0, 0, 0], 300, seconds=[1e-3, 1e-3, 0.099], count=9)
    assert sorted(map(sorted, sides(matches))) == [[0, 1], [0, 2], [1, 2]]
    assert [match.boards for match in matches] == [500, 10, 10]
