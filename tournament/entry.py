"""A spec with its robots and deals found and checked, before anything is written."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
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


def can_do_without(spec: Spec, entrants: Sequence[Entrant], absent: Collection[str]) -> bool:
    """Whether the robots that are not `absent` still make a tournament."""
    is_needed = spec.schedule.name == "gauntlet" and entrants[0].name in absent
    return not is_needed and sum(entrant.name not in absent for entrant in entrants) >= 2


def _admitted(spec: Spec, entrants: Sequence[Entrant], examiner: Examiner) -> list[Entrant]:
    """A user's robot that cannot be imported is marked so, if the others can play without it."""
    admitted, errors = [], {}
    for entrant in entrants:
        try:
            admitted.append(examiner.admit(entrant, spec.game))
        except UsageError as error:
            errors[entrant.name] = str(error)
            is_from_a_file = entrant.bundles and all(part.live is None for part in entrant.parts)
            if not (is_from_a_file and can_do_without(spec, entrants, errors)):
                raise UsageError("\n".join(errors.values())) from None
            admitted.append(replace(entrant, load_error=str(error)))
    return admitted


def check_entry(spec: Spec) -> Entry:
    entrants = resolve_all(spec.robots, spec.game, spec.folder)
    with closing(Examiner(in_process=spec.workers == 0 and not spec.isolate)) as examiner:
        entrants = _admitted(spec, entrants, examiner)
        entry = Entry(spec, entrants, prepare_dealing(spec, examiner))
    boards, given = total_boards(spec.schedule, entry.boards), entry.dealing.count
    if 0 < given < boards:
        raise UsageError(f"{boards:,} boards need more than the {given:,} deals given")
    if boards > LIMITS["boards"][1]:
        raise UsageError(f"all stages together may have {LIMITS['boards'][1]:,} boards")
    check_reachable(spec, entrants)
    return entry
