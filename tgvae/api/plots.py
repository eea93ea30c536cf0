"""Plots of topics, for a notebook or a file."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from tgvae.report.figures import COLOURS, STYLE

MOST_LABELS = 24


@matplotlib.rc_context(STYLE)  # type: ignore[arg-type]
def sizes(shares: list[float], words: list[list[str]]) -> Figure:
    order = np.argsort(shares)
    figure = Figure((8, 1 + 0.28 * len(shares)), layout="constrained")
    axes = figure.add_subplot(xlabel="share of the training text")
    axes.barh([f"{topic}: {', '.join(words[topic])}" for topic in order], np.sort(shares), color=COLOURS[0])
    axes.xaxis.set_major_formatter("{x:.0%}")
    return figure


@matplotlib.rc_context(STYLE)  # type: ignore[arg-type]
def shares(table: Any) -> Figure:
    """A line of cells for each topic, since fifty curves would be one smear."""
    figure = Figure((8, 1.8 + 0.28 * table.shape[1]), layout="constrained")
    axes = figure.add_subplot()
    cells = axes.imshow(table.T, cmap="Blues", vmin=0, aspect="auto")
    axes.set_yticks(range(table.shape[1]), table.columns)
    shown = range(0, len(table), 1 + len(table) // MOST_LABELS)
    axes.set_xticks(shown, [str(table.index[place]) for place in shown], rotation=45, ha="right")
    figure.colorbar(cells, label="mean share of a document", format="{x:.0%}")
    return figure
