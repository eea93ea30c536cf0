"""Figures as sheets of equal panels. Each panel stands by itself, so a page can set them to any width."""

import io
import math
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter
from PIL import Image

from tgvae.metrics.record import Record
from tgvae.report.catalogue import FIGURES
from tgvae.report.results import NOT_RUN, Results, Row

SIDE = 4  # inches, of a panel
DPI = 180
ACROSS = 3  # panels
ROWS_IN_A_PANEL = 4
# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = [
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#000000",
    "#8c564b",
    "#777777",
    "#7b3294",
]
MARKERS = "os^vDPX*<>"
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": DPI,
    "text.parse_math": False,  # a corpus's dollar signs are not mathematics
}

Series = tuple[Row, list[Record], dict[str, Any]]  # with the look of its line


def save_figures(results: Results, paths: list[Path]) -> None:
    """Each path is named after a figure of the catalogue."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        drawn = {name: results.shown_as(FIGURES[name]) for name in dict.fromkeys(path.stem for path in paths)}
        for figure in drawn.values():
            _lay_out(figure)
        for path in paths:
            title = drawn[path.stem].axes[0].get_title()
            drawn[path.stem].savefig(path, metadata={"CreationDate": None, "Title": title})


def panel(figure: Figure, title: str, **settings: Any) -> Axes:
    return figure.add_axes((0, 0, 1, 1), title=title, **settings)


def _lay_out(figure: Figure) -> None:
    """Each panel gets a square, with its own legend below it."""
    if not figure.axes:
        panel(figure, NOT_RUN).set_axis_off()
    across = min(ACROSS, len(figure.axes))
    down = math.ceil(len(figure.axes) / across)
    figure.set_size_inches(SIDE * across, SIDE * down)
    for place, axes in enumerate(figure.axes):
        lines = dict(zip(*reversed(axes.get_legend_handles_labels()), strict=True))
        columns = 2 if len(lines) > ROWS_IN_A_PANEL + 1 else 1
        x = place % across
        y = down - 1 - place // across
        left = 0.18 if axes.axison and len(axes.get_yticks()) else 0.05
        bottom = (0.14 if axes.axison else 0.04) + 0.046 * math.ceil(len(lines) / columns)
        axes.set_position(
            ((x + left) / across, (y + bottom) / down, (0.95 - left) / across, (0.88 - bottom) / down)
        )
        if lines:
            foot = {"bbox_to_anchor": ((x + 0.5) / across, y / down), "bbox_transform": figure.transFigure}
            axes.legend(
                lines.values(),
                lines,
                loc="lower center",
                ncols=columns,
                fontsize=8.5,
                labelspacing=0.35,
                **foot,
            )


def panels_of(path: Path) -> list[bytes]:
    """The squares of a saved figure, each as a small PNG."""
    found = []
    side = SIDE * DPI
    with Image.open(path) as sheet:
        if sheet.info.get("Title") == NOT_RUN:
            return []
        for top in range(0, sheet.height, side):
            for left in range(0, sheet.width, side):
                square = sheet.crop((left, top, left + side, top + side)).convert("RGB")
                if square.getcolors(1) is None:  # it is not blank
                    square.quantize(128).save(file := io.BytesIO(), "png")
                    found.append(file.getvalue())
    return found


def in_panels(results: Results, dataset: str, rows: list[Row]) -> Iterator[list[Series]]:
    """The trained rows, a few at a time, so that their lines can be told apart."""
    trained = [row for row in rows if any(record.training for record in results.records(dataset, row))]
    for group in batched(trained, ROWS_IN_A_PANEL):
        yield [(row, results.records(dataset, row), look(place)) for place, row in enumerate(group)]


def look(place: int) -> dict[str, Any]:
    return {"color": COLOURS[place], "marker": MARKERS[place], "markersize": 4, "linewidth": 1.1}


def logarithmic(axes: Axes) -> None:
    """Unless the values span so little that a plain axis reads better."""
    if axes.dataLim.y1 > 4 * axes.dataLim.y0 > 0:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.4)))
