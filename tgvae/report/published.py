"""Published values, to stand beside ours wherever the corpus is the same."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from tgvae.report.results import Results, Row

# How each table's published protocol differs from ours, even on the same tokens.
PROTOCOLS = {
    "_bleu": "Published BLEU is from sets of unknown size, and BLEU grows with the size.",
    "no_bp": "The published attention models have a weaker image network (VGG), and see its patches.",
    "ppl": "Published topic models see later sentences, and TGVAE the scored one too. Ours see neither.",
    "npmi": "Published NPMI most likely counts in Wikipedia; ours counts in a smaller corpus.",
    "rouge": "Published outputs may hold unknown-word markers, which match the references'; ours never do.",
}
OTHER_SUMMARISERS = ("ABS", "ABS+", "RAS-LSTM", "RAS-Elman", "lvt2k-1sent", "lvt5k-1sent", "ASC+FSC")
OTHER_CAPTIONERS = ("Soft-Attention", "Hard-Attention")


class Value(NamedTuple):
    text: str  # with the digits that it was published with
    source: str


@cache
def _values() -> dict[tuple[str, Row, str], Value]:
    frame = pd.read_csv(
        Path(__file__).with_name("published.csv"), dtype={"value": str}, keep_default_na=False
    )
    return {
        (line.dataset, Row(line.model, "default", line.topics, line.flows), line.metric): Value(
            line.value, line.source + (f" ({line.note})" if line.note else "")
        )
        for line in frame.itertuples()
    }


def _value(results: Results, dataset: str, row: Row, metric: str) -> Value | None:
    if results.report.datasets[dataset].is_users:  # a user's corpus may have any name
        return None
    return _values().get((dataset, row._replace(sweep=""), metric))


def published_value(results: Results, dataset: str, row: Row, metric: str) -> float | None:
    value = _value(results, dataset, row, metric)
    return float(value.text) if value else None


class Citations:
    """Looks values up for one table, and numbers their sources."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.sources: dict[str, int] = {}
        self.caveats: dict[str, None] = {}

    def entries(self, row: Row, places: list[tuple[str, str]]) -> list[str] | None:
        """A line of published values for (dataset, metric) `places`, or None if there is none."""
        line = [self._entry(dataset, row, metric) for dataset, metric in places]
        return line if any(line) else None

    def notes(self) -> list[str]:
        return [*self.caveats, *(f"[{number}] {source}." for source, number in self.sources.items())]

    def _entry(self, dataset: str, row: Row, metric: str) -> str:
        value = _value(self.results, dataset, row, metric)
        if not value:
            return ""
        self.caveats |= dict.fromkeys(text for kind, text in PROTOCOLS.items() if kind in metric)
        if not self.results.report.datasets[dataset].has_published_tokens:
            self.caveats[
                f"On {dataset}, published values are from other tokens and splits: a guide, not a rival."
            ] = None
        text = f"{int(value.text):,}" if value.text.isdigit() else value.text
        return f"{text} [{self.sources.setdefault(value.source, len(self.sources) + 1)}]"
