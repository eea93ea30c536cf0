"""Draw each figure as PNG and PDF."""

from pathlib import Path

from tgvae.config.report import Report
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import REPORTING, step
from tgvae.report.catalogue import FIGURES, modules_of, those_for


def figures_of(report: Report) -> list[str]:
    names = those_for(report, FIGURES)
    return [paths.FIGURE.format(name=name, kind=kind) for name in names for kind in ("png", "pdf")]


@step(
    settings=lambda subject: subject.study.report,
    inputs={"records": Subject.records},
    outputs={"figures": lambda subject: figures_of(subject.study.report)},
    resources=REPORTING,
    chosen_code=lambda subject: modules_of(FIGURES),
)
def figures(settings: Report, records: list[Path], figures: list[Path]) -> None:
    from tgvae.report.figures import save_figures
    from tgvae.report.results import Results

    save_figures(Results.load(settings, records), figures)
