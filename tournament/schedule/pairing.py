"""Who meets whom. Each stage follows from the results of those before it, on fresh boards."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count

from msgspec import structs

from trickwise.core.game import game_named
from trickwise.tournament.store.manifest import Manifest, Pairing, Schedule

MAX_STEPS = 100_000
"""The most steps in the search for a Swiss round with no rematch."""
Pair = tuple[str, str]
Totals = Sequence[float | None]
"""By pairing, its first robot's whole margin; None until it is finished."""


@dataclass(frozen=True)
class Placing:
    """A robot's place. `points` are the victory points or margins from before any knockout."""

    place: int
    robot: str
    points: float
    reached: str
    """The last stage in which the robot played."""


def stages_of(schedule: Schedule) -> list[str]:
    if schedule.name == "swiss":
        return [f"round {number}" for number in range(1, schedule.rounds + 1)]
    sizes = [2**power for power in range(schedule.qualifiers.bit_length() - 1, 0, -1)]
    names = {2: "final", 4: "semifinal", 8: "quarterfinal"}
    opening = schedule.name if schedule.name in ("gauntlet", "paired", "ladder") else "round robin"
    return [opening, *(names.get(size, f"round of {size}") for size in sizes)]


def total_boards(schedule: Schedule, boards: int) -> int:
    later = len(stages_of(schedule)) - 1
    return boards + later * (schedule.knockout_boards or boards)


def stages_begun(manifest: Manifest) -> int:
    return len({pairing.stage for pairing in manifest.pairings})


def opening_pairs(schedule: Schedule, robots: Sequence[str]) -> list[Pair]:
    if schedule.name == "gauntlet":
        return [(robots[0], rival) for rival in robots[1:]]
    if schedule.is_paired:
        return [(robots[0], robots[2]), (robots[1], robots[2])]
    if schedule.name == "swiss":
        return list(zip(robots[::2], robots[1::2], strict=False))
    return list(combinations(robots, 2))


def next_stage(manifest: Manifest, totals: Totals) -> list[Pairing]:
    """The next stage's pairings, or none at the end. The stages so far must be finished."""
    schedule, begun, absent = manifest.schedule, stages_begun(manifest), manifest.absent
    if begun == len(stages_of(schedule)):
        return []
    if schedule.name == "swiss":
        order = [robot for robot in _by_points(manifest, totals) if robot not in absent]
        pairs = _swiss_round(manifest, totals, order)
    elif begun == 1:
        seeds = _by_points(manifest, totals)
        pairs = _in_pairs([seeds[at] for at in _bracket(schedule.qualifiers)])
    else:
        pairs = _in_pairs(list(_winners(manifest, totals, manifest.pairings[-1].stage)))
    entered, first = [robot.name for robot in manifest.robots], manifest.pairings[-1].last + 1
    last = first + (schedule.knockout_boards or manifest.boards) - 1
    # In order of entry, so that two robots who meet again are stored the same way round.
    ordered = [(min(p, key=entered.index), max(p, key=entered.index)) for p in pairs]
    return [Pairing(*pair, first, last, stages_of(schedule)[begun]) for pair in ordered]


def pairings_that_stand(manifest: Manifest, totals: Totals) -> int:
    """The number of pairings before the first stage that the results no longer lead to.

    That happens when a robot that was set aside has returned and played its earlier matches.
    """
    pairings = manifest.pairings
    for at in range(1, len(pairings)):
        if pairings[at].stage != pairings[at - 1].stage:
            before = structs.replace(manifest, pairings=pairings[:at])
            # A robot that had only had a bye may have been drawn, and found broken afterwards.
            tried = manifest.absent & {name for each in before.pairings for name in each.names}
            unsuspecting = structs.replace(before, set_aside={}, dropped=sorted(tried))
            draws = (next_stage(each, totals[:at]) for each in (before, unsuspecting))
            held = [each.names for each in pairings if each.stage == pairings[at].stage]
            if all(held != [each.names for each in draw] for draw in draws):
                return at
    return len(pairings)


def match_points(manifest: Manifest, margin: float, boards: int) -> float:
    convert = game_named(manifest.game).match_points(manifest.settings.rules)
    return convert(margin, boards) if convert else margin


