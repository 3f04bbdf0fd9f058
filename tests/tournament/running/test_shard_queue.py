"""However tasks are cut, each board is in exactly one, and a wide cluster gets long ones."""

from hypothesis import given
from hypothesis import strategies as st

from trickwise.robots.loading.entrant import Needs
from trickwise.tournament.engine.job import Shard
from trickwise.tournament.running.shard_queue import ShardQueue, Terms

PAIRINGS = st.tuples(st.integers(1, 300), st.sampled_from([1e-6, 1e-3, 3]), st.integers(1, 2))


def tasks_of(pairings, workers):
    """Each pairing is its boards, its seconds a board and its CPUs."""
    missing = [Shard(at, 1, each[0]) for at, each in enumerate(pairings)]
    queue = ShardQueue(missing, {at: Terms(1, Needs(each[2])) for at, each in enumerate(pairings)})
    while queue:
        yield (task := queue.take(workers))
        for shard in task:
            queue.note_speed(shard, shard.boards * pairings[shard.pairing][1])


@given(st.lists(PAIRINGS, min_size=1, max_size=8), st.sampled_from([1, 8, 3000]))
def test_every_board_is_handed_out_once_with_its_like(pairings, workers):
    boards = []
    for task in tasks_of(pairings, workers):
        assert len({shard.pairing for shard in task}) == len(task)
        assert len({pairings[shard.pairing][2] for shard in task}) == 1
        boards += [(each.pairing, n) for each in task for n in range(each.first, each.last + 1)]
    assert sorted(boards) == [
        (at, n + 1) for at, each in enumerate(pairings) for n in range(each[0])
    ]


def test_the_number_of_tasks_follows_the_work_and_not_the_pairings_or_the_workers():
    assert len(list(tasks_of([(20, 1e-5, 1)] * 4950, 2))) < 50
    # Five minutes of 2,000 workers, which must not send the driver 2,000 tasks a second.
    assert sum(1 for _ in tasks_of([(6_000_000, 0.1, 1)], 2000)) < 100 * 300
