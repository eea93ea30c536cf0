"""Write metrics.csv, and each table as Markdown, CSV and LaTeX."""

from pathlib import Path

from tgvae.config.report import Report
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import REPORTING, step
from tgvae.report.catalogue import TABLES, modules_of, those_for


def tables_of(report: Report) -> list[str]:
    names = those_for(report, TABLES)
    return [paths.TABLE.format(name=name, kind=kind) for name in names for kind in ("md", "csv", "tex")]


@step(
    settings=lambda subject: subject.study.report,
    inputs={"records": Subject.records},
    outputs={"metrics": paths.METRICS, "tables": lambda subject: tables_of(subject.study.report)},
    resources=REPORTING,
    chosen_code=lambda subject: modules_of(TABLES),
)
def tables(settings: Report, records: list[Path], metrics: list[Path], tables: list[Path]) -> None:
    from tgvae.report.results import Results
    from tgvae.report.tables import render

    texts = render(Results.load(settings, records))
    for path in (*metrics, *tables):
        path.write_text(texts[path.name], "utf-8", newline="")
