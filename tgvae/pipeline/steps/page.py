"""Write report.html: the whole study in one offline file, beside the published records."""

from pathlib import Path

from tgvae.config.report import Page
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import REPORTING, step
from tgvae.report.catalogue import TABLES, modules_of


def figures_of(subject: Subject) -> list[str]:
    return [path for path in subject.graph.job("figures").written if path.endswith(".png")]


def published_records(subject: Subject) -> list[str]:
    if not (reference := subject.graph.reference):
        return []
    records = (reference / paths.RECORD.format(cell=name) for name in subject.study.cells)
    return [str(path) for path in records if path.exists()]


def other_findings(subject: Subject) -> list[str]:
    """Those of our other published studies, for a run that is too small to find anything itself."""
    if not (reference := subject.graph.reference):
        return []
    found = reference.parent.glob("*/" + paths.TABLE.format(name="findings", kind="csv"))
    return sorted(str(path) for path in found if not path.is_relative_to(reference))


def picture_folders(subject: Subject) -> list[str]:
    having = [name for name, corpus in subject.study.corpora.items() if corpus.reading.traits.has_captions]
    return [str(path) for name in having for path in subject.graph.local[name]]


@step(
    settings=lambda subject: subject.study.page,
    inputs={
        "records": Subject.records,
        "figures": figures_of,
        "reference": published_records,
        "others": other_findings,
        "pictures": picture_folders,
    },
    outputs={"page": paths.REPORT},
    resources=REPORTING,
    chosen_code=lambda subject: modules_of(TABLES),
)
def page(
    settings: Page,
    records: list[Path],
    figures: list[Path],
    reference: list[Path],
    others: list[Path],
    pictures: list[Path],
    page: Path,
) -> None:
    from tgvae.report.page import render
    from tgvae.report.results import Results

    results = Results.load(settings, records)
    published = Results.load(settings, reference)
    page.write_text(render(settings.study, results, published, figures, pictures, others), "utf-8")
