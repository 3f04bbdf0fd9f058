"""Prints rows as a table, as JSON or as CSV."""

import csv
import json
import math
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import chain, islice

Row = Sequence[object]
ROWS_MEASURED = 1000
"""A table's columns are as wide as these first rows need, so that a long one can stream."""


def print_rows(form: str, names: Sequence[str], rows: Iterable[Row]) -> None:
    {"table": print_table, "json": _print_json, "csv": _print_csv}[form](names, rows)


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


class Figure(str):
    """A number already formatted, which a table still aligns to the right."""


def to_json(value: object) -> str:
    return json.dumps(_plain(value), default=str)


def visible(text: str, keep: str = "") -> str:
    """`text` with control characters spelled out, so that none reaches the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else repr(c)[1:-1] for c in text)


def _print_json(names: Sequence[str], rows: Iterable[Row]) -> None:
    before = "["
    for row in rows:
        sys.stdout.write(f"{before}\n{to_json(dict(zip(names, row, strict=True)))}")
        before = ","
    print("[]" if before == "[" else "\n]")


def _print_csv(names: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerows(map(_csv_cell, row) for row in chain([names], rows))


def _csv_cell(value: object) -> object:
    if isinstance(value, list | tuple | Mapping):
        return to_json(value)
    # A spreadsheet would run this as a formula.
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None  # JSON has no such numbers.
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    return value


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
