"""A table of scores by row and dataset: its entries, its marks, and the published values beside them."""

from collections.abc import Sequence
from statistics import mean, stdev
from typing import NamedTuple

import numpy as np

from tgvae.config.scoring import EXTERNAL, REAL_TEXT
from tgvae.report.formats import Best, Table
from tgvae.report.intervals import seed_interval
from tgvae.report.published import Citations
from tgvae.report.results import NOT_RUN, Origin, Results, Row

NOT_APPLICABLE = "–"
SHORT = "†"
LONG = "§"
PUBLISHED = "– published"
LOWER = -1
HIGHER = 1


class Column(NamedTuple):
    metric: str
    title: str
    digits: int
    better: int = 0  # LOWER, HIGHER, or 0 where no value is best


def score_table(
    results: Results,
    caption: str,
    rows: list[Row],
    columns: list[Column],
    *notes: str,
    published_only: Sequence[Row] = (),
) -> Table:
    """One line for each row, with the columns repeated for each dataset."""
    places = [(dataset, column) for dataset in results.datasets for column in columns]
    best = [_best(results, dataset, rows, column) for dataset, column in places]
    table = Table(
        caption, [("", "Model"), *((dataset, column.title) for dataset, column in places)], [], [*notes]
    )
    citations = Citations(results)
    metrics = [(dataset, column.metric) for dataset, column in places]
    table.rows += [
        [f"{row} {PUBLISHED}", *line] for row in published_only if (line := citations.entries(row, metrics))
    ]
    for row in rows:
        entries = [entry_of(results, dataset, row, column) for dataset, column in places]
        table.add(
            [str(row), *(Best(e) if row == b else e for e, b in zip(entries, best, strict=True))],
            {n: (Origin(d, row, m),) for n, (d, m) in enumerate(metrics, 1) if results.values(d, row, m)},
        )
        if published := citations.entries(row, metrics):
            table.rows.append([PUBLISHED, *published])
    text = "".join(entry for line in table.rows for entry in line)
    if any(row.variant == EXTERNAL for row in rows):
        table.notes.append(
            "external: made outside tgvae, which checked its ids and token counts, and nothing else."
        )
    if "±" in text:
        table.notes.append("Mean ± standard deviation over seeds.")
    if any(best):
        table.notes.append("Bold: ahead of every other model by more than a 95% interval over seeds.")
    if SHORT in text:
        table.notes.append(f"{SHORT} A short run, on a smaller budget than the other models have.")
    if LONG in text:
        table.notes.append(f"{LONG} A longer run, on a larger budget than the paper's models have.")
    table.notes += citations.notes()
    table.signatures = _signatures(results, rows, columns[0].metric)
    return table


def entry_of(results: Results, dataset: str, row: Row, column: Column) -> str:
    values = list(results.values(dataset, row, column.metric).values())
    if not values:
        return NOT_APPLICABLE if results.records(dataset, row) else NOT_RUN
    if max(values) >= 1e5:  # statistics would overflow, and mean nothing
        text = " to ".join(dict.fromkeys(f"{value:.0e}" for value in (min(values), max(values))))
    else:
        text = f"{mean(values):.{column.digits}f}"
        if len(values) > 1:
            text += f" ± {stdev(values):.{column.digits}f}"
    scores = (record.score(column.metric, results.split) for record in results.records(dataset, row))
    if intervals := [score.interval for score in scores if score and score.interval]:
        text += " ({:.1f}–{:.1f})".format(*np.mean(intervals, 0))
    if results.is_short(dataset, row):
        return text + SHORT
    return text + LONG if results.is_long(dataset, row) else text


def _best(results: Results, dataset: str, rows: list[Row], column: Column) -> Row | None:
    """Among the rows with the usual budget, the one that leads all others by more than the noise."""
    rivals = [row for row in rows if row.model != REAL_TEXT and not results.is_short(dataset, row)]
    rivals = [row for row in rivals if not results.is_long(dataset, row)]
    means = {row: mean(v.values()) for row in rivals if (v := results.values(dataset, row, column.metric))}
    if not column.better or len(means) < 2:
        return None
    leader = max(means, key=lambda row: column.better * means[row])
    for row in means.keys() - {leader}:
        ahead, behind = (results.values(dataset, each, column.metric) for each in (leader, row))
        lead = [ahead[a.cell.seed] - behind[b.cell.seed] for a, b in results.matched(dataset, leader, row)]
        if len(lead) < 2 or seed_interval(column.better * np.array(lead))[0] <= 0:
            return None
    return leader


def _signatures(results: Results, rows: list[Row], metric: str) -> list[str]:
    notes = []
    for dataset in results.datasets:
        records = [record for row in rows for record in results.records(dataset, row)]
        found = {
            score.signature: None for record in records if (score := record.score(metric, results.split))
        }
        if found:
            notes.append(f"Signature on {dataset}: {'; '.join(found).replace('|', ' ')}.")
    return notes
