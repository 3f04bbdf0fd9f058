"""The conditions of contest, as the report lists them."""

from pathlib import Path

from trickwise.analysis.database.dataset import Dataset
from trickwise.core.errors import listed
from trickwise.core.text.words import counted
from trickwise.tournament.store.manifest import Manifest

MAX_FILES = 10
_TAGS = {
    "Event": "Event",
    "Stage": "Stage",
    "CarryOver": "Carried over by the home team and the visitors, and not in these totals",
}


def conditions(dataset: Dataset, *, redact: bool) -> dict[str, str]:
    manifest = dataset.manifest
    rules = "; or ".join(dict.fromkeys(_rules(source.manifest) for source in dataset.sources))
    if manifest.imported:
        names = [Path(file).name for file in manifest.imported]
        told = {"Imported from": listed(names, MAX_FILES)}
        told |= {label: text for tag, label in _TAGS.items() if (text := _values_of(dataset, tag))}
        scoring = _values_of(dataset, "Scoring") or "not given"
        return told | {"Scoring in the files": scoring, "Trickwise": manifest.trickwise}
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
    formats = {
        "swiss": f"Swiss, {counted(schedule.rounds, 'round')}",
        "knockout": f"round robin, then knockouts for the top {schedule.qualifiers}",
    }
    told = {}
    if len(manifest.robots) > 2 or schedule.is_staged:
        told["Format"] = formats.get(schedule.name, schedule.name.replace("_", " "))
    if not schedule.is_ladder:
        told["Boards"] = f"{'at most ' if test else ''}{manifest.boards:,} a match"
    if schedule.qualifiers:
        told["Boards"] += f", and {schedule.knockout_boards or manifest.boards:,} a knockout match"
    if test:
        errors = f"alpha {test.alpha:g} and beta {test.beta:g}"
        told["Sequential test"] = f"{test.low:g} against {test.high:g}, with {errors}"
    told["Deals"] = "given" if manifest.deals else "from the seed"
    told["Filter or assigner"] = ", ".join(each.name for each in manifest.deal_functions)
    told["Seed"] = manifest.seed
    told["Limits"] = f"{manifest.move_time:g} s a move, {manifest.memory:,} MB"
    if manifest.isolate:
        told["Limits"] += f", each seat in its own {'sandbox' if manifest.sandbox else 'process'}"
    return {name: text for name, text in told.items() if text}


def _values_of(dataset: Dataset, tag: str) -> str:
    rows = dataset.figures(f"""
        SELECT DISTINCT left(tags['{tag}'], 80) AS text FROM stored.rows
        WHERE text NOT IN ('', '?') ORDER BY 1 LIMIT {MAX_FILES + 1}
    """)
    text = ", ".join(row["text"] for row in rows[:MAX_FILES])
    return f"{text}, …" if len(rows) > MAX_FILES else text
