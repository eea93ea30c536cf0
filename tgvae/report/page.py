"""report.html: one offline file without scripts, in which each number links to its lineage."""

import base64
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from tgvae.config.scoring import EXTERNAL
from tgvae.metrics.record import Record
from tgvae.models.catalogue import entry_of
from tgvae.report import run_tables
from tgvae.report.catalogue import TABLES
from tgvae.report.claims import OURS
from tgvae.report.formats import Best, Marked
from tgvae.report.gallery import galleries
from tgvae.report.matching import with_matched_steering
from tgvae.report.results import NOT_RUN, Origin, Results, Row
from tgvae.report.tables import build
from tgvae.report.verdicts import VERDICTS

HERE = Path(__file__).parent


def render(
    study: str, results: Results, published: Results, figures: list[Path], pictures: list[Path]
) -> str:
    cells = len(results.report.cells)
    finished = {record.cell.dataset for record in results.all}
    results = results.only(finished.__contains__)
    tables = build(results) | {"costs": run_tables.costs(results)}
    tables["rerun"] = run_tables.beside(results, published)
    origins = dict.fromkeys(found for table in tables.values() for found in table.origins.values())
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.tests |= {"best": lambda e: isinstance(e, Best), "marked": lambda e: isinstance(e, Marked)}
    environment.tests["of_the_papers"] = lambda line: not any(mark in line[1] for mark in (OURS, EXTERNAL))
    return environment.from_string((HERE / "page.html").read_text("utf-8")).render(
        style=(HERE / "page.css").read_text("utf-8"),
        study=study,
        cells=cells,
        results=results,
        tested=with_matched_steering(results).by_test_set(),
        tables=tables,
        catalogue=TABLES,
        traces={found: f"trace-{number}" for number, found in enumerate(origins)},
        figures={path.stem: base64.b64encode(path.read_bytes()).decode() for path in figures},
        galleries=galleries(results, pictures),
        browsed=_with_topics(results),
        NOT_RUN=NOT_RUN,
        VERDICTS=VERDICTS,
    )


def _with_topics(results: Results) -> dict[Origin, Record]:
    """The first seed of each row that has topics, ours first."""
    found = {
        Origin(dataset, row): records[0]
        for row in sorted(results.models, key=_order)
        for dataset in results.datasets
        if (records := results.records(dataset, row))
    }
    return {origin: record for origin, record in found.items() if record.topics}


def _order(row: Row) -> tuple[bool, ...]:
    entry = entry_of(row.model)
    return not entry.is_ours, "latent" not in entry.groups
