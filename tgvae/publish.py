"""Keeping records in results/reference/STUDY. Cells are added or replaced there, never dropped."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tgvae.audit.records import alterations, on_other_tokens, other_settings
from tgvae.config.report import Page, Report
from tgvae.config.scoring import Cell
from tgvae.errors import UserError
from tgvae.files import read_json, staging, write_json
from tgvae.lineage.graph import Entry
from tgvae.metrics.record import Record
from tgvae.pipeline import paths
from tgvae.pipeline.current import commit_of
from tgvae.pipeline.graph import JobGraph
from tgvae.pipeline.job import OUTSIDE
from tgvae.pipeline.running import run
from tgvae.pipeline.steps.figures import figures_of
from tgvae.pipeline.steps.tables import tables_of
from tgvae.pipeline.study import Study
from tgvae.report.results import budget

WITHOUT_TEXT = {"topics": [], "examples": [], "portraits": [], "withheld": True}


def publish(
    study: Study, records: Path, reference: Path, force: bool = False, with_text: bool = False
) -> dict[str, list[str]]:
    """Publish the study's records that lie in the folder `records`. Returns what became of each cell."""
    files = {name: path for name in study.cells if (path := records / f"{name}.json").is_file()}
    if not files:
        raise UserError(f"{records} holds no record of the study `{study.name}`. Run the study first.")
    fresh = {name: Record.load(path) for name, path in files.items()}
    kept = _published(reference)
    graph = JobGraph(study, records.parent)
    for name, record in fresh.items():
        for fault in _faults(files[name], record, graph):
            raise UserError(f"Nothing was published, since {files[name]} is {fault}.")
        if name in kept and budget(record) < budget(kept[name]) and not force:
            raise UserError(
                f"The published {name} had a larger training budget than {files[name]}, so nothing was "
                "published. Take that record away, or add --force to replace the published one."
            )
    if groups := on_other_tokens((kept | fresh).values()):
        others = [r.cell.name for group in groups for r in group if r.cell.name not in fresh]
        raise UserError(
            f"Nothing was published, since {groups[0][0].cell.name} and {groups[1][0].cell.name} are on "
            "different tokens, and cannot share a table. Run these again, or delete them from "
            f"{reference / 'records'}: {', '.join(others or fresh)}."
        )

    private = [name for name in fresh if study.corpora[fresh[name].cell.dataset].source.is_private]
    withheld = [] if with_text else private
    with staging(reference) as draft:
        for name, path in files.items():
            target = draft(reference / paths.RECORD.format(cell=name))
            if name in withheld:
                write_json(target, read_json(path) | WITHOUT_TEXT, indent=None)
            else:
                shutil.copyfile(path, target)
    write_report(study, reference)
    return {
        "added": [name for name in fresh if name not in kept],
        "replaced": [name for name in fresh if name in kept],
        "kept": [name for name in kept if name not in fresh],
        "withheld": withheld,
        "unknown": sorted({path.stem for path in records.glob("*.json")} - files.keys()),
    }


def _published(reference: Path) -> dict[str, Record]:
    return {record.cell.name: record for record in map(Record.load, sorted(reference.glob("records/*.json")))}


def _faults(path: Path, record: Record, graph: JobGraph) -> Iterator[str]:
    """A record may be of earlier code, since its commit names that. All else must be as it is today."""
    if record.cell.name != path.stem:
        yield f"the record of {record.cell.name}. Give it that name"
    if record.withheld:
        yield "without its text, and so cannot be checked. Publish from the run's own folder"
    yield from alterations(read_json(path))
    for entry in record.lineage:
        if entry["dirty"]:
            yield f"from {commit_of(entry)}, in the step `{entry['step']}`. Commit, and run with --forceall"
        if changes := other_settings(entry, graph):
            yield f"out of date: {' and '.join(changes)} of `{entry['step']}` changed. Run its cell again"
        for name in _other_files(entry, graph):
            yield f"out of date: {name} is no longer as it was. Run its cell again"


def _other_files(entry: Entry, graph: JobGraph) -> Iterator[str]:
    """A file that is not at hand cannot be compared. Weights need not come back from another machine."""
    for name, digest in graph.folder.digests(list(entry["outputs"])).items():
        if digest and digest != entry["outputs"].get(name):
            yield name
    job = graph.maker(next(iter(entry["outputs"])))
    assert job
    for name, digest in graph.folder.digests(job.read).items():
        if name.startswith(OUTSIDE) and digest and digest not in entry["inputs"].values():
            yield name


def write_report(study: Study, reference: Path) -> None:
    """The tables, figures and page of the published records. The page holds no picture of a corpus."""
    records = _published(reference)
    graph = JobGraph(study, reference)
    job = graph.job("tables")
    earlier = (graph.folder.entry(job.lineage) or {"settings": {}})["settings"]
    order = [Cell(**cell) for cell in earlier.get("cells", [])]
    order += [record.cell for name, record in records.items() if name not in study.cells]
    cells = _in_order(list(study.cells.values()), [c for c in dict.fromkeys(order) if c.name in records])
    settings: dict[str, Any] = study.report.model_dump() | {"cells": cells}
    settings["datasets"] = earlier.get("datasets", {}) | settings["datasets"]
    if strangers := {cell.dataset for cell in cells} - settings["datasets"].keys():
        raise UserError(f"{reference} has records of `{min(strangers)}`. Add that dataset to the study.")
    report = Report(**settings)
    inputs = [paths.RECORD.format(cell=cell.name) for cell in cells if cell.name in records]
    outputs = job.outputs | {"tables": tables_of(report)}
    run(replace(job, settings=report, inputs={"records": inputs}, outputs=outputs), reference)
    figures = figures_of(report)
    drawing = replace(graph.job("figures"), settings=report, outputs={"figures": figures})
    run(replace(drawing, inputs={"records": inputs}), reference)
    shown: dict[str, Any] = {
        "records": inputs,
        "figures": [name for name in figures if name.endswith(".png")],
    }
    shown |= {"reference": [], "others": [], "pictures": []}
    run(replace(graph.job("page"), settings=Page(**settings, study=study.name), inputs=shown), reference)


def _in_order(own: list[Cell], published: list[Cell]) -> list[Cell]:
    """The study's order. If it lacks published cells, theirs stays, and its own are fitted in."""
    if set(published) <= set(own):
        return own
    cells = list(published)
    place = len(cells)
    for cell in reversed(own):
        if cell not in cells:
            cells.insert(place, cell)
        place = cells.index(cell)
    return cells
