"""The report's charts, drawn by Matplotlib. Each is an SVG image, in which no script can run."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from trickwise.analysis.matches.causes import MatchAnalysis
from trickwise.analysis.stats.ratings import Ranking
from trickwise.analysis.stats.verdict import MatchResult
from trickwise.core.files import new_file
from trickwise.core.text.words import visible

MAX_CHARTED, MAX_RUNS = 30, 100
WIDE, NARROW = 1000, 400
INK, GREY, RULE, GAIN, LOSS = "#1c2530", "#66717e", "#e3e6ea", "#16699f", "#bf4f17"
# Text is laid out in the font that Matplotlib brings, so that no installed one moves it.
MEASURED_FONT, SHOWN_FONTS = "DejaVu Sans", "'Helvetica Neue', 'Arial', 'Liberation Sans'"
_STYLE = {
    "svg.fonttype": "none",  # The reader's own fonts have every script.
    "svg.hashsalt": "trickwise",  # The same results give the same file.
    "text.parse_math": False,
    "font.sans-serif": [MEASURED_FONT],
    "font.size": 13,
    "text.color": INK,
    "grid.color": RULE,
    "axes.axisbelow": True,
    "axes.labelcolor": GREY,
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
    **{f"{axis}tick.labelcolor": GREY for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}


class _Bar(NamedTuple):
    label: str
    value: float | None
    low: float | None
    high: float | None


def signed(value: float | None, places: int = 2) -> str:
    return "" if value is None else f"{value:+z,.{places}f}".replace("-", "\N{MINUS SIGN}")


def amount(value: float, places: int = 2) -> str:
    """A total, with only the decimals that it needs."""
    return signed(value, places).rstrip("0").rstrip(".") if round(value, places) else "0"


def ranks(row: Ranking) -> str:
    return "\N{EN DASH}".join(map(str, sorted({row.best_rank, row.worst_rank})))


def leaderboard(rows: Sequence[Ranking], unit: str, places: int, *, wide: bool) -> str:
    rows = rows[:MAX_CHARTED]
    bars = [_Bar(row.robot, row.rating, row.low, row.high) for row in rows]
    indent = 16 + 8 * max(len(ranks(row)) for row in rows)
    width, pitch = (WIDE, 34) if wide else (NARROW, 44)
    name_width = min(230, 20 + 9 * max(len(row.robot) for row in rows))
    left, right = (indent + name_width, 200) if wide else (14, 14)
    with _chart(width, pitch * len(rows) + 46, left, right) as axes:
        _intervals(axes, bars, f"{unit} a board", 9 if wide else 5, 0 if wide else 0.2)
        names = [visible(row.robot) for row in rows]
        for at, (row, bar) in enumerate(zip(rows, bars, strict=True)):
            height, size = (at, 15) if wide else (at - 0.2, 14)
            _write(axes, 0, height, ranks(row), color=GREY, size=size)
            name = _shortened(names[at], names, 26 if wide else 24)
            _write(axes, indent, height, name, weight="bold", size=size)
            figure = signed(bar.value, places) or "no boards"
            end = width - 140 if wide else width
            _write(axes, end, height, figure, ha="right", weight="bold", size=size)
            if wide and bar.low is not None:
                span = f"{signed(bar.low, places)} to {signed(bar.high, places)}"
                _write(axes, width, height, span, ha="right", color=GREY)
        return _image(axes)


def margin(match: MatchResult) -> str:
    with _chart(NARROW, 80, 14, 14) as axes:
        title = f"{match.unit} a board, for {_shortened(visible(match.robots[0]), (), 24)}"
        _intervals(axes, [_Bar("", match.mean, match.low, match.high)], title, 6, 0)
        return _image(axes)


def causes(pair: MatchAnalysis) -> str:
    bars = [_Bar(row["cause"], row["mean"], row["low"], row["high"]) for row in pair.causes]
    with _chart(NARROW, max(270, 22 * len(bars) + 46), 124, 62) as axes:
        _intervals(axes, bars, f"{pair.match.unit} a board", 4, 0)
        for at, bar in enumerate(bars):
            _write(axes, 0, at, bar.label)
            _write(axes, NARROW, at, signed(bar.value, pair.places), ha="right")
        return _image(axes)


def running(pair: MatchAnalysis) -> str:
    match = pair.match
    boards, totals = ([0, *(row[key] for row in pair.running)] for key in ("boards", "total"))
    reach = 0 if match.high is None else (match.high - match.mean) * match.boards
    widest = max(4, len(amount(round(max(reach, *map(abs, totals))))))
    with _chart(NARROW, 270, 22 + 7 * widest, 26) as axes:
        steps = np.linspace(0, 1, 30)
        axes.fill_between(steps**2 * match.boards, -reach * steps, reach * steps, color=RULE, lw=0)
        axes.axhline(0, color=GREY, lw=1)
        axes.plot(boards, totals, color=LOSS if match.mean < 0 else GAIN, lw=2)
        axes.set(xlim=(0, match.boards), xlabel="boards played")
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10], integer=True))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda value, _: amount(value))
        axes.grid(axis="y")
        return _image(axes)


def draw_progress(runs: Sequence[tuple[str, MatchResult]], path: Path) -> None:
    """Write an SVG file of some matches with one opponent, each under a title, from the top."""
    runs = runs[-MAX_RUNS:]
    titles = [visible(title) for title, _ in runs]
    bars = [_Bar(title, match.mean, match.low, match.high) for title, match in runs]
    last = runs[-1][1]
    with _chart(WIDE, 30 * len(bars) + 60, 350, 80) as axes:
        _intervals(axes, bars, f"{last.unit} a board against {visible(last.robots[1])}", 9, 0)
        axes.plot([match.mean for _, match in runs], range(len(bars)), color=GREY, lw=1)
        for at, bar in enumerate(bars):
            _write(axes, 8, at, _shortened(titles[at], titles, 44))
            _write(axes, WIDE - 8, at, signed(bar.value), ha="right", weight="bold")
        with new_file(path) as draft:
            draft.write_text(_svg(axes, is_transparent=False), encoding="utf-8")


@contextmanager
def _chart(width: int, height: int, left: int, right: int) -> Iterator[Axes]:
    """Give the axes of a new chart. Sizes are in points, which show at about a pixel each."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure((width / 72, height / 72), dpi=72)
        box = left / width, 42 / height, 1 - (left + right) / width, 1 - 48 / height
        yield figure.add_axes(box)


