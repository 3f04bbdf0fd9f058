"""Prints rows as a table, as JSON or as CSV."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice

from trickwise.analysis.export.csv_json import to_json as to_json
from trickwise.analysis.export.csv_json import write_csv
from trickwise.core.text.words import visible as visible

Row = Sequence[object]
ROWS_MEASURED = 1000
"""A table's columns are as wide as these first rows need, so that a long one can stream."""


def print_rows(form: str, names: Sequence[str], rows: Iterable[Row]) -> None:
    if form == "csv":
        write_csv(sys.stdout, names, rows)
    elif form == "json":
        _print_json(names, rows)
    elif form == "markdown":
        print(markdown_table(names, rows))
    else:
        print_table(names, rows)


def print_record(form: str, record: dict[str, object]) -> None:
    """Print one record as a JSON object, or as a row of CSV."""
    if form == "json":
        print(to_json(record))
    else:
        print_rows(form, list(record), [list(record.values())])


def print_table(names: Sequence[str], rows: Iterable[Row]) -> None:
    rest = iter(rows)
    head = list(islice(rest, ROWS_MEASURED))
    columns = range(len(names))
    widths = [max(_width(_cell(row[at])) for row in [names, *head]) for at in columns]
    on_right = [any(_is_number(row[at]) for row in head) for at in columns]
    for row in chain([names, ["-" * width for width in widths]], head, rest):
        cells = []
        for value, width, right in zip(row, widths, on_right, strict=True):
            text = _cell(value)
            padding = " " * (width - _width(text))
            cells.append(padding + text if right else text + padding)
        print("  ".join(cells).rstrip())


def markdown_table(names: Sequence[str], rows: Iterable[Row]) -> str:
    listed = list(rows)
    on_right = [any(_is_number(row[at]) for row in listed) for at in range(len(names))]
    lines = [[*map(escaped, names)], ["---:" if each else "---" for each in on_right]]
    lines += [[escaped(_cell(value)) for value in row] for row in listed]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def escaped(text: str) -> str:
    """Markdown that GitHub shows as it is: with no markup, and no link to a person or an issue."""
    plain = re.sub(r"[\\`*_\[\]<>|~&$]|:(?=\S)|(?<=www)\.|^[-+=](?!\d)", r"\\\g<0>", visible(text))
    return re.sub("[@#]", r"\g<0><!-- -->", plain)


def as_text(text: str, form: str) -> str:
    """A line that may hold users' text, for a terminal or for Markdown."""
    return escaped(text) if form == "markdown" else visible(text)


class Figure(str):
    """A number already formatted, which a table still aligns to the right."""


def signed(value: float | None, places: int) -> Figure:
    return Figure("" if value is None else f"{value:+z.{places}f}")


def _print_json(names: Sequence[str], rows: Iterable[Row]) -> None:
    before = "["
    for row in rows:
        sys.stdout.write(f"{before}\n{to_json(dict(zip(names, row, strict=True)))}")
        before = ","
    print("[]" if before == "[" else "\n]")


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_cell, value))}]"
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.1f}".removesuffix(".0")
    return "NULL" if value is None else visible(str(value))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal | Figure) and not isinstance(value, bool)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in text if c > "\u1100")
