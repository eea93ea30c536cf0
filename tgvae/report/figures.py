"""Every figure of a study."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter
from sklearn.manifold import TSNE

from tgvae.config.scoring import REAL_TEXT
from tgvae.metrics.record import Record
from tgvae.metrics.topics import separation
from tgvae.report.catalogue import FIGURES, has_topic_prior
from tgvae.report.matching import FLUENCY, curve
from tgvae.report.results import NOT_RUN, TOPICS_SHOWN, Results, Row, topic_name

STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "text.parse_math": False,  # a corpus's dollar signs are not mathematics
}
PRIOR_SAMPLES = 100  # from each topic


def save_figures(results: Results, paths: list[Path]) -> None:
    """Each path is named after a figure of the catalogue."""
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        drawn = {name: results.shown_as(FIGURES[name]) for name in dict.fromkeys(path.stem for path in paths)}
        for axes in (axes for figure in drawn.values() for axes in figure.axes if not axes.has_data()):
            axes.text(0.5, 0.5, NOT_RUN, ha="center", transform=axes.transAxes)
        for path in paths:
            drawn[path.stem].savefig(path, metadata={"CreationDate": None})


def training(results: Results) -> Figure:
    figure, panels = _panels(results, 2, "Validation during training (every seed)")
    for dataset, (perplexity, kl) in panels:
        for row, records, look in _series(results, dataset):
            for record in records:
                if "weights_from" in record.training:  # its curve is that of `lm`
                    continue
                points = pd.DataFrame(record.training["curve"])
                perplexity.plot(points.tokens / 1e6, points.valid_ppl, label=str(row), **look)
                if points.valid_kl.any():
                    kl.plot(points.tokens / 1e6, points.valid_kl, **look)
        for axes, name in (
            (perplexity, "perplexity (of the ELBO, with a latent code)"),
            (kl, "KL, nats a sentence"),
        ):
            axes.set(title=dataset, xlabel="millions of training tokens", ylabel=name)
        _logarithmic(perplexity)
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


def guidance(results: Results) -> Figure:
    """Steering against fluency. The second panel judges by real labels, and needs a corpus that has them."""
    names = {"steering": "steering", "label": "gets its topic's real label"}
    if not any(record.score("label_real", results.split) for record in results.all):
        del names["label"]
    figure, panels = _panels(results, len(names), "Steering against fluency (numbers: strength of guidance)")
    for dataset, line in panels:
        for axes, (metric, name) in zip(line, names.items(), strict=True):
            for row, records, look in _series(results, dataset):
                curves = [curve(record, results.split) for record in records]
                if not all(points and metric in points[0] for points in curves):
                    continue
                places = [[(p[FLUENCY].value, p[metric].value) for p in points] for points in curves]
                means = np.mean([each for each in places if len(each) == len(places[0])], 0)
                axes.plot(*means.T, label=results.label(dataset, row), **look)
                for strength, place in zip(sorted(records[0].by_guidance), means, strict=True):
                    axes.annotate(f"{strength:g}", place, (4, 4), textcoords="offset points")
            axes.set(title=dataset, xlabel="test-BLEU-4 of the same samples", ylabel=name, ylim=(0, 1.05))
    return _with_legend(figure)


def printed_bound(results: Results) -> Figure:
    """The variants that leave a fault of the paper in, over training."""
    figure, panels = _panels(results, 2, "What a faulty model prints, and what is true (every seed)")
    for dataset, (perplexity, kl) in panels:
        for place, row in enumerate(results.faulty):
            look: dict[str, Any] = {"color": f"C{place}", "linewidth": 1}
            for record in results.records(dataset, row):
                points = pd.DataFrame(record.training["curve"])
                tokens = points.tokens / 1e6
                perplexity.plot(tokens, points.valid_ppl, "--", label=f"{row}: printed", **look)
                if "true_ppl" in points:
                    perplexity.plot(tokens, points.true_ppl, label=f"{row}: true", **look)
                kl.plot(tokens, points.valid_kl, **look)
        for axes, name in ((perplexity, "validation perplexity"), (kl, "true KL, nats a sentence")):
            axes.set(title=dataset, xlabel="millions of training tokens", ylabel=name)
        if kl.has_data():
            _logarithmic(perplexity)
            _logarithmic(kl)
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
    shown = [(d, row, record) for d, row, record in results.showcases(has_topic_prior) if record]
    columns = min(3, max(1, len(shown)))
    figure = Figure((max(7, 5.2 * columns), 6 * max(1, -(-len(shown) // columns))), layout="constrained")
    figure.suptitle(f"Figure 2: t-SNE of {PRIOR_SAMPLES} samples from each of the prior's first topics")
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
    topic = np.arange(PRIOR_SAMPLES * len(mean)) % len(mean)
    z = np.random.default_rng(0).normal(mean[topic], deviation[topic])
    points = TSNE(init="random", max_iter=500, random_state=0).fit_transform(z)
    for index in range(len(mean)):
        own = points[topic == index]
        colour = f"C{index}"
        axes.scatter(own[:, 0], own[:, 1], s=9, color=colour, label=topic_name(record, index))
        box = {"boxstyle": "circle", "facecolor": "white", "edgecolor": colour}
        axes.annotate(str(index), tuple(np.median(own, 0)), ha="center", va="center", bbox=box)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, markerscale=2)
    return separation({"mean": mean.tolist(), "deviation": deviation.tolist()}).value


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


def _logarithmic(axes: Axes) -> None:
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 1)))


def _with_legend(figure: Figure) -> Figure:
    lines = {line.get_label(): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]}
    if lines:
        figure.legend(handles=list(lines.values()), loc="outside right center")
    return figure
