"""A matplotlib Figure that pyplot knows nothing of, and the colours that all plots share."""

import io
from functools import partial
from typing import Any

from symufa._errors import Error

# These stay apart for readers with any common colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7"
GREY = "#777777"


def new_figure(columns: int = 1, rows: int = 1) -> tuple[Any, list[Any]]:
    """A Figure and its Axes, row by row. Without matplotlib, an Error that names the extra."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise Error('plots need matplotlib: run pip install ".[plot]" in the checkout') from None
    size = max(4.2 * columns, 6.4), 3.2 * rows + 0.7
    figure = Figure(figsize=size, layout="constrained")
    figure._repr_png_ = partial(_png, figure)  # Notebooks draw only pyplot's figures unasked.
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=9)
    return figure, axes


def _png(figure: Any) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
