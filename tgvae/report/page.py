"""report.html: one offline file without scripts, in which each number opens its lineage."""

import base64
import csv
import re
from itertools import count
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tgvae.decoding.readable import readable
from tgvae.metrics.record import Record
from tgvae.models.catalogue import entry_of
from tgvae.report import run_tables
from tgvae.report.catalogue import FIGURES, TABLES
from tgvae.report.figures import panels_of
from tgvae.report.findings import UNDECIDED, is_the_papers
from tgvae.report.formats import Best, Marked
from tgvae.report.gallery import galleries
from tgvae.report.matching import with_matched_steering
from tgvae.report.results import NOT_RUN, Origin, Results, Row, topics_for_users
from tgvae.report.tables import build
from tgvae.report.verdicts import VERDICTS

TEMPLATES = Path(__file__).parent / "templates"


def render(
    study: str,
    results: Results,
    published: Results,
    figures: list[Path],
    pictures: list[Path],
    others: list[Path],
) -> str:
    """`published` is the same study as we ran it, and `others` are the findings of our other studies."""
    cells = len(results.report.cells)
    finished = {record.cell.dataset for record in results.all}
    results = results.only(finished.__contains__)
    tables = build(results) | {
        "rerun": run_tables.beside(results, published),
        "costs": run_tables.costs(results),
    }
    tables = {name: table for name, table in tables.items() if table.rows and len(table.columns) > 1}
    panels = {path.stem: panels_of(path) for path in figures}
    drawn = {name: [base64.b64encode(png).decode() for png in each] for name, each in panels.items() if each}
    is_undecided = "findings" in tables and tables["findings"].rows[0][2].startswith(UNDECIDED)
    return (
        _environment()
        .get_template("page.html")
        .render(
            study=study,
            cells=cells,
            results=results,
            tested=with_matched_steering(results).by_test_set(),
            tables=tables,
            figures=drawn,
            numbers=_numbers("Table", [name for name in tables if name != "findings"])
            | _numbers("Figure", list(drawn)),
            traces={_trace(found): found for table in tables.values() for found in table.origins.values()},
            linked=[],  # the numbers that have a link so far, each as its table and its name
            galleries=galleries(results, pictures),
            yours=topics_for_users(results),
            browsed=_with_topics(results),
            is_undecided=is_undecided,
            elsewhere={path.parents[1].name: _rows(path) for path in others} if is_undecided else {},
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"TABLES": TABLES, "FIGURES": FIGURES, "NOT_RUN": NOT_RUN, "VERDICTS": VERDICTS}
    environment.globals["UNDECIDED"] = UNDECIDED
    environment.filters |= {"trace": _trace, "marking": _marking}
    environment.tests |= {"best": lambda e: isinstance(e, Best), "marked": lambda e: isinstance(e, Marked)}
    environment.tests["of_the_papers"] = lambda line: is_the_papers(line[1])
    return environment


def _numbers(kind: str, names: list[str]) -> dict[str, str]:
    """The paper's own keep their numbers, and ours are supplementary."""
    ours = count(1)
    return {name: f"{kind} {name[-1]}" if name[-1].isdigit() else f"{kind} S{next(ours)}" for name in names}


def _trace(origins: tuple[Origin, ...]) -> str:
    """A name made of what the number is, so that a link to it outlives a rebuild."""
    text = " ".join(f"{origin.dataset} {origin.row} {origin.metric}" for origin in origins)
    return "-".join(re.findall(r"[\w.]+", text.replace("=", "")))


def _marking(sentence: str, words: list[str], is_tokenised: bool) -> list[tuple[str, bool]]:
    """The sentence as people write it, in pieces, each with whether it is one of `words`."""
    text = readable(sentence.split()) if is_tokenised else sentence
    pieces = re.split(r"([^\s.,;:!?()“”'\"]+)", text)
    return [(piece, piece.lower() in words) for piece in pieces]


def _rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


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