def _intervals(axes: Axes, bars: Sequence[_Bar], title: str, ticks: int, drop: float) -> None:
    """Draw each value with its interval, which is coloured only if it is clear of zero."""
    axes.axvline(0, color=GREY, lw=1, alpha=0.35 if drop else 1)
    for at, bar in enumerate(bars):
        colour = GREY
        if bar.low is not None and bar.high is not None:
            colour = GAIN if bar.low > 0 else LOSS if bar.high < 0 else GREY
            ends = [bar.low, bar.high]
            axes.plot(ends, [at + drop] * 2, color=colour, lw=9, alpha=0.3, solid_capstyle="butt")
        if bar.value is not None:
            axes.plot(bar.value, at + drop, "o", color=colour, markersize=7)
    axes.set(ylim=(len(bars) - 0.5, -0.5), yticks=[], xlabel=title)
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda value, _: amount(value, 6))
    axes.grid(axis="x")


def _write(axes: Axes, x: float, row: float, text: str, **look: Any) -> None:
    where: Any = ("figure points", "data")
    axes.annotate(text, (x, row), xycoords=where, va="center", annotation_clip=False, **look)


def _shortened(name: str, names: Sequence[str], most: int) -> str:
    """Cut a name to `most` characters, keeping the part that tells it from similar names."""
    if len(name) <= most:
        return name
    others = [other for other in names if other != name]
    shared = 0
    while shared < len(name) and any(other.startswith(name[: shared + 1]) for other in others):
        shared += 1
    if shared < most - 9 or shared >= len(name) - 8:
        return f"{name[: most - 9]}…{name[-8:]}"
    return f"{name[:8]}…{name[shared - 3 :][: most - 10]}…"


def _image(axes: Axes) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(_svg(axes).encode()).decode()}"


def _svg(axes: Axes, *, is_transparent: bool = True) -> str:
    svg, figure = io.StringIO(), axes.get_figure(root=True)
    assert figure
    blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(svg, format="svg", transparent=is_transparent, metadata=blank)
    text = " ".join(svg.getvalue()[svg.getvalue().index("<svg") :].split())
    return text.replace(f"font-family: '{MEASURED_FONT}'", f"font-family: {SHOWN_FONTS}")
