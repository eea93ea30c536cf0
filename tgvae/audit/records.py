"""Checks that need only records, and so also serve for those that come without data and weights."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tgvae.config.report import Report
from tgvae.config.scoring import Cell
from tgvae.lineage.graph import Entry
from tgvae.metrics.parts import separated
from tgvae.metrics.record import Record
from tgvae.pipeline.current import changed_settings
from tgvae.pipeline.graph import JobGraph
from tgvae.report.results import Results
from tgvae.report.tables import render

TIME_LIMIT = "`seconds`"  # of `tgvae cell`. Tables mark such a run as short.


def alterations(record: dict[str, Any]) -> Iterator[str]:
    cell = Cell(**record["cell"]).name
    for name, part in separated(record).items():
        if part is None or Path(name).parent.name != cell:
            yield f"altered: it differs from {name}, which it was made of"
            return


def other_settings(entry: Entry, graph: JobGraph) -> list[str]:
    """How the study has changed since a step of a record's lineage ran."""
    job = graph.maker(next(iter(entry["outputs"])))
    if not job or job.step.name != entry["step"]:
        return ["the list of cells"]
    changes = [key for key in changed_settings(entry, job) if key != TIME_LIMIT]
    # A source counts by its content, wherever it is kept. All other inputs are named by the settings.
    then = [name for name in entry["inputs"] if graph.maker(name) and not name.endswith("/source")]
    now = [name for name in job.read if graph.maker(name) and not name.endswith("/source")]
    return changes if set(then) == set(now) else [*changes, "the list of its inputs"]


def has_other_code(entry: Entry, graph: JobGraph) -> bool:
    job = graph.maker(next(iter(entry["outputs"])))
    return job is not None and job.code != entry["code"]


def on_other_tokens(records: Iterable[Record]) -> list[list[Record]]:
    """The records of the first dataset whose tokens differ among them, grouped by their tokens."""
    by_dataset: dict[str, dict[str, list[Record]]] = {}
    for record in records:
        by_dataset.setdefault(record.cell.dataset, {}).setdefault(record.corpus_digest, []).append(record)
    return next((list(groups.values()) for groups in by_dataset.values() if len(groups) > 1), [])


def tables_that_differ(report: Report, folder: Path, records: list[str], tables: Iterable[str]) -> list[str]:
    texts = render(Results.load(report, [folder / name for name in records]))
    return [
        name for name in tables if texts.get(Path(name).name, "").encode() != (folder / name).read_bytes()
    ]
