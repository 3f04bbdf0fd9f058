"""Fills the report's template, and puts the file in place."""

import base64
import hashlib
import os
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode

import duckdb
import jinja2

from trickwise.analysis.database.dataset import Dataset
from trickwise.analysis.database.statements import cause_of
from trickwise.analysis.report import charts
from trickwise.analysis.report.conditions import conditions
from trickwise.analysis.report.faults import kinds_of_fault
from trickwise.analysis.report.overview import overview
from trickwise.analysis.report.pairs import chosen_pairs
from trickwise.analysis.report.replays import first_boards, replays
from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.core.files import new_file
from trickwise.core.text.words import counted, duration, visible

BEGINNING = b"<!doctype html>\n<!-- A Trickwise report -->\n"
"""The first bytes of a report, which show that a file is safe to overwrite."""


def write_report(
    dataset: Dataset, out: str | os.PathLike[str] | None, robot: str | None, *, redact: bool
) -> Path:
    dataset.check_names([] if robot is None else [robot])
    if out is not None and not (isinstance(out, str | os.PathLike) and os.fspath(out)):
        raise UsageError(f"a report needs the name of a file, not {brief(out)}")
    path = dataset.folder / "report.html" if out is None else Path(out).expanduser()
    try:
        with new_file(path, _refuse_others) as draft:
            page = _page(dataset, robot, redact or dataset.is_ladder)  # A ladder's seed is secret.
            draft.write_bytes(BEGINNING + page.encode(errors="backslashreplace"))
    except duckdb.Error as error:
        raise TrickwiseError(f"cannot report on {dataset.folder}: {cause_of(error)}") from None
    return path


def _refuse_others(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(BEGINNING)) == BEGINNING:
                return
    if os.path.lexists(path):
        raise UsageError(f"{path} exists and is not a report: remove it, or choose another name")


def _page(dataset: Dataset, robot: str | None, redact: bool) -> str:
    whole = overview(dataset, robot)
    pairs = chosen_pairs(dataset, whole)
    has_swings = any(pair.sides[0].swings for pair in pairs)
    boards = first_boards(dataset, robot) if dataset.manifest.imported and not has_swings else {}
    own, shared = files("trickwise.analysis.report"), files("trickwise.analysis.static")
    styles = shared / "cards.css", own / "report.css"
    scripts = shared / "cards.js", own / "viewer.js", own / "page.js"
    style = "\n".join(path.read_text("utf-8") for path in styles)
    script = "\n".join(path.read_text("utf-8") for path in scripts)
    template = templates().get_template("report.html")
    return template.render(
        whole=whole,
        pairs=pairs,
        boards=boards,
        faults=kinds_of_fault(dataset, robot, redact=redact),
        forfeit=dataset.game.rulebook(dataset.rules).forfeit,
        conditions=conditions(dataset, redact=redact),
        unit=dataset.unit,
        charts=charts,
        replays=replays(dataset, pairs, boards, [robot or ""] if redact else dataset.robots),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src '{_digest(style)}'; "
        f"script-src '{_digest(script)}'; base-uri 'none'; form-action 'none'",
    )


def templates(*packages: str) -> jinja2.Environment:
    """The report's templates and filters, with the templates of some other packages."""
    own = "trickwise.analysis.report"
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each, ".") for each in (*packages, own)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "amount": charts.amount,
        "counted": counted,
        "duration": duration,
        "ranks": charts.ranks,
        "link": link,
        "signed": charts.signed,
        "visible": visible,
    }
    return environment


def link(robots: tuple[str, str], board: int | None = None) -> str:
    """The address, within the page, of a pairing from its first robot's side, or of its board."""
    parts = {"robot": robots[0], "opponent": robots[1], "board": board}
    return "#" + urlencode({key: value for key, value in parts.items() if value is not None})


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
