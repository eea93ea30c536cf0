"""A study: its corpora, and a plan for every cell."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from tgvae.config.corpus import CorpusEntry
from tgvae.config.report import Dataset, Page, Report
from tgvae.config.rouge import Lead, Rouge, SummaryScoring
from tgvae.config.schema import CellSettings
from tgvae.config.scoring import Cell, RealTextScoring
from tgvae.config.validation import require_known
from tgvae.pipeline.plan import ExternalPlan, Plan
from tgvae.pipeline.tasks import EXTERNAL_STEPS, SUMMARIES, TEXT, Task, task_of


@dataclass(frozen=True)
class Study:
    name: str
    corpora: dict[str, CorpusEntry]
    references: dict[str, CorpusEntry]  # those that only NPMI reads
    plans: dict[str, Plan]
    bases: dict[str, str]  # for a control, the cell whose weights it takes
    externals: dict[str, ExternalPlan]
    shared: dict[Task, CellSettings]  # for the cells that have no row of their own
    split: Literal["valid", "test"]
    threads: int
    cpu_hours: float

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """All that leaves a record: trained cells, outside ones, then each dataset's baseline."""
        cells = [plan.cell for plan in self.plans.values()]
        cells += [plan.cell for plan in self.externals.values()]
        for dataset in self.corpora:
            if baseline := self.task(dataset).baseline:
                cells.append(Cell(dataset=dataset, model=baseline))
        return {cell.name: cell for cell in cells}

    @cached_property
    def trials(self) -> dict[str, Plan]:
        """Each trial of a learning rate, as the plan of a cell that it serves with the trial's own run."""
        trained = [plan for name, plan in self.plans.items() if name not in self.bases]
        return {name: replace(plan, run=run) for plan in trained for name, run in plan.trials.items()}

    @cached_property
    def sources(self) -> dict[str, CorpusEntry]:
        return self.references | self.corpora

    def task(self, dataset: str) -> Task:
        return task_of(self.corpora[dataset].reading)

    def steps_of(self, cell: str) -> tuple[str, ...]:
        if cell in self.externals:
            return EXTERNAL_STEPS
        if cell in self.plans:
            return self.plans[cell].steps
        return self.task(self.cells[cell].dataset).baseline_steps

    @property
    def real_text(self) -> RealTextScoring:
        settings = self.shared[TEXT]
        sizes = settings.sampling.model_dump(include={"sentences", "per_temperature"})
        return RealTextScoring(**settings.scoring.model_dump(), **sizes)

    def lead(self, cell: str) -> Lead:
        valid_documents = self.shared[SUMMARIES].decoding.valid_documents
        return Lead(**self.rouge(cell).model_dump(), valid_documents=valid_documents)

    def rouge(self, cell: str) -> SummaryScoring:
        settings = self.plans[cell].settings if cell in self.plans else self.shared[SUMMARIES]
        return summary_scoring(self.corpora[self.cells[cell].dataset], settings.rouge)

    @cached_property
    def report(self) -> Report:
        return Report(
            cells=list(self.cells.values()),
            datasets={name: self._described(name) for name in self.corpora},
            split=self.split,
            as_printed=sorted({p.cell.variant for p in self.plans.values() if p.run.architecture.as_printed}),
            has_trials=bool(self.trials),
            transformers=[name for name, plan in self.plans.items() if plan.run.architecture.transformer],
        )

    @property
    def page(self) -> Page:
        return Page(**self.report.model_dump(), study=self.name)

    def narrowed(self, datasets: list[str] | None) -> list[str]:
        """The corpora to run. A further test set stands for the corpus that its models are trained on."""
        corpora = {name: name for name in self.corpora}
        corpora |= {d.further_test: name for name, d in self.report.datasets.items() if d.further_test}
        for dataset in datasets or ():
            require_known(dataset, corpora, f"dataset in the study `{self.name}`")
        return list(dict.fromkeys(corpora[dataset] for dataset in datasets or corpora))

    def _described(self, dataset: str) -> Dataset:
        traits = self.corpora[dataset].reading.traits
        return Dataset(
            task=self.task(dataset).name,
            metric=self.task(dataset).metric,
            has_published_tokens=traits.has_published_splits,
            has_pictures=traits.has_pictures,
            is_users=traits.is_users,
            further_test=traits.further_test.name if traits.further_test else None,
            note=traits.note,
        )


def summary_scoring(corpus: CorpusEntry, rouge: Rouge) -> SummaryScoring:
    test = corpus.reading.traits.further_test
    return SummaryScoring(**rouge.model_dump(), recall_bytes={test.name: test.recall_bytes} if test else {})
