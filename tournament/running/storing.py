"""When played shards are stored: as they come, or in board order until a test is decided."""

from msgspec import structs
from xxhash import xxh3_64_intdigest

from trickwise.core.game import game_named
from trickwise.tournament.engine.job import Played
from trickwise.tournament.schedule.sprt import SprtState
from trickwise.tournament.store.arrow import cut_short, margins_in
from trickwise.tournament.store.writer import Store


class Storing:
    is_decided = False
    waiting = 0
    """Shards that have come in and are not yet stored."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def take(self, played: Played) -> None:
        self.store.add(played)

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

    def take(self, played: Played) -> None:
        # A copy, so that a shard which must wait does not hold Ray's memory.
        self._early[played.shard.first] = played._replace(arrow=bytes(played.arrow))
        self._advance()

    def __str__(self) -> str:
        return str(self._test)

    def _advance(self) -> None:
        test = self._test
        while not test.is_decided and (self._feed_stored() or self._feed_early()):
            pass
        self.is_decided, self.waiting = test.is_decided, len(self._early)
        if test.is_decided:
            [pairing] = self.store.manifest.pairings
            # An earlier release may have needed more boards than this one.
            last = max([test.boards, *(file.shard.last for file in self.store.files.get(0, []))])
            pairings = [structs.replace(pairing, last=last)]
            self.store.revise(structs.replace(self.store.manifest, pairings=pairings))

    def _feed_stored(self) -> bool:
        due = self._test.boards + 1
        for file in self.store.files.get(0, []):
            if file.shard.first <= due <= file.shard.last:
                self._test.feed(margins_in(file.path.read_bytes())[due - file.shard.first :])
                return True
        return False

    def _feed_early(self) -> bool:
        if not (played := self._early.pop(self._test.boards + 1, None)):
            return False
        self._test.feed(margins_in(played.arrow))
        if self._test.boards < played.shard.last:
            arrow = cut_short(played.arrow, self._test.boards)
            shard = played.shard._replace(last=self._test.boards)
            played = played._replace(shard=shard, arrow=arrow, digest=xxh3_64_intdigest(arrow))
        self.store.add(played)
        return True


def storing_for(store: Store) -> Storing:
    return SequentialStoring(store) if store.manifest.sprt else Storing(store)
