"""A spec with its robots and deals found and checked, before anything is written."""

import sys
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from trickwise.core.errors import UsageError
from trickwise.core.game import game_named
from trickwise.core.log import log
from trickwise.robots.loading.entrant import Entrant
from trickwise.robots.loading.resolve import resolve_all
from trickwise.tournament.config.deals import Deals, prepare_deals
from trickwise.tournament.config.options import MAX_BOARDS
from trickwise.tournament.config.spec import Spec
from trickwise.tournament.engine.job import PlaySettings
from trickwise.tournament.schedule.pairing import stages_of, total_boards
from trickwise.tournament.workers.inspector import Inspector, OtherGame
from trickwise.tournament.workers.process_settings import ProcessSettings
from trickwise.tournament.workers.sandbox.bubblewrap import NoSandbox, check_available
from trickwise.tournament.workers.sandbox.own_files import OwnFiles

DEFAULT_BOARDS = 1000
DEFAULT_SEQUENTIAL_CAP = 1_000_000
SAFE_SEED = 16
"""A sandboxed robot could find a shorter seed by brute force."""


class CheckedSpec(NamedTuple):
    spec: Spec
    entrants: Sequence[Entrant]
    deals: Deals

    @property
    def asked_boards(self) -> int | None:
        """The boards asked for each pairing. Given deals are shared out among the stages."""
        schedule = self.spec.schedule
        later = len(stages_of(schedule)) - 1
        if self.spec.boards or not self.deals.count:
            return self.spec.boards
        if schedule.knockout_boards:
            return max(1, self.deals.count - later * schedule.knockout_boards)
        return max(1, self.deals.count // (later + 1))

    @property
    def boards(self) -> int:
        return self.asked_boards or (DEFAULT_SEQUENTIAL_CAP if self.spec.sprt else DEFAULT_BOARDS)


def can_do_without(spec: Spec, entrants: Sequence[Entrant], absent: Collection[str]) -> bool:
    """Whether the robots that are not `absent` still make a tournament."""
    is_needed = spec.schedule.name == "gauntlet" and entrants[0].name in absent
    is_needed |= spec.is_paired and bool(absent)
    return not is_needed and sum(entrant.name not in absent for entrant in entrants) >= 2


def _admitted(spec: Spec, entrants: Sequence[Entrant], inspector: Inspector) -> list[Entrant]:
    """The checked entrants. One that cannot be imported is marked so, if it can be spared."""
    admitted: list[Entrant] = []
    errors = {}
    idle = partial(_idle_methods, spec)
    for entrant in entrants:
        try:
            admitted.append(inspector.admit(entrant, spec.game, idle))
        except NoSandbox:
            raise
        except UsageError as error:
            is_settled = any(each.code and not each.load_error for each in admitted)
            if isinstance(error, OtherGame) and error.game in spec.other_games and not is_settled:
                raise
            errors[entrant.name] = str(error)
            is_from_a_file = entrant.code and all(part.live is None for part in entrant.parts)
            if not (is_from_a_file and can_do_without(spec, entrants, errors)):
                raise UsageError("\n".join(errors.values())) from None
            admitted.append(replace(entrant, load_error=str(error)))
    return admitted


def _idle_methods(spec: Spec, methods: Collection[str]) -> Collection[str]:
    idle = game_named(spec.game).idle_methods(spec.checked_rules(), methods)
    return [*idle, "bid"] if spec.assigner else idle


def _prepare_sandbox(spec: Spec, entrants: Sequence[Entrant]) -> OwnFiles:
    check_available()
    if spec.seed and len(spec.seed) < SAFE_SEED and spec.deals is None:
        log.warning("A robot could guess so short a seed from its cards. Leave the seed unset.")
    return own_files_of(spec, entrants)


def own_files_of(spec: Spec, entrants: Sequence[Entrant]) -> OwnFiles:
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    secrets = [Path(each) for each in (spec.file, spec.out, script) if each]
    if isinstance(spec.deals, str | PathLike):
        secrets.append(Path(spec.deals).expanduser())
    return OwnFiles(entrants, secrets)


def check_spec(spec: Spec, settings: ProcessSettings | None = None) -> CheckedSpec:
    """The spec with its robots. Its game may be another, if that was left for them to tell."""
    try:
        return _checked(spec, settings)
    except OtherGame as error:
        return _checked(replace(spec, game=error.game, other_games=()), settings)


def _checked(spec: Spec, settings: ProcessSettings | None) -> CheckedSpec:
    entrants = resolve_all(spec.robots, spec.game, spec.folder)
    own_files = _prepare_sandbox(spec, entrants) if spec.sandbox else None
    in_process = spec.workers == 0 and not spec.isolate
    is_audited = spec.audit is not False
    inspector = Inspector(
        in_process=in_process, sandbox=own_files, settings=settings, is_audited=is_audited
    )
    with closing(inspector):
        entrants = _admitted(spec, entrants, inspector)
        checked = CheckedSpec(
            replace(spec, other_games=()), entrants, prepare_deals(spec, inspector)
        )
    boards, given = total_boards(spec.schedule, checked.boards), checked.deals.count
    if 0 < given < boards:
        raise UsageError(f"{boards:,} boards need more than the {given:,} deals given")
    if boards > MAX_BOARDS:
        raise UsageError(f"all stages together may have {MAX_BOARDS:,} boards")
    return checked


def warn_if_misleading(checked: CheckedSpec, settings: PlaySettings) -> None:
    if warnings := game_named(settings.game).robots.warnings:
        entrants = [each for each in checked.entrants if not each.load_error]
        for text in resolve_name(warnings)(
            entrants, settings.rules, settings.move_time, is_assigned=bool(checked.spec.assigner)
        ):
            log.warning("%s", text)
