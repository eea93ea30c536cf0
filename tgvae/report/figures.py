"""Every figure of a study."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter
from scipy.stats import norm
from sklearn.manifold import TSNE

from tgvae.config.report import Report
from tgvae.config.scoring import REAL_TEXT
from tgvae.lineage.step import step
from tgvae.metrics.record import Record
from tgvae.report.results import NOT_RUN, TOPICS_SHOWN, Results, Row, topic_name

STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "text.parse_math": False,  # a corpus's dollar signs are not mathematics
}
PRIOR_SAMPLES = 1000


@step("figures")
def figures(settings: Report, records: list[Path], figures: list[Path]) -> None:
    results = Results.load(settings, records)
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        drawn = {"training": training(results), "figure2": prior_map(results)}
        drawn |= {"temperature": temperature(results.text()), "collapse": collapse(results.text())}
        for axes in (axes for figure in drawn.values() for axes in figure.axes if not axes.has_data()):
            axes.text(0.5, 0.5, NOT_RUN, ha="center", transform=axes.transAxes)
        for path in figures:
            drawn[path.stem].savefig(path, metadata={"CreationDate": None})


def training(results: Results) -> Figure:
    figure, panels = _panels(results, 2, "Validation during training (every seed)")
    for dataset, (perplexity, kl) in panels:
        for row, records, look in _series(results, dataset):
            for record in records:
                curve = record.training["curve"]
                tokens = [point["tokens"] / 1e6 for point in curve]
                perplexity.plot(tokens, [point["valid_ppl"] for point in curve], label=str(row), **look)
                if any(point["valid_kl"] for point in curve):
                    kl.plot(tokens, [point["valid_kl"] for point in curve], **look)
        for axes, name in (
            (perplexity, "perplexity (of the ELBO, with a latent code)"),
            (kl, "KL, nats a sentence"),
        ):
            axes.set(title=dataset, xlabel="millions of training tokens", ylabel=name)
        perplexity.set_yscale("log")
        perplexity.yaxis.set_major_formatter(LogFormatter())
        perplexity.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 1)))
    return _with_legend(figure)


def temperature(results: Results) -> Figure:
    figure, panels = _panels(results, 1, "Quality against diversity over sampling temperature")
    for dataset, (axes,) in panels:
        series = list(_series(results, dataset))
        real = {"color": "black", "marker": "*", "markersize": 12, "linestyle": ""}
        for row, records, look in [*series, (Row(REAL_TEXT), results.records(dataset, Row(REAL_TEXT)), real)]:
            curves = [
                [(p["self_bleu4"], p["test_bleu4"]) for p in record.by_temperature] for record in records
            ]
            if curves and all(curves):
                axes.plot(*np.mean(curves, 0).T, label=results.label(dataset, row), **look)
        if series:  # one curve names the temperatures, which all share
            for point in series[0][1][0].by_temperature:
                place = point["self_bleu4"], point["test_bleu4"]
                axes.annotate(point["temperature"], place, (-18, 8), textcoords="offset points")
        axes.set(
            title=dataset,
            xlabel="self-BLEU-4 (lower is more diverse)",
            ylabel="test-BLEU-4 (higher is better)",
        )
    return _with_legend(figure)


def collapse(results: Results) -> Figure:
    figure, panels = _panels(results, 2, "How much the latent code is used (bars: mean, dots: seeds)")
    for dataset, pair in panels:
        rows = [row for row in results.models if results.values(dataset, row, "kl")]
        names = {"kl": "KL, nats a sentence", "active_units": "active units of z"}
        for axes, (metric, name) in zip(pair, names.items(), strict=True):
            for place, row in enumerate(rows):
                if values := list(results.values(dataset, row, metric).values()):
                    axes.barh(place, np.mean(values), color=_look(results, row)["color"])
                    axes.plot(values, [place] * len(values), "k.", markersize=4, clip_on=False)
            axes.set(title=dataset, xlabel=name, xlim=(0, max(1, axes.get_xlim()[1])), yticks=[])
            axes.invert_yaxis()
        pair[0].set_yticks(range(len(rows)), [results.label(dataset, row) for row in rows])
    return figure


def prior_map(results: Results) -> Figure:
    shown = [(d, row, record) for d, row, record in results.showcases("tgvae", "tgvae-plus") if record]
    columns = min(3, max(1, len(shown)))
    figure = Figure((max(7, 5.2 * columns), 6 * max(1, -(-len(shown) // columns))), layout="constrained")
    figure.suptitle(
        f"Figure 2: t-SNE of {PRIOR_SAMPLES:,} samples from the prior's first {TOPICS_SHOWN} topics"
    )
    for place, (dataset, row, record) in enumerate(shown, 1):
        axes = figure.add_subplot(-(-len(shown) // columns), columns, place)
        apart = _map_components(axes, record)
        axes.set_title(
            f"{dataset}: {results.label(dataset, row)}\n{apart:.0%} are likeliest under their own topic"
        )
    for axes in figure.axes or [figure.subplots()]:
        axes.set_axis_off()
    return figure


def _map_components(axes: Axes, record: Record) -> float:
    """Also returns how far the components lie apart in z itself, which t-SNE can overstate or hide."""
    mean, deviation = (np.array(record.components[key][:TOPICS_SHOWN]) for key in ("mean", "deviation"))
    topic = np.arange(PRIOR_SAMPLES) % len(mean)
    z = np.random.default_rng(0).normal(mean[topic], deviation[topic])
    points = TSNE(init="random", max_iter=500, random_state=0).fit_transform(z)
    for index in range(len(mean)):
        own, colour = points[topic == index], f"C{index}"
        axes.scatter(own[:, 0], own[:, 1], s=9, color=colour, label=topic_name(record, index))
        box = {"boxstyle": "circle", "facecolor": "white", "edgecolor": colour}
        axes.annotate(str(index), tuple(np.median(own, 0)), ha="center", va="center", bbox=box)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, markerscale=2)
    return (norm.logpdf(z[:, None], mean, deviation).sum(2).argmax(1) == topic).mean()


def _panels(results: Results, columns: int, title: str) -> tuple[Figure, list[Any]]:
    """A line of panels for each dataset that has a trained cell, or for the first if none has."""
    datasets = [d for d in results.datasets if any(_series(results, d))] or results.datasets[:1] or [""]
    figure = Figure((5 + 3.5 * columns, 4.4 * len(datasets)), layout="constrained")
    figure.suptitle(title)
    return figure, list(zip(datasets, figure.subplots(len(datasets), columns, squeeze=False), strict=True))


def _series(results: Results, dataset: str) -> Iterator[tuple[Row, list[Record], dict[str, Any]]]:
    for row in results.models:
        if records := [record for record in results.records(dataset, row) if record.training]:
            yield row, records, _look(results, row)


def _look(results: Results, row: Row) -> dict[str, Any]:
    """A colour for each model, and a marker for each of its rows."""
    colour = list(dict.fromkeys(other.model for other in results.models)).index(row.model)
    marker = [other for other in results.models if other.model == row.model].index(row)
    return {"color": f"C{colour}", "marker": "os^vDPX"[marker % 7], "markersize": 3.5, "linewidth": 0.9}


def _with_legend(figure: Figure) -> Figure:
    lines = {line.get_label(): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]}
    if lines:
        figure.legend(handles=list(lines.values()), loc="outside right center")
    return figure
