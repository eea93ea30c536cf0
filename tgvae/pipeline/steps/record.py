"""Gather a cell's scores, topics, samples, curve and lineage."""

from pathlib import Path

from tgvae.config.scoring import Cell
from tgvae.files import read_json, write_json
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.job import Job
from tgvae.pipeline.step import SCORING, step


def makers_of_parts(subject: Subject) -> list[Job]:
    *earlier, _ = subject.study.steps_of(subject.name)
    jobs = (subject.graph.job(name, subject.name) for name in earlier)
    return [job for job in jobs if job.part]


def parts_of(subject: Subject) -> list[str]:
    return [str(job.part) for job in makers_of_parts(subject)]


def history_of(subject: Subject) -> list[str]:
    """The lineage of every job back to the source."""
    return [job.lineage for job in subject.graph.behind(makers_of_parts(subject))]


@step(
    settings=lambda subject: subject.cell,
    inputs={"parts": parts_of, "history": history_of},
    outputs={"record": paths.RECORD},
    resources=SCORING,
)
def record(settings: Cell, parts: list[Path], history: list[Path], record: Path) -> None:
    from tgvae.metrics.parts import joined

    content = joined(settings, list(map(read_json, parts)), list(map(read_json, history)))
    write_json(record, content, indent=None)
