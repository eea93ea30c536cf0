"""A study's records, arranged as the tables need them: by dataset and row, with all seeds together."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import chain, product
from pathlib import Path
from pkgutil import resolve_name
from statistics import mean
from typing import Any, NamedTuple

import pandas as pd

from tgvae.config.report import Report
from tgvae.config.scoring import LEAD, REAL_TEXT, Cell
from tgvae.metrics.record import Record
from tgvae.models.catalogue import entry_of
from tgvae.report.catalogue import Exhibit

COLUMNS = ["dataset", "model", "variant", "topics", "flows", "seed", "split", "metric", "value"]
NOT_RUN = "not run"
PERPLEXITIES = ("ppl", "ppl_elbo")
LOWER_IS_BETTER = (*PERPLEXITIES, "self_bleu4")
TOPICS_SHOWN = 10  # in examples and figures


class Row(NamedTuple):
    model: str
    variant: str = "default"
    topics: int = 0
    flows: int = 0
    sweep: str = ""

    @classmethod
    def of(cls, cell: Cell) -> "Row":
        return cls(cell.model, cell.variant, cell.topics, cell.flows, cell.sweep)

    def __str__(self) -> str:
        entry = entry_of(self.model)
        details = [f"K={self.flows}"] if self.flows or entry.usual_flows else []
        details += [f"T={self.topics}"] if self.topics else []
        details += [self.variant] if self.variant != "default" else []
        details += [self.sweep] if self.sweep else []
        details += ["ours"] if entry.is_ours else []
        return self.model.replace(REAL_TEXT, "real text") + (f" ({', '.join(details)})" if details else "")


class Origin(NamedTuple):
    """The records that a number comes from."""

    dataset: str
    row: Row
    metric: str = ""


class Results:
    def __init__(self, report: Report, records: list[Record]) -> None:
        self.report = report
        self.split = report.split
        self.datasets = list(dict.fromkeys(cell.dataset for cell in report.cells))
        found = {record.cell: record for record in records}
        self.all = [found[cell] for cell in report.cells if cell in found]
        # Known by its scores too, so that a fault cannot pass for a model if the config drops its variant.
        as_printed = {*report.as_printed, *(r.cell.variant for r in self.all if r.score("ppl_as_printed"))}
        rows = [row for row in dict.fromkeys(map(Row.of, report.cells)) if row.model not in (REAL_TEXT, LEAD)]
        self.models = [row for row in rows if row.variant not in as_printed]
        self.from_scratch = [row for row in self.models if not entry_of(row.model).is_pretrained]
        self.faulty = [row for row in rows if row.variant in as_printed]

    @classmethod
    def load(cls, report: Report, paths: list[Path]) -> "Results":
        return cls(report, [Record.load(path) for path in paths])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One line for each score, with the columns of metrics.csv and its row."""
        lines = []
        for record in self.all:
            cell = record.cell.model_dump() | {
                "variant": record.cell.full_variant,
                "row": Row.of(record.cell),
            }
            lines += [cell | score._asdict() for score in record.scores]
        return pd.DataFrame(lines, columns=[*COLUMNS, "row"])

    @cached_property
    def _shown(self) -> pd.DataFrame:
        """The scores on the split that the tables show, and those that use no split."""
        return self.scores[self.scores.split.isin([self.split, ""])]

    @cached_property
    def _values(self) -> dict[tuple[str, Row, str], dict[int, float]]:
        seeds = self._shown.seed.tolist()
        values = self._shown.value.tolist()
        groups = self._shown.groupby(["dataset", "row", "metric"], sort=False).indices
        return {key: {seeds[line]: values[line] for line in lines} for key, lines in groups.items()}

    @cached_property
    def _records(self) -> dict[tuple[str, Row], list[Record]]:
        cells = pd.DataFrame([(r.cell.dataset, Row.of(r.cell)) for r in self.all], columns=["dataset", "row"])
        groups = cells.groupby(["dataset", "row"], sort=False).indices
        return {key: [self.all[line] for line in lines] for key, lines in groups.items()}

    def only(self, wanted: Callable[[str], bool]) -> "Results":
        """The part of the study on some of its datasets."""
        cells = [cell for cell in self.report.cells if wanted(cell.dataset)]
        return Results(self.report.model_copy(update={"cells": cells}), self.all)

    def of_task(self, task: str) -> "Results":
        return self.only(lambda dataset: self.report.datasets[dataset].task == task)

    def shown_as(self, exhibit: Exhibit) -> Any:
        """A table or a figure of the catalogue."""
        builder = resolve_name(f"{__package__}.{exhibit.builder}")
        return builder(self.of_task(exhibit.task) if exhibit.task else self)

    def by_test_set(self) -> "Results":
        """With each further test set as a dataset of its own, scored by the models of its corpus."""
        datasets = self.report.datasets
        twins = {
            cell: cell.model_copy(update={"dataset": test})
            for cell in self.report.cells
            if (test := datasets[cell.dataset].further_test)
        }
        records = []
        for record in self.all:
            twin = twins.get(record.cell)
            own = [score for score in record.scores if not twin or score.split != twin.dataset]
            records.append(record.model_copy(update={"scores": own}))
            if twin:
                further = [score._replace(split="test") for score in record.scores if score not in own]
                records.append(record.model_copy(update={"cell": twin, "scores": further}))
        tests = {twin.dataset: datasets[cell.dataset] for cell, twin in twins.items()}
        changes = {"cells": [*self.report.cells, *twins.values()], "datasets": datasets | tests}
        return Results(self.report.model_copy(update=changes), records)

    def trained_as(self, record: Record) -> str:
        """The name of a record's cell, also where `by_test_set` has given it another dataset."""
        corpora = {dataset.further_test: name for name, dataset in self.report.datasets.items()}
        dataset = corpora.get(record.cell.dataset, record.cell.dataset)
        return record.cell.model_copy(update={"dataset": dataset}).name

    def records(self, dataset: str, row: Row) -> list[Record]:
        """One for each finished seed."""
        return self._records.get((dataset, row), [])

    def values(self, dataset: str, row: Row, metric: str) -> dict[int, float]:
        """By seed."""
        return self._values.get((dataset, row, metric), {})

    def mean(self, dataset: str, row: Row, metric: str, default: float = math.nan) -> float:
        values = self.values(dataset, row, metric)
        return mean(values.values()) if values else default

    def rows_of(self, model: str, variant: str = "default", **shape: int) -> list[Row]:
        found = [row for row in self.models if (row.model, row.variant) == (model, variant)]
        return [row for row in found if shape.items() <= row._asdict().items()]

    def validation(self, dataset: str, row: Row, metric: str) -> float | None:
        """The mean over seeds. A score that is counted in an outside corpus has a held-out twin for this."""
        records = self.records(dataset, row)
        scores = (r.score(f"{metric}_held_out", "valid") or r.comparable(metric, "valid") for r in records)
        values = [score.value for score in scores if score]
        return mean(values) if values else None

    def best(self, dataset: str, rows: list[Row], metric: str) -> Row | None:
        """The best on validation data. A short run counts only if there is no other."""

        def rank(row: Row) -> tuple[bool, bool, bool, float]:
            value = self.validation(dataset, row, metric)
            merit = -(value or 0) if metric in LOWER_IS_BETTER else value or 0
            return bool(self.records(dataset, row)), value is not None, not self.is_short(dataset, row), merit

        return max(rows, key=rank, default=None)

    def main_metric(self, dataset: str) -> str:
        return self.report.datasets[dataset].metric

    def matched(self, dataset: str, first: Row, second: Row) -> list[tuple[Record, Record]]:
        """The records of two rows, seed by seed. One that has no seed matches every seed."""
        both = product(self.records(dataset, first), self.records(dataset, second))
        return [(a, b) for a, b in both if a.cell.seed == b.cell.seed or _seedless(a) or _seedless(b)]

    def showcase(self, dataset: str, model: str) -> tuple[Row, Record | None]:
        """The first seed of a model's best row, for examples."""
        row = self.best(dataset, self.rows_of(model), self.main_metric(dataset)) or Row(model)
        return row, next(iter(self.records(dataset, row)), None)

    def showcases(self, wanted: Callable[[Report, Cell], bool]) -> list[tuple[str, Row, Record | None]]:
        """The same for each dataset, and each of its models that has a `wanted` cell."""
        cells = (
            cell for cell in self.report.cells if cell.variant == "default" and wanted(self.report, cell)
        )
        listed = dict.fromkeys((cell.dataset, cell.model) for cell in cells)
        ordered = sorted(listed, key=lambda place: self.datasets.index(place[0]))
        return [(dataset, *self.showcase(dataset, model)) for dataset, model in ordered]

    def label(self, dataset: str, row: Row) -> str:
        if self.is_short(dataset, row):
            return f"{row}, short run"
        return f"{row}, longer run" if self.is_long(dataset, row) else str(row)

    def is_long(self, dataset: str, row: Row) -> bool:
        return any(size > self._usual_budget(dataset) > 0 for size in self._budgets(dataset, row))

    def is_short(self, dataset: str, row: Row) -> bool:
        return any(0 < size < self._usual_budget(dataset) for size in self._budgets(dataset, row))

    def _budgets(self, dataset: str, row: Row) -> list[int]:
        return [] if entry_of(row.model).is_pretrained else list(map(budget, self.records(dataset, row)))

    def _usual_budget(self, dataset: str) -> int:
        """The largest on this dataset. That of our own model counts only where no other is trained."""
        sizes = {row: self._budgets(dataset, row) for row in self.from_scratch}
        others = [size for row in sizes if not entry_of(row.model).is_ours for size in sizes[row]]
        return max(others, default=0) or max(chain.from_iterable(sizes.values()), default=0)

    def means(self) -> dict[str, dict[str, dict[str, float]]]:
        """By dataset, row and metric: the mean over seeds on the split that the tables show."""
        found: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
        means = self._shown.groupby(["dataset", "row", "metric"], sort=False).value.mean()
        for (dataset, row, metric), value in means.items():
            found[dataset].setdefault(str(Row(*row)), {})[metric] = float(f"{value:.6g}")
        return found


def _seedless(record: Record) -> bool:
    return not (record.training or record.cell.seed)


def topics_for_users(results: Results) -> list[tuple[str, Row, Record]]:
    """For each corpus of the user's, the model whose topics open the report: ours, if it is there."""
    found = []
    for dataset in (name for name in results.datasets if results.report.datasets[name].is_users):
        models = sorted({row.model for row in results.models}, key=_offered_first)
        shown = (results.showcase(dataset, model) for model in models)
        found += [(dataset, row, record) for row, record in shown if record and record.portraits][:1]
    return found


def _offered_first(model: str) -> tuple[bool, bool, str]:
    return not entry_of(model).is_pretrained, not entry_of(model).is_ours, model


def topic_name(record: Record, topic: int) -> str:
    return f"{topic}: {', '.join(record.topics[topic][:3])}" if record.topics else str(topic)


def budget(record: Record) -> int:
    """The sentences that a run could train on. Stopping early is its own choice; a time limit is not."""
    if not (training := record.training):
        return 0
    steps = training["steps"] if training["ended"] == "time limit" else training["budget"]["steps"]
    return steps * training["budget"]["batch"]
