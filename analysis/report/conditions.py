"""The conditions of contest, as the report lists them."""

from pathlib import Path

from trickwise.analysis.archive import Archive
from trickwise.core.text import counted
from trickwise.tournament.manifest import Manifest

MAX_FILES = 10


def conditions(archive: Archive) -> dict[str, str]:
    manifest = archive.manifest
    rules = ", ".join(
        f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in manifest.rules.items()
    )
    if manifest.imported:
        names = [Path(file).name for file in manifest.imported[:MAX_FILES]]
        more = len(manifest.imported) - len(names)
        told = {"Imported from": ", ".join(names) + f" and {more:,} more" * bool(more)}
    elif archive.is_combined:
        seeds = dict.fromkeys(each.manifest.seed for each in archive.sources)
        told = {"Combined from": f"{len(archive.sources)} folders", "Seeds": ", ".join(seeds)}
    else:
        told = _arrangements(manifest)
    return told | {"Rules": rules, "Trickwise": manifest.trickwise}


def _arrangements(manifest: Manifest) -> dict[str, str]:
    form, test = manifest.schedule, manifest.sprt
    boards = f"{'at most ' * bool(test)}{manifest.boards:,} a match"
    if form.qualifiers:
        boards += f", and {form.knockout_boards or manifest.boards:,} a knockout match"
    formats = {
        "swiss": f"Swiss, {counted(form.rounds, 'round')}",
        "knockout": f"round robin, then knockouts for the top {form.qualifiers}",
    }
    told = {
        "Format": formats.get(form.name, form.name.replace("_", " "))
        if len(manifest.robots) > 2 or form.is_staged
        else "",
        "Boards": boards,
        "Sequential test": f"{test.low:g} against {test.high:g}, with alpha {test.alpha:g} "
        f"and beta {test.beta:g}"
        if test
        else "",
        "Deals": "given" if manifest.deals else "from the seed",
        "Filter or assigner": ", ".join(aide.name for aide in manifest.aides),
        "Seed": manifest.seed,
        "Limits": f"{manifest.move_time:g} s a move, {manifest.memory:,} MB"
        + ", each seat in its own process" * manifest.isolate,
    }
    return {name: text for name, text in told.items() if text}
