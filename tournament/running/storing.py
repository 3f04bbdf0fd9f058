"""When played shards are stored: as they come, or in board order until a test is decided."""

from collections.abc import Sequence

from msgspec import structs

from trickwise.core.game import game_named
from trickwise.tournament.engine.job import Played
from trickwise.tournament.schedule.sprt import SprtState
from trickwise.tournament.store.arrow import margins_by_shard, margins_in
from trickwise.tournament.store.sections import cut_short
from trickwise.tournament.store.writer import Store


class Storing:
    is_decided = False
    waiting = 0
    """Shards that have come in and are not yet stored."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def take(self, arrivals: Sequence[Played]) -> None:
        self.store.add(arrivals)

    def __str__(self) -> str:
        return ""


class SequentialStoring(Storing):
    """Stores a sequential test's shards in order, and no board beyond the stopping point."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        manifest = store.manifest
        assert manifest.sprt
        most = game_named(manifest.game).rulebook(manifest.settings.rules).forfeit
        self._test = SprtState(manifest.sprt, most)
        self._early: dict[int, Played] = {}
        self._advance()

    def take(self, arrivals: Sequence[Played]) -> None:
        for played in arrivals:
            [section] = played.sections
            # A copy, so that a shard which must wait does not hold Ray's memory.
            self._early[section.shard.first] = played._replace(arrow=bytes(played.arrow))
        self._advance()

    def __str__(self) -> str:
        return str(self._test)

    def _advance(self) -> None:
        test, due = self._test, list[Played]()
        while not test.is_decided:
            if played := self._early.pop(test.boards + 1, None):
                test.feed(margins_in(played.arrow))
                is_cut = test.boards < played.sections[0].shard.last
                due.append(cut_short(played, test.boards) if is_cut else played)
            elif not self._feed_stored():
                break
        self.store.add(due)
        self.is_decided, self.waiting = test.is_decided, len(self._early)
        if test.is_decided:
            [pairing] = self.store.manifest.pairings
            # An earlier release may have needed more boards than this one.
            last = max([test.boards, *(shard.last for shard in self.store.shards.get(0, ()))])
            pairings = [structs.replace(pairing, last=last)]
            self.store.revise(structs.replace(self.store.manifest, pairings=pairings))

    def _feed_stored(self) -> bool:
        due = self._test.boards + 1
        for held, file in self.store.shards.get(0, {}).items():
            if held.first <= due <= held.last:
                margins = dict(margins_by_shard(file.path.read_bytes(), file.shards))[held]
                self._test.feed(margins[due - held.first :])
                return True
        return False


def storing_for(store: Store) -> Storing:
    return SequentialStoring(store) if store.manifest.sprt else Storing(store)
