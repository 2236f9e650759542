"""Charts of a table, with a colour and a marker for each column."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .style import GREY, MARKERS, colour, diagonal, legend, styled


@styled
def lines(ax: Axes, table: pd.DataFrame, *, key: bool = True, **labels: Any) -> None:
    """Draw each column against the index. `labels` go to `ax.set`."""
    handles = []
    for position, (name, marker) in enumerate(zip(table, cycle(MARKERS))):
        shown = marker if len(table) < 15 else None
        handles += ax.plot(table.index, table[name], color=colour(name, position), marker=shown)
    ax.set(**{"xlabel": table.index.name} | labels)
    if labels.get("xscale") == "log" and len(table) < 15:
        ax.set_xticks(table.index, [f"{value:g}" for value in table.index])
        ax.minorticks_off()
    if key:
        legend(ax, handles, table.columns)


@styled
def scatter(ax: Axes, x: Any, columns: Any, *, key: bool = True, **labels: Any) -> None:
    """Scatter each of the columns against x."""
    table = pd.DataFrame(columns)
    handles = [
        ax.scatter(x, table[name], s=14, alpha=0.8, color=colour(name, position), marker=marker)
        for position, (name, marker) in enumerate(zip(table, cycle(MARKERS)))
    ]
    ax.set(**labels)
    for axis in (ax.xaxis, ax.yaxis):
        # The usual logarithmic labels are mathematics, which the style turns off.
        if axis.get_scale() == "log":
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
    if key:
        legend(ax, handles, table.columns, loc="upper left", handletextpad=0.1)


@styled
def against_truth(ax: Axes, true: Any, estimates: Any, **labels: Any) -> None:
    """Scatter each column of `estimates` against `true`, about the diagonal."""
    labels = {"xlabel": "true positive share", "ylabel": "estimate"} | labels
    scatter(ax, true, estimates, **labels)
    diagonal(ax)


@styled
def bars(ax: Axes, values: pd.Series, **labels: Any) -> None:
    """Draw a labelled bar for each method, shortest on top."""
    values = values.sort_values(ascending=False)
    colours = [colour(name, -1) for name in values.index]
    ax.bar_label(ax.barh(values.index, values, color=colours, height=0.7), fmt="%.3f", padding=3)
    ax.margins(x=0.18)
    ax.set(**labels)


@styled
def dots(ax: Axes, table: pd.DataFrame, *, reference: float | None = None, **labels: Any) -> None:
    """Draw a line for each row, with a dot for each column."""
    handles, rows = [], np.arange(len(table))
    for position, (name, marker) in enumerate(zip(table, cycle(MARKERS))):
        handles += ax.plot(table[name], rows, marker, color=colour(name, position), alpha=0.85)
    if reference is not None:
        ax.axvline(reference, color=GREY, ls="--", lw=0.8)
    ax.set_yticks(rows, [str(name) for name in table.index])
    ax.set(ylim=(len(table) - 0.5, -0.5), **labels)
    ax.grid(axis="y")
    legend(ax, handles, table.columns, loc="lower left", bbox_to_anchor=(0, 1), ncols=4)
