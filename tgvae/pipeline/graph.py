"""All jobs of a study, which of them makes each file, and which are current."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tgvae.config.corpus import CorpusEntry
from tgvae.config.scoring import Cell
from tgvae.corpus.local import data_folder, local_files
from tgvae.pipeline import paths
from tgvae.pipeline.current import Folder
from tgvae.pipeline.job import OUTSIDE, Job
from tgvae.pipeline.plan import Plan
from tgvae.pipeline.step import Declared, Files, Step, step_named
from tgvae.pipeline.study import Study
from tgvae.pipeline.tasks import DATASET_STEPS, REPORT_STEPS, TRIAL_STEPS

STUDY = "study"  # the name of the one job of each step of the report


class JobGraph:
    """Make it in the project's folder, from which the config's paths start."""

    def __init__(
        self, study: Study, folder: Path, wanted: Collection[str] = (), reference: Path | None = None
    ) -> None:
        """The report waits for the cells in `wanted`, and stands beside the records in `reference`."""
        self.study = study
        self.folder = Folder(folder)
        self.wanted = wanted
        self.reference = reference and reference.absolute()
        self.local = {name: local_files(corpus, data_folder()) for name, corpus in study.sources.items()}
        self.given = {name: plan.given() for name, plan in study.externals.items()}
        self._jobs: dict[tuple[str, str], Job] = {}
        self._current: dict[Job, bool] = {}

    def job(self, step: str, name: str = STUDY) -> Job:
        if (step, name) not in self._jobs:
            declared = step_named(step)
            subject = Subject(self, declared, name)
            self._jobs[step, name] = Job(
                declared,
                name,
                declared.settings(subject),
                subject.files(declared.inputs),
                subject.files(declared.outputs),
                tuple(declared.chosen_code(subject)),
            )
        return self._jobs[step, name]

    def jobs_of(self, cell: str) -> list[Job]:
        """From the prepared corpus to the cell's record."""
        return [self.job(step, cell) for step in self.study.steps_of(cell)]

    def maker(self, path: str) -> Job | None:
        """The job that writes a file of a dataset or a cell."""
        key = self._makers.get(path)
        return self.job(*key) if key else None

    def before(self, job: Job) -> list[Job]:
        """The jobs whose outputs it reads."""
        found = list(filter(None, map(self.maker, job.read)))
        if job.step.wildcard is None:
            earlier = (self.job(step) for step in REPORT_STEPS[: REPORT_STEPS.index(job.step.name)])
            found += [other for other in earlier if set(other.written) & set(job.read)]
        return list(dict.fromkeys(found))

    def behind(self, jobs: Iterable[Job]) -> list[Job]:
        """`jobs` and all that they depend on, each once, sources first."""
        found: dict[Job, None] = {}

        def walk(job: Job) -> None:
            if job not in found:
                for earlier in self.before(job):
                    walk(earlier)
                found[job] = None

        for job in jobs:
            walk(job)
        return list(found)

    def is_current(self, job: Job) -> bool:
        if job not in self._current:
            self._current[job] = all(map(self.is_current, self.before(job))) and not self.folder.reasons(job)
        return self._current[job]

    def source(self, dataset: str) -> list[str]:
        """The user's copy, or else the download. Empty, if the tokens are of a copy that is elsewhere."""
        if self.local[dataset]:
            return list(map(str, self.local[dataset]))
        entry = self.folder.entry(paths.lineage("tokenise", dataset))
        if entry and any(name.startswith(OUTSIDE) for name in entry["inputs"]):
            return []
        return [paths.SOURCE.format(dataset=dataset)]

    def is_missing(self, dataset: str) -> bool:
        """Whether the user must bring the corpus, and has not."""
        source = self.study.sources[dataset].source
        if source.path:
            return not self.local[dataset]
        return bool(source.licensed_from and not self.local[dataset] and self.source(dataset))

    @cached_property
    def reported(self) -> list[str]:
        """The cells that are wanted, and every other one whose record is current."""
        return [
            name
            for name in self.study.cells
            if name in self.wanted or (self.has_record(name) and self.is_current(self.job("record", name)))
        ]

    def has_record(self, cell: str) -> bool:
        return (self.folder.path / paths.RECORD.format(cell=cell)).exists()

    @cached_property
    def _makers(self) -> dict[str, tuple[str, str]]:
        keys = [(step, name) for name in self.study.sources for step in DATASET_STEPS]
        keys += [(step, name) for name in self.study.trials for step in TRIAL_STEPS]
        keys += [(step, name) for name in self.study.cells for step in self.study.steps_of(name)]
        makers: dict[str, tuple[str, str]] = {}
        for step, name in keys:
            declared = step_named(step)
            for files in Subject(self, declared, name).files(declared.outputs).values():
                makers |= dict.fromkeys([files] if isinstance(files, str) else files, (step, name))
        return makers


@dataclass(frozen=True)
class Subject:
    """The dataset, cell or study that a job works on, as a step's declaration sees it."""

    graph: JobGraph
    step: Step
    name: str

    @property
    def study(self) -> Study:
        return self.graph.study

    @property
    def plan(self) -> Plan:
        plans = self.study.trials if self.step.name in TRIAL_STEPS else self.study.plans
        return plans[self.name]

    @property
    def cell(self) -> Cell:
        return self.study.cells.get(self.name) or self.plan.cell

    @property
    def dataset(self) -> str:
        return self.cell.dataset if self.step.wildcard == "cell" else self.name

    @property
    def corpus(self) -> CorpusEntry:
        return self.study.sources[self.dataset]

    def files(self, declared: Declared) -> dict[str, Files]:
        names = {"cell": self.name, "dataset": self.dataset}
        found: dict[str, Files] = {}
        for key, files in declared.items():
            if callable(files):
                found[key] = files(self)
            elif isinstance(files, str):
                found[key] = files.format(**names)
            else:
                found[key] = [pattern.format(**names) for pattern in files]
        return found

    def source(self) -> list[str]:
        return self.graph.source(self.dataset)

    def npmi_reference(self) -> list[str]:
        """The tokens in which NPMI is counted, unless that is the dataset's own held-out text."""
        reference = self.corpus.npmi_reference
        return [paths.TOKENS.format(dataset=reference)] if reference else []

    def records(self) -> list[str]:
        return [paths.RECORD.format(cell=name) for name in self.graph.reported]
