"""One cell from prepared tokens to its record, without Snakemake: for a borrowed GPU."""

import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from tgvae.errors import UserError
from tgvae.files import staging
from tgvae.lineage.code import reach
from tgvae.pipeline import paths
from tgvae.pipeline.graph import JobGraph
from tgvae.pipeline.job import Job
from tgvae.pipeline.running import run
from tgvae.pipeline.study import Study


def run_cell(study: Study, name: str, study_folder: Path, folder: Path, deadline: float | None) -> Path:
    """Work in `folder`, so that a run cut short by `deadline` is never taken for the workflow's own."""
    _bring_corpora(JobGraph(study, study_folder), name, folder)
    graph = JobGraph(study, folder)
    if name in study.bases and not (folder / graph.job("train", study.bases[name]).lineage).exists():
        raise UserError(f"{name} takes the weights of {study.bases[name]}. Run that cell first.")
    for module in reach(*(job.step.function.__module__ for job in graph.jobs_of(name))):
        import_module(module)  # so that a missing library shows before training
    for job in [*(graph.job("trial", trial) for trial in study.plans[name].trials), *graph.jobs_of(name)]:
        if job.step.name == "train" and deadline is not None:
            job = _within(deadline, job, study, folder)
        run(job, folder)
    return folder / paths.RECORD.format(cell=name)


def _bring_corpora(graph: JobGraph, cell: str, folder: Path) -> None:
    """The prepared text that the cell reads, and the lineage of all steps that led to it."""
    read = {path for job in graph.jobs_of(cell) for path in job.read}
    prepared = [job for job in graph.behind(graph.jobs_of(cell)) if job.step.wildcard == "dataset"]
    with staging(folder) as draft:
        for job in prepared:
            for name in [*read.intersection(job.written), job.lineage]:
                path = graph.folder.path / name
                if not path.is_file():
                    raise UserError(f"{path} is missing. Have the workflow prepare it, and copy it there.")
                shutil.copyfile(path, draft(folder / name))


def _within(deadline: float, training: Job, study: Study, folder: Path) -> Job:
    from tgvae.pipeline.deadline import seconds_to_train

    plan = study.plans[training.name]
    seconds = seconds_to_train(plan, folder / paths.CORPUS.format(dataset=plan.cell.dataset), deadline)
    return replace(training, settings=plan.run.model_copy(update={"seconds": seconds}))
