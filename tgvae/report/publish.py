"""Keeping records in results/reference/STUDY. Cells are added or replaced there, never dropped."""

import shutil
from pathlib import Path

from tgvae import layout
from tgvae.config.study import Study
from tgvae.errors import UserError
from tgvae.files import staging
from tgvae.metrics.record import Record
from tgvae.report.results import budget
from tgvae.report.tables import tables


def publish(study: Study, records: Path, reference: Path, force: bool = False) -> dict[str, list[str]]:
    """Publish the study's records that lie in the folder `records`. Returns what became of each cell."""
    fresh = {name: path for name in study.cells if (path := records / f"{name}.json").is_file()}
    if not fresh:
        raise UserError(f"{records} holds no record of the study `{study.name}`. Run the study first.")
    kept = {record.cell.name: record for record in map(Record.load, sorted(reference.glob("records/*.json")))}
    for name, path in fresh.items():
        record = Record.load(path)
        if record.cell.name != name:
            raise UserError(f"{path} is the record of {record.cell.name}. Give it that name.")
        if name in kept and budget(record) < budget(kept[name]) and not force:
            raise UserError(
                f"The published {name} had a larger training budget than {path}, so nothing was published. "
                "Take that record away, or add --force to replace the published one."
            )
    with staging(reference) as draft:
        for name, path in fresh.items():
            shutil.copyfile(path, draft(reference / layout.RECORD.format(cell=name)))

    cells = study.cells | {name: record.cell for name, record in kept.items()}
    tables(
        study.report.model_copy(update={"cells": list(cells.values())}),
        reference,
        layout.lineage("tables", "study"),
        records=[layout.RECORD.format(cell=name) for name in cells if name in fresh or name in kept],
        metrics=layout.METRICS,
        tables=layout.TABLES,
    )
    return {
        "added": [name for name in fresh if name not in kept],
        "replaced": [name for name in fresh if name in kept],
        "kept": [name for name in kept if name not in fresh],
    }
