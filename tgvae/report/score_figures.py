"""Figures of scores."""

from itertools import batched, product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tgvae.config.scoring import REAL_TEXT
from tgvae.models.catalogue import entry_of
from tgvae.report.figures import COLOURS, in_panels, panel
from tgvae.report.matching import FLUENCY, curve
from tgvae.report.published import published_value
from tgvae.report.results import Results, Row

LINES_IN_A_PANEL = 8  # of bars or dots, each under its name
COMPARED = {
    "perplexity (of the ELBO, with a latent code)": ("ppl", "ppl_elbo"),
    "test-BLEU-4": ("test_bleu4",),
    "self-BLEU-4": ("self_bleu4",),
    "NPMI": ("npmi",),
    "ROUGE-1": ("rouge1",),
}


def against_published(results: Results) -> Figure:
    results = results.by_test_set()
    figure = Figure()
    for dataset, (title, metrics) in product(results.datasets, COMPARED.items()):
        pairs = [
            (row, theirs, results.mean(dataset, row, metric))
            for row, metric in product([*results.models, Row(REAL_TEXT)], metrics)
            if (theirs := published_value(results, dataset, row, metric))
            and results.values(dataset, row, metric)
        ]
        for group in batched(pairs, LINES_IN_A_PANEL):
            names = [
                f"{results.label(dataset, row)}: {ours:.3g} against {theirs:g}" for row, theirs, ours in group
            ]
            axes = _named_lines(figure, dataset, title, names)
            for place, (_, theirs, ours) in enumerate(group):
                axes.axhline(place, color="#e3e3e3", linewidth=0.6)
                axes.plot([theirs, ours], [place, place], color="grey", linewidth=1.5)
                axes.plot(theirs, place, "o", color="black", markerfacecolor="white", label="published")
                axes.plot(ours, place, "o", color=COLOURS[0], label="reproduced")
            axes.set_xlim(min(0, axes.get_xlim()[0]), 1.05 * axes.get_xlim()[1])
    return figure


def collapse(results: Results) -> Figure:
    figure = Figure()
    names = {"kl": "KL, nats a sentence", "active_units": "active units of z"}
    for dataset, (metric, name) in product(results.datasets, names.items()):
        rows = [row for row in results.models if results.values(dataset, row, metric)]
        largest = max((max(results.values(dataset, row, metric).values()) for row in rows), default=0)
        for group in batched(rows, LINES_IN_A_PANEL):
            axes = _named_lines(figure, dataset, name, [results.label(dataset, row) for row in group])
            for place, row in enumerate(group):
                values = list(results.values(dataset, row, metric).values())
                axes.barh(place, np.mean(values), height=0.3, color=COLOURS[5])
                axes.plot(values, [place] * len(values), "k.", markersize=4, clip_on=False)
                axes.annotate(
                    f"{np.mean(values):.2g}", (max(values), place), (5, -3), textcoords="offset points"
                )
            axes.set_xlim(0, 1.25 * max(1, largest))
    return figure


def _named_lines(figure: Figure, title: str, measure: str, names: list[str]) -> Axes:
    """Each name stands above its line, since a long one beside it would leave no room."""
    axes = panel(figure, title, xlabel=measure, yticks=[], ylim=(max(len(names), 3) - 0.6, -0.8))
    for place, name in enumerate(names):
        axes.text(0.02, place - 0.2, name, transform=axes.get_yaxis_transform(), va="bottom", fontsize=8.5)
    return axes


def temperature(results: Results) -> Figure:
    figure = Figure()
    labels = {"xlabel": "self-BLEU-4 (lower is more diverse)", "ylabel": "test-BLEU-4"}
    for dataset in results.datasets:
        rows = [
            row for row in results.models if not entry_of(row.model).builds_on
        ]  # those sample as `lm` does
        rows = [row for row in rows if all(record.by_temperature for record in results.records(dataset, row))]
        first = None
        for group in in_panels(results, dataset, rows):
            points = group[0][1][0].by_temperature
            title = f"{dataset}: {points[0]['samples']:,.0f} samples a point,\nat temperatures from "
            title += f"{min(p['temperature'] for p in points):g} to {max(p['temperature'] for p in points):g}"
            axes = panel(figure, title, sharex=first, sharey=first, **labels)
            first = first or axes
            star: dict[str, Any] = {"color": "black", "marker": "*", "markersize": 11, "linestyle": ""}
            for row, records, look in [
                *group,
                (Row(REAL_TEXT), results.records(dataset, Row(REAL_TEXT)), star),
            ]:
                if curves := [
                    [(p["self_bleu4"], p["test_bleu4"]) for p in r.by_temperature] for r in records
                ]:
                    axes.plot(*np.mean(curves, 0).T, label=results.label(dataset, row), **look)
    return figure


def guidance(results: Results) -> Figure:
    """Judging by real labels needs a corpus that has them."""
    figure = Figure()
    names = {"steering": "share that lands in its topic", "label": "share that gets its topic's real label"}
    for dataset, (metric, name) in product(results.datasets, names.items()):
        curves = {
            row: [curve(r, results.split) for r in results.records(dataset, row)] for row in results.models
        }
        rows = [row for row in curves if all(points and metric in points[0] for points in curves[row])]
        for group in in_panels(results, dataset, rows):
            axes = panel(
                figure, dataset, xlabel="test-BLEU-4 of the same samples", ylabel=name, ylim=(0, 1.1)
            )
            for number, (row, records, look) in enumerate(group):
                places = [[(p[FLUENCY].value, p[metric].value) for p in points] for points in curves[row]]
                means = np.mean([each for each in places if len(each) == len(places[0])], 0)
                axes.plot(*means.T, label=results.label(dataset, row), **look)
                offset = (3, 4) if number % 2 else (-8, -11)
                for strength, (x, y) in zip(sorted(records[0].by_guidance), means, strict=True):
                    axes.annotate(
                        f"{strength:g}", (x, y), offset, textcoords="offset points", color=look["color"]
                    )
    return figure
