"""When played shards are stored: as they come, or in board order until a test is decided."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from trickwise.tournament.engine.job import Played, Shard
from trickwise.tournament.schedule.sprt import SprtState, largest_margin
from trickwise.tournament.store.arrow import margins_by_shard, margins_in
from trickwise.tournament.store.fingerprints import are_identical
from trickwise.tournament.store.sections import cut_short, split
from trickwise.tournament.store.writer import Store


class Storing:
    is_over = False
    """Whether the play is to stop before all the missing boards are in."""
    waiting = 0
    """Shards that have come in and are not yet stored."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def missing(self) -> list[Shard]:
        return self.store.missing

    def take(self, arrivals: Sequence[Played]) -> None:
        self.store.add(arrivals)

    def __str__(self) -> str:
        return ""


class OrderedStoring(Storing):
    """Holds shards back until a subclass says that they are due, so that no gap is stored."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._early: dict[Shard, Played] = {}

    def take(self, arrivals: Sequence[Played]) -> None:
        for played in arrivals:
            # A copy, so that a shard which must wait does not hold Ray's memory.
            for each in split(played._replace(arrow=bytes(played.arrow))):
                self._early[each.sections[0].shard] = each
        self._advance()

    def _advance(self) -> None:
        """Store the early shards that are now due."""
        raise NotImplementedError


class SequentialStoring(OrderedStoring):
    """Stores a sequential test's shards in order, and no board beyond the stopping point.

    With two pairings, the test is on the first one's margins less the second's.
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        manifest = store.manifest
        assert manifest.sprt
        self._test = SprtState(manifest.sprt, largest_margin(manifest))
        self._advance()

    def __str__(self) -> str:
        return str(self._test)

    def _advance(self) -> None:
        test, pairings = self._test, self.store.manifest.pairings
        test.is_identical = are_identical(self.store.manifest)  # Files may be read only in play.
        while not test.is_decided:
            ahead = [self._margins_from(at, test.boards + 1) for at in range(len(pairings))]
            if not (boards := min(map(len, ahead))):
                break
            test.feed(ahead[0][:boards] - sum(each[:boards] for each in ahead[1:]))
        due = []
        for shard in sorted(self._early):
            if shard.last <= test.boards:
                due.append(self._early.pop(shard))
            elif test.is_decided and shard.first <= test.boards:
                due.append(cut_short(self._early.pop(shard), test.boards))
        self.store.add(due)
        self.is_over, self.waiting = test.is_decided, len(self._early)
        if test.is_decided:
            # Boards that a resumed folder holds beyond the stopping point are kept.
            stored = (shard.last for shards in self.store.shards.values() for shard in shards)
            last = max([test.boards, *stored])
            pairings = [structs.replace(pairing, last=last) for pairing in pairings]
            self.store.revise(structs.replace(self.store.manifest, pairings=pairings))

    def _margins_from(self, pairing: int, board: int) -> NDArray[np.float64]:
        """The margins from a board to the end of its shard, or none if it has not been played."""
        for shard, played in self._early.items():
            if shard.pairing == pairing and shard.first <= board <= shard.last:
                return margins_in(played.arrow)[board - shard.first :]
        for shard, file in self.store.shards.get(pairing, {}).items():
            if shard.first <= board <= shard.last:
                margins = dict(margins_by_shard(file.path.read_bytes(), file.shards))[shard]
                return margins[board - shard.first :]
        return np.empty(0)


def storing_for(store: Store) -> Storing:
    return SequentialStoring(store) if store.manifest.sprt else Storing(store)
