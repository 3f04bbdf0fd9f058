"""A spec with its robots and deals found and checked, before anything is written."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from trickwise.core.errors import UsageError
from trickwise.robots.entrant import Entrant
from trickwise.robots.resolve import resolve_all
from trickwise.tournament.admission import Examiner
from trickwise.tournament.dealing import Dealing, prepare_dealing
from trickwise.tournament.formats import stages_of, total_boards
from trickwise.tournament.ray_pool import check_reachable
from trickwise.tournament.spec import LIMITS, Spec

DEFAULT_BOARDS = 1000
DEFAULT_SEQUENTIAL_CAP = 1_000_000


class Entry(NamedTuple):
    spec: Spec
    entrants: Sequence[Entrant]
    dealing: Dealing

    @property
    def asked_boards(self) -> int | None:
        """For each pairing. Given deals are shared out among the stages."""
        form = self.spec.schedule
        later = len(stages_of(form)) - 1
        if self.spec.boards or not self.dealing.count:
            return self.spec.boards
        if form.knockout_boards:
            return max(1, self.dealing.count - later * form.knockout_boards)
        return max(1, self.dealing.count // (later + 1))

    @property
    def boards(self) -> int:
        return self.asked_boards or (DEFAULT_SEQUENTIAL_CAP if self.spec.sprt else DEFAULT_BOARDS)


def check_entry(spec: Spec) -> Entry:
    entrants = resolve_all(spec.robots, spec.game, spec.folder)
    with closing(Examiner(in_process=spec.workers == 0 and not spec.isolate)) as examiner:
        entrants = [examiner.admit(entrant, spec.game) for entrant in entrants]
        entry = Entry(spec, entrants, prepare_dealing(spec, examiner))
    boards, given = total_boards(spec.schedule, entry.boards), entry.dealing.count
    if 0 < given < boards:
        raise UsageError(f"{boards:,} boards need more than the {given:,} deals given")
    if boards > LIMITS["boards"][1]:
        raise UsageError(f"all stages together may have {LIMITS['boards'][1]:,} boards")
    check_reachable(spec, entrants)
    return entry
