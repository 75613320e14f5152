"""Charts of results. matplotlib is an extra, and is imported only to draw."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from onoma.errors import OnomaError, choices
from onoma.runtime.extras import require_extra
from onoma.runtime.paths import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
_BLUE, _GREY, _RED = "#1f6fb4", "#808080", "#c8402f"
_MAX_HEIGHT = 200
"""In inches. matplotlib allows at most 65,536 pixels a side."""


def chart_format(path: PathLike) -> str:
    """Return the format that a chart's name implies, or raise if it could not be drawn.

    Call it before any long work, so that the work is not lost.
    """
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise OnomaError(f"{path}: a chart's name ends in its format. {choices(kind, FORMATS)}")
    with require_extra("chart", "Drawing a chart"):
        import matplotlib  # noqa: F401
    return kind


def plot_differences(
    baseline: str, rows: Mapping[str, tuple[float, float, float]], title: str
) -> "Figure":
    """Draw one difference with its interval in each row, in grey if the interval holds zero."""
    figure, axes = _figure_with_rows(
        [baseline, *rows], title, "Difference in F1, with its 95% interval"
    )
    axes.axvline(0, color="black", linewidth=0.8)
    axes.plot(0, 0, "o", color="black")
    for row, (difference, low, high) in enumerate(rows.values(), 1):
        colour = _BLUE if low > 0 else _RED if high < 0 else _GREY
        axes.hlines(row, low, high, colour, linewidth=2)
        axes.plot(difference, row, "o", color=colour)
    return figure


def plot_folds(rows: Mapping[str, tuple[float, Sequence[float]]], title: str) -> "Figure":
    """Draw a bar for each row's pooled F1, with a dot for each fold."""
    figure, axes = _figure_with_rows(list(rows), title, "F1: pooled (bar) and in each fold (dots)")
    for row, (pooled, folds) in enumerate(rows.values()):
        axes.barh(row, pooled, 0.6, color=_BLUE, alpha=0.4)
        axes.plot(folds, [row] * len(folds), ".", color="black", clip_on=False)
    axes.set_xlim(0, 100)
    return figure


def plot_heatmap(rows: Mapping[str, Mapping[int, float]], title: str) -> "Figure":
    """Draw a number in a shaded cell for each row and offset."""
    figure, axes = _figure_with_rows(list(rows), title, "Offset of the first attribute")
    used = {offset for row in rows.values() for offset in row}
    offsets = range(min(used), max(used) + 1)
    cells = np.array([[row.get(offset, np.nan) for offset in offsets] for row in rows.values()])
    axes.imshow(cells, cmap="Blues", aspect="auto", vmin=0)
    axes.set_xticks(range(len(offsets)), list(map(str, offsets)))
    axes.grid(visible=False)
    for row, column in np.argwhere(~np.isnan(cells)):
        value = cells[row, column]
        colour = "white" if value > 0.6 * np.nanmax(cells) else "black"
        axes.text(column, row, f"{value:.3g}", color=colour, size=8, ha="center", va="center")
    return figure


def _figure_with_rows(names: Sequence[str], title: str, measure: str) -> "tuple[Figure, Axes]":
    from matplotlib.figure import Figure

    size = 6.5 + 0.08 * max(map(len, names)), min(1.4 + 0.3 * len(names), _MAX_HEIGHT)
    figure = Figure(size, dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_title(title, parse_math=False, size=11)
    axes.set_xlabel(measure)
    axes.grid(axis="x", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
