"""Every figure of a study."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from tgvae.config.report import Report
from tgvae.lineage.step import step
from tgvae.report.results import Results

STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "text.parse_math": False,  # a corpus's dollar signs are not mathematics
}


@step("figures")
def figures(settings: Report, records: list[Path], figures: list[Path]) -> None:
    results = Results(settings, records)
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        drawn = {"training": training_curves(results)}
        for path in figures:
            drawn[path.stem].savefig(path, metadata={"CreationDate": None})


def training_curves(results: Results) -> Figure:
    figure = Figure((10, 3.4 * len(results.datasets)), layout="constrained")
    grid = figure.subplots(len(results.datasets), 2, squeeze=False)
    for dataset, (perplexity, kl) in zip(results.datasets, grid, strict=True):
        for index, row in enumerate(results.models):
            for seed, record in enumerate(results.records(dataset, row)):
                curve = record.training["curve"]
                tokens = [point["tokens"] / 1e6 for point in curve]
                look = {"color": f"C{index}", "marker": "o", "markersize": 3}
                perplexity.plot(
                    tokens, [p["valid_ppl"] for p in curve], label=None if seed else str(row), **look
                )
                kl.plot(tokens, [point["valid_kl"] for point in curve], **look)
        for axes, name in (
            (perplexity, "validation perplexity (ELBO)"),
            (kl, "validation KL, nats a sentence"),
        ):
            axes.set(title=dataset, xlabel="millions of training tokens", ylabel=name)
        if perplexity.lines:
            perplexity.legend()
        else:
            perplexity.set_title(f"{dataset}: not run")
    return figure
