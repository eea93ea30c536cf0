"""A study's records, arranged as the tables need them: by dataset and row, with all seeds together."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import pandas as pd

from tgvae.config.report import Report
from tgvae.config.scoring import LEAD, REAL_TEXT, Cell
from tgvae.metrics.record import Record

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
        details = [f"K={self.flows}"] if self.flows or self.model == "tgvae" else []
        details += [f"T={self.topics}"] if self.topics else []
        details += [self.variant] if self.variant != "default" else []
        details += [self.sweep] if self.sweep else []
        details += ["ours"] if self.model == "tgvae-plus" else []
        return self.model.replace(REAL_TEXT, "real text") + (f" ({', '.join(details)})" if details else "")


class Origin(NamedTuple):
    """The records that a number comes from."""

    dataset: str
    row: Row
    metric: str = ""


class Results:
    def __init__(self, report: Report, records: list[Record]) -> None:
        self.report, self.split = report, report.split
        self.datasets = list(dict.fromkeys(cell.dataset for cell in report.cells))
        found = {record.cell: record for record in records}
        self.all = [found[cell] for cell in report.cells if cell in found]
        # Known by its scores too, so that a fault cannot pass for a model if the config drops its variant.
        as_printed = {*report.as_printed, *(r.cell.variant for r in self.all if r.score("ppl_as_printed"))}
        rows = [row for row in dict.fromkeys(map(Row.of, report.cells)) if row.model not in (REAL_TEXT, LEAD)]
        self.models = [row for row in rows if row.variant not in as_printed]
        self.faulty = [row for row in rows if row.variant in as_printed]
        self._seeds: dict[tuple[str, Row], list[Record]] = defaultdict(list)
        for record in self.all:
            self._seeds[record.cell.dataset, Row.of(record.cell)].append(record)

    @classmethod
    def load(cls, report: Report, paths: list[Path]) -> "Results":
        return cls(report, [Record.load(path) for path in paths])

    def only(self, wanted: Callable[[str], bool]) -> "Results":
        """The part of the study on some of its datasets."""
        cells = [cell for cell in self.report.cells if wanted(cell.dataset)]
        return Results(self.report.model_copy(update={"cells": cells}), self.all)

    def text(self) -> "Results":
        return self.only(lambda dataset: dataset not in (*self.report.paired, *self.report.captioned))

    def summaries(self) -> "Results":
        return self.only(lambda dataset: dataset in self.report.paired)

    def captions(self) -> "Results":
        return self.only(lambda dataset: dataset in self.report.captioned)

    def by_test_set(self) -> "Results":
        """With each further test set as a dataset of its own, scored by the models of its corpus."""
        also = self.report.also_tested
        twins = {
            c: c.model_copy(update={"dataset": also[c.dataset]})
            for c in self.report.cells
            if c.dataset in also
        }
        records = []
        for record in self.all:
            twin = twins.get(record.cell)
            own = [score for score in record.scores if not twin or score.split != twin.dataset]
            records.append(record.model_copy(update={"scores": own}))
            if twin:
                further = [score._replace(split="test") for score in record.scores if score not in own]
                records.append(record.model_copy(update={"cell": twin, "scores": further}))
        cells, paired = [*self.report.cells, *twins.values()], [*self.report.paired, *also.values()]
        return Results(self.report.model_copy(update={"cells": cells, "paired": paired}), records)

    def trained_as(self, record: Record) -> str:
        """The name of a record's cell, also where `by_test_set` has given it another dataset."""
        corpora = {test: dataset for dataset, test in self.report.also_tested.items()}
        return record.cell.model_copy(
            update={"dataset": corpora.get(record.cell.dataset, record.cell.dataset)}
        ).name

    def records(self, dataset: str, row: Row) -> list[Record]:
        """One for each finished seed."""
        return self._seeds[dataset, row]

    def values(self, dataset: str, row: Row, metric: str) -> dict[int, float]:
        """By seed."""
        scores = {record.cell.seed: record.score(metric, self.split) for record in self.records(dataset, row)}
        return {seed: score.value for seed, score in scores.items() if score}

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
        if dataset in self.report.paired:
            return "rouge1"
        return "cider" if dataset in self.report.captioned else "ppl"

    def matched(self, dataset: str, first: Row, second: Row) -> list[tuple[Record, Record]]:
        """The records of two rows, seed by seed. One that has no seed matches every seed."""
        both = product(self.records(dataset, first), self.records(dataset, second))
        return [(a, b) for a, b in both if a.cell.seed == b.cell.seed or _seedless(a) or _seedless(b)]

    def showcase(self, dataset: str, model: str) -> tuple[Row, Record | None]:
        """The first seed of a model's best row, for examples."""
        row = self.best(dataset, self.rows_of(model), self.main_metric(dataset)) or Row(model)
        return row, next(iter(self.records(dataset, row)), None)

    def showcases(self, *models: str) -> list[tuple[str, Row, Record | None]]:
        """The same for each dataset, and each of `models` that the study has on it."""
        listed = {(cell.dataset, cell.model) for cell in self.report.cells if cell.variant == "default"}
        return [
            (d, *self.showcase(d, model))
            for d, model in product(self.datasets, models)
            if (d, model) in listed
        ]

    def label(self, dataset: str, row: Row) -> str:
        return str(row) + ", short run" * self.is_short(dataset, row)

    def is_short(self, dataset: str, row: Row) -> bool:
        """Whether a run of this row had a smaller budget than the largest on its dataset."""
        largest = max((budget(r) for other in self.models for r in self.records(dataset, other)), default=0)
        return any(0 < budget(record) < largest for record in self.records(dataset, row))

    def means(self) -> dict[str, dict[str, dict[str, float]]]:
        """By dataset, row and metric: the mean over seeds on the split that the tables show."""
        found: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
        for record in self.all:
            dataset, row = record.cell.dataset, Row.of(record.cell)
            values = {score.metric: self.values(dataset, row, score.metric) for score in record.scores}
            found[dataset][str(row)] = {m: float(f"{mean(v.values()):.6g}") for m, v in values.items() if v}
        return found

    def frame(self) -> pd.DataFrame:
        lines = [
            record.cell.model_dump() | {"variant": record.cell.full_variant} | score._asdict()
            for record in self.all
            for score in record.scores
        ]
        return pd.DataFrame(lines, columns=COLUMNS)


def _seedless(record: Record) -> bool:
    return not (record.training or record.cell.seed)


def topic_name(record: Record, topic: int) -> str:
    return f"{topic}: {', '.join(record.topics[topic][:3])}"


def budget(record: Record) -> int:
    """The sentences that a run could train on. Stopping early is its own choice; a time limit is not."""
    if not (training := record.training):
        return 0
    steps = training["steps"] if training["ended"] == "time limit" else training["budget"]["steps"]
    return steps * training["budget"]["batch"]
