"""Figures of the course of training."""

import pandas as pd
from matplotlib.figure import Figure

from tgvae.metrics.record import Record
from tgvae.report.figures import in_panels, logarithmic, look, panel
from tgvae.report.results import Results

TOKENS = "millions of training tokens"


def training(results: Results) -> Figure:
    figure = Figure()
    for dataset in results.datasets:
        own = [row for row in results.from_scratch if any(map(_has_own_curve, results.records(dataset, row)))]
        own.sort(key=lambda row: results.is_short(dataset, row))  # so that equal budgets share a panel
        latent = [row for row in own if _curve(results.records(dataset, row)[0]).valid_kl.any()]
        pretrained = [row for row in results.models if row not in results.from_scratch]
        for rows, column, name in (
            (own, "valid_ppl", "perplexity"),
            (latent, "valid_kl", "KL, nats a sentence"),
            (pretrained, "valid_ppl", "perplexity of its own subwords"),
        ):
            for group in in_panels(results, dataset, rows):
                axes = panel(figure, dataset, xlabel=TOKENS, ylabel=name)
                for row, records, line in group:
                    for points in map(_curve, records):
                        axes.plot(points.tokens / 1e6, points[column], label=str(row), **line)
                if column == "valid_ppl":
                    logarithmic(axes)
    return figure


def printed_bound(results: Results) -> Figure:
    figure = Figure()
    for dataset in results.datasets:
        for group in in_panels(results, dataset, results.faulty):
            for row, records, _ in group:
                axes = panel(figure, f"{dataset}:\n{row}", xlabel=TOKENS, ylabel="validation perplexity")
                for points in map(_curve, records):
                    axes.plot(points.tokens / 1e6, points.valid_ppl, "--", label="as printed", **look(1))
                    if "true_ppl" in points:
                        axes.plot(points.tokens / 1e6, points.true_ppl, label="true", **look(0))
                logarithmic(axes)
            axes = panel(figure, dataset, xlabel=TOKENS, ylabel="true KL, nats a sentence")
            for row, records, line in group:
                for points in map(_curve, records):
                    axes.plot(points.tokens / 1e6, points.valid_kl, label=str(row), **line)
            logarithmic(axes)
    return figure


def _has_own_curve(record: Record) -> bool:
    """That of a control is the curve of `lm`."""
    return bool(record.training) and "weights_from" not in record.training


def _curve(record: Record) -> pd.DataFrame:
    return pd.DataFrame(record.training["curve"])
