"""The conditions of contest, as the report lists them."""

from pathlib import Path

from trickwise.analysis.dataset.dataset import Dataset
from trickwise.core.text.words import counted
from trickwise.tournament.store.manifest import Manifest

MAX_FILES = 10


def conditions(dataset: Dataset, *, redact: bool) -> dict[str, str]:
    manifest = dataset.manifest
    each_folders = dict.fromkeys(_rules(source.manifest) for source in dataset.sources)
    rules = "; or ".join(each_folders)
    if manifest.imported:
        names = [Path(file).name for file in manifest.imported[:MAX_FILES]]
        more = len(manifest.imported) - len(names)
        scorings = dataset.figures(f"""
            SELECT DISTINCT tags['Scoring'] AS scoring FROM stored.rows
            WHERE scoring <> '' ORDER BY 1 LIMIT {MAX_FILES}
        """)
        return {
            "Imported from": ", ".join(names) + f" and {more:,} more" * bool(more),
            "Scoring in the files": ", ".join(row["scoring"] for row in scorings) or "not given",
            "Trickwise": manifest.trickwise,
        }
    if dataset.is_combined:
        seeds = dict.fromkeys(each.manifest.seed for each in dataset.sources)
        told = {"Combined from": f"{len(dataset.sources)} folders", "Seed": ", ".join(seeds)}
    else:
        told = _arrangements(manifest)
    if redact:
        told["Seed"] = "withheld"
    return told | {"Rules": rules, "Trickwise": manifest.trickwise}


def _rules(manifest: Manifest) -> str:
    return ", ".join(
        f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in manifest.rules.items()
    )


def _arrangements(manifest: Manifest) -> dict[str, str]:
    schedule, test = manifest.schedule, manifest.sprt
    boards = f"{'at most ' * bool(test)}{manifest.boards:,} a match"
    if schedule.qualifiers:
        boards += f", and {schedule.knockout_boards or manifest.boards:,} a knockout match"
    formats = {
        "swiss": f"Swiss, {counted(schedule.rounds, 'round')}",
        "knockout": f"round robin, then knockouts for the top {schedule.qualifiers}",
    }
    told = {
        "Format": formats.get(schedule.name, schedule.name.replace("_", " "))
        if len(manifest.robots) > 2 or schedule.is_staged
        else "",
        "Boards": boards,
        "Sequential test": f"{test.low:g} against {test.high:g}, with alpha {test.alpha:g} "
        f"and beta {test.beta:g}"
        if test
        else "",
        "Deals": "given" if manifest.deals else "from the seed",
        "Filter or assigner": ", ".join(each.name for each in manifest.deal_functions),
        "Seed": manifest.seed,
        "Limits": f"{manifest.move_time:g} s a move, {manifest.memory:,} MB"
        + ", each seat in its own process" * manifest.isolate,
    }
    return {name: text for name, text in told.items() if text}
