"""A picture of each parameter's effect on the margin."""

from pathlib import Path

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure

from trickwise.core.files import replacing
from trickwise.workbench.tune.space import Values
from trickwise.workbench.tune.state import State

COLUMNS, BINS = 3, 8


def draw_effects(state: State, best: Values, unit: str, path: Path) -> None:
    trials = [
        (number, trial)
        for number, each in enumerate(state.rounds, 1)
        for trial in each.trials
        if trial.margin is not None
    ]
    margins = np.array([trial.margin for _, trial in trials])
    columns, rows = min(len(state.space), COLUMNS), -(-len(state.space) // COLUMNS)
    with style.context({"text.parse_math": False, "svg.hashsalt": "trickwise"}, after_reset=True):
        figure = Figure(figsize=(1.5 + 4 * columns, 3.5 * rows), layout="constrained")
        grid = figure.subplots(rows, columns, sharey=True, squeeze=False)
        for axes, varied in zip(grid.flat, state.space, strict=False):
            place = float if varied.ends else varied.choices.index
            tried = np.array([place(trial.values[varied.name]) for _, trial in trials])
            dots = axes.scatter(tried, margins, 14, [number for number, _ in trials], alpha=0.7)
            is_few = len(set(tried)) <= 2 * BINS
            bins = tried if is_few else np.digitize(tried, np.histogram_bin_edges(tried, BINS)[:-1])
            means = [
                (tried[bins == at].mean(), margins[bins == at].mean()) for at in np.unique(bins)
            ]
            axes.plot(
                *zip(*means, strict=True), "s-" if varied.ends else "s", c="black", label="mean"
            )
            axes.axvline(place(best[varied.name]), c="tab:red", linestyle="--", label="chosen")
            axes.set_xlabel(varied.name)
            if varied.choices:
                axes.set_xticks(range(varied.axes), map(str, varied.choices))
        for axes in grid.flat[len(state.space) :]:
            axes.remove()
        grid[0, 0].legend()
        figure.supylabel(f"Margin, in {unit} a board", size="medium")
        figure.colorbar(dots, ax=figure.axes, label="Round")
        with replacing(path) as draft:
            figure.savefig(draft, format="svg", metadata={"Date": None})
