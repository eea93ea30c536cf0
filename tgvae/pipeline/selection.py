"""What a run takes on: the study's cells, less those that it leaves out."""

from functools import cached_property
from pathlib import Path

from tgvae.config.schema import Config
from tgvae.pipeline import cost, paths
from tgvae.pipeline.graph import JobGraph
from tgvae.pipeline.job import Job
from tgvae.pipeline.measured import Measured
from tgvae.pipeline.study import Study
from tgvae.pipeline.tasks import DATASET_STEPS, REPORT_STEPS


class Selection:
    def __init__(self, config: Config, study: Study, has_gpu: bool, with_slow: bool = False) -> None:
        """`with_slow` keeps the cells that are too slow for this machine, as a dry run does."""
        self.folder = Path(config.results, study.name)
        self.reference = Path(config.results, "reference", study.name)
        self.measured = Measured(study, self.reference.absolute())
        self.datasets = study.narrowed(config.datasets)
        asked = [name for name, cell in study.cells.items() if cell.dataset in self.datasets]

        # By outside model, a file that it lacks.
        self.not_given = {
            name: path
            for name, plan in study.externals.items()
            for path in plan.given()
            if name in asked and not path.exists()
        }
        published = [name for name in asked if (self.reference / paths.RECORD.format(cell=name)).exists()]
        # A control takes the weights of its base, and those are not published.
        needed = {base for control, base in study.bases.items() if control not in published}
        self.skipped = [name for name in published if name not in needed] if config.skip_published else []
        self.plans = {n: plan for n, plan in study.plans.items() if n in asked and n not in self.skipped}
        may_train = has_gpu or config.allow_slow
        self.too_slow = [] if may_train else [n for n, p in self.plans.items() if cost.needs_gpu(study, p)]

        left_out = {*self.not_given, *self.skipped, *([] if with_slow else self.too_slow)}
        self.cells = [name for name in asked if name not in left_out]
        self.graph = JobGraph(study, self.folder, self.cells, self.reference)

    @cached_property
    def jobs(self) -> list[Job]:
        """All that the run is to leave current, sources first. Corpora are prepared also without a cell."""
        graph = self.graph
        references = filter(None, (graph.study.corpora[name].npmi_reference for name in self.datasets))
        goals = [graph.job("filter_vocabulary", name) for name in self.datasets]
        goals += [graph.job("tokenise", name) for name in references]
        goals += [graph.job("record", name) for name in self.cells]
        return [*graph.behind(goals), *map(graph.job, REPORT_STEPS)]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(job.name for job in self.jobs if job.step.name in DATASET_STEPS))

    @property
    def missing(self) -> list[str]:
        return list(filter(self.graph.is_missing, self.sources))

    @property
    def outdated(self) -> list[str]:
        """The cells that are left out of the tables, because their record is not current."""
        graph = self.graph
        return [name for name in graph.study.cells if graph.has_record(name) and name not in graph.reported]
