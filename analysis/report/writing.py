"""Fills the report's template, and puts the file in place."""

import base64
import hashlib
import os
import tempfile
from importlib.resources import files
from pathlib import Path

import duckdb
import jinja2

from trickwise.analysis.archive import Archive
from trickwise.analysis.report import charts
from trickwise.analysis.report.conditions import conditions
from trickwise.analysis.report.overview import overview
from trickwise.analysis.report.pairs import chosen_pairs
from trickwise.analysis.report.replays import replays
from trickwise.core.errors import TrickwiseError, UsageError, brief
from trickwise.core.text import counted, duration, visible

BEGINNING = b"<!doctype html>\n<!-- A Trickwise report -->\n"
"""By which an earlier report is known."""


def write_report(archive: Archive, out: str | os.PathLike[str] | None) -> Path:
    if out is not None and not (isinstance(out, str | os.PathLike) and os.fspath(out)):
        raise UsageError(f"a report needs the name of a file, not {brief(out)}")
    path = archive.folder / "report.html" if out is None else Path(out).expanduser()
    try:
        if not path.parent.is_dir():
            raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
        _refuse_others(path)
        target = path.resolve()
        with tempfile.TemporaryDirectory(prefix=".report-", dir=target.parent) as folder:
            partial = Path(folder, "report")
            partial.write_bytes(BEGINNING + _page(archive).encode(errors="backslashreplace"))
            _refuse_others(path)
            partial.replace(target)
    except OSError as error:
        raise TrickwiseError(f"cannot write {path}: {error.strerror}") from None
    except duckdb.Error as error:
        raise TrickwiseError(f"cannot report on {archive.folder}: {error}") from None
    return path


def _refuse_others(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(BEGINNING)) == BEGINNING:
                return
    if os.path.lexists(path):
        raise UsageError(f"{path} exists and is not a report: remove it, or choose another name")


def _page(archive: Archive) -> str:
    whole = overview(archive)
    pairs = chosen_pairs(archive, whole)
    own, shared = files("trickwise.analysis.report"), files("trickwise.analysis.static")
    style, script = (
        "\n".join(path.read_text("utf-8") for path in paths)
        for paths in (
            (shared / "cards.css", own / "report.css"),
            (shared / "cards.js", own / "viewer.js"),
        )
    )
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("trickwise.analysis.report", "."),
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
        "signed": charts.signed,
        "visible": visible,
    }
    return environment.get_template("report.html").render(
        whole=whole,
        pairs=pairs,
        conditions=conditions(archive),
        unit=archive.unit,
        charts=charts,
        replays=replays(archive, pairs),
        style=style,
        script=script,
        policy=f"default-src 'none'; img-src data:; style-src '{_digest(style)}'; "
        f"script-src '{_digest(script)}'; base-uri 'none'; form-action 'none'",
    )


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