def placings(manifest: Manifest, totals: Totals) -> list[Placing]:
    """The robots' places: by how far each has got in any knockout, and then by points."""
    points, stages = _points(manifest, totals), stages_of(manifest.schedule)
    reached = dict.fromkeys(points, stages[0])
    unplaced = manifest.absent
    for pairing, total in zip(manifest.pairings, totals, strict=True):
        reached[pairing.robot] = reached[pairing.opponent] = pairing.stage
        if total is not None:
            unplaced -= set(pairing.names)
    points = {robot: value for robot, value in points.items() if robot not in unplaced}
    knockouts = stages[1:] if manifest.schedule.qualifiers else []
    wins = Counter(robot for stage in knockouts for robot in _winners(manifest, totals, stage))

    def merit(robot: str) -> tuple[int, float]:
        has_qualified = bool(manifest.schedule.qualifiers) and reached[robot] != stages[0]
        return wins[robot] + (1 if has_qualified else 0), points[robot]

    order = sorted(points, key=merit, reverse=True)
    merits = [merit(robot) for robot in order]  # Tied robots share the first of their places.
    return [Placing(merits.index(merit(r)) + 1, r, points[r], reached[r]) for r in order]


def _points(manifest: Manifest, totals: Totals) -> dict[str, float]:
    points = {robot.name: 0.0 for robot in manifest.robots}
    is_swiss, opening = manifest.schedule.name == "swiss", manifest.pairings[0].stage
    for pairing, total in zip(manifest.pairings, totals, strict=True):
        if total is not None and (is_swiss or pairing.stage == opening):
            points[pairing.robot] += match_points(manifest, total, pairing.boards)
            points[pairing.opponent] += match_points(manifest, -total, pairing.boards)
    if is_swiss:  # A bye counts as a tie.
        for robot, byes in _byes(manifest, totals).items():
            points[robot] += byes * match_points(manifest, 0, manifest.boards)
    return {robot: round(value, 6) for robot, value in points.items()}


def _by_points(manifest: Manifest, totals: Totals) -> list[str]:
    """The robots, most points first. Ties go to the one entered first, and the absent come last."""
    points, absent = _points(manifest, totals), manifest.absent
    return sorted(points, key=lambda robot: (robot in absent, -points[robot]))


def _byes(manifest: Manifest, totals: Totals) -> dict[str, int]:
    """Each robot's number of byes. A match that an absent opponent did not play counts as one."""
    pairings = zip(manifest.pairings, totals, strict=True)
    held = [each for each, total in pairings if total is not None or manifest.is_on(each)]
    matches = Counter(name for each in held for name in each.names)
    return {robot.name: stages_begun(manifest) - matches[robot.name] for robot in manifest.robots}


def _winners(manifest: Manifest, totals: Totals, stage: str) -> Iterator[str]:
    """A knockout stage's winners. A tie goes to the higher qualifier, and the absent lose."""
    seeds = _by_points(manifest, totals)
    for pairing, total in zip(manifest.pairings, totals, strict=True):
        if pairing.stage == stage and (total is not None or not manifest.is_on(pairing)):
            if total:
                yield pairing.robot if total > 0 else pairing.opponent
            else:
                yield min(pairing.names, key=seeds.index)


def _bracket(size: int) -> list[int]:
    """Seeds in an order that keeps the best apart for longest."""
    return [0] if size == 1 else [s for top in _bracket(size // 2) for s in (top, size - 1 - top)]


def _in_pairs(robots: Sequence[str]) -> list[Pair]:
    return list(zip(robots[::2], robots[1::2], strict=True))


def _swiss_round(manifest: Manifest, totals: Totals, order: list[str]) -> list[Pair]:
    """Pair neighbours in `order` who have not met. The bye goes to the lowest with fewest byes."""
    met = {frozenset((each.robot, each.opponent)) for each in manifest.pairings}
    byes, steps = _byes(manifest, totals), count()

    def paired(rest: list[str]) -> list[Pair] | None:
        if not rest:
            return []
        for rival in rest[1:]:
            if frozenset((rest[0], rival)) not in met and next(steps) < MAX_STEPS:
                others = paired([robot for robot in rest[1:] if robot != rival])
                if others is not None:
                    return [(rest[0], rival), *others]
        return None

    fewest = [robot for robot in order[::-1] if byes[robot] == min(map(byes.__getitem__, order))]
    fields = [[r for r in order if r != bye] for bye in fewest] if len(order) % 2 else [order]
    return next(filter(None, map(paired, fields)), None) or _in_pairs(fields[0])
