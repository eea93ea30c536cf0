"""Scoring a study's models again, and comparing with its records."""

import logging
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from tgvae.audit.findings import Finding
from tgvae.files import read_json
from tgvae.metrics.record import Record
from tgvae.metrics.score import Score
from tgvae.pipeline import paths
from tgvae.pipeline.graph import JobGraph
from tgvae.pipeline.job import Job
from tgvae.pipeline.running import run
from tgvae.pipeline.study import Study

# Other hardware rounds otherwise, so it draws other samples. Only a perplexity must then stay close.
EQUAL = 1e-6
CLOSE = 0.01

log = logging.getLogger(__name__)


def recomputed(study: Study, folder: Path) -> Iterator[Finding]:
    torch.set_num_threads(study.threads)
    graph = JobGraph(study, folder)
    for name in study.cells:
        path = paths.RECORD.format(cell=name)
        if name in study.externals or not graph.has_record(name):
            continue
        *jobs, _ = (job for job in graph.jobs_of(name) if not job.step.resources.trains)
        needed = {file for job in jobs for file in job.read} - {file for job in jobs for file in job.written}
        if not all((folder / file).exists() for file in needed):
            yield Finding(path, "cannot be recomputed: its corpus or weights are not fetched")
            continue
        log.info(f"scoring {name} again")
        with tempfile.TemporaryDirectory() as scratch:
            for file in needed:
                Path(scratch, file).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, file).symlink_to((folder / file).absolute())
            for job in jobs:
                run(job, Path(scratch))
            yield from _compare(path, Record.load(folder / path), jobs, Path(scratch))


def _compare(path: str, record: Record, jobs: list[Job], scratch: Path) -> Iterator[Finding]:
    on_same_machine = all(
        _machine(record.made_by(job.step.name)) == _machine(read_json(scratch / job.lineage))
        for job in jobs
        if job.step.resources.gpu
    )
    scores = [Score(**score) for job in jobs if job.part for score in read_json(scratch / job.part)["scores"]]
    old = {(score.metric, score.split): score.value for score in record.scores}
    new = {(score.metric, score.split): score.value for score in scores}
    differing = False
    for metric, split in old | new:
        was = old.get((metric, split), math.nan)
        now = new.get((metric, split), math.nan)
        if not math.isclose(was, now, rel_tol=EQUAL):
            differing = True
            problem = f"{metric} {split}".strip() + f" is {was:.6g}, but {now:.6g} when scored again"
            if on_same_machine:
                yield Finding(path, problem)
            else:
                is_far = metric == "ppl" and not math.isclose(was, now, rel_tol=CLOSE)
                yield Finding(path, f"{problem} on other hardware", is_far)
    if not differing:
        yield Finding(path, f"all {len(old)} scores are the same when scored again", fails=False)


def _machine(entry: dict[str, Any]) -> tuple[object, ...]:
    return *map(entry["hardware"].get, ("cpu", "gpu", "threads")), entry["packages"].get("torch")
