"""metrics.csv and every table of a study."""

import json

from tgvae.report.catalogue import TABLES, those_for
from tgvae.report.formats import Table
from tgvae.report.matching import with_matched_steering
from tgvae.report.results import COLUMNS, Results


def build(results: Results) -> dict[str, Table]:
    results = with_matched_steering(results)
    built = {name: results.shown_as(exhibit) for name, exhibit in those_for(results.report, TABLES).items()}
    for table in built.values():
        named = {*(line[0] for line in table.rows), *(group for group, _ in table.columns)}
        datasets = results.report.datasets.items()
        table.notes += [
            f"{name} {dataset.note}." for name, dataset in datasets if dataset.note and name in named
        ]
    if any(record.withheld for record in results.all):
        for name in built.keys() & (name for name, exhibit in TABLES.items() if exhibit.has_words):
            built[name].notes.append("The words of a private or licensed corpus are withheld.")
    return built


def render(results: Results) -> dict[str, str]:
    """The text of each file, by its name."""
    tested = results.by_test_set()
    texts = {
        "metrics.csv": tested.scores[COLUMNS].to_csv(index=False, float_format="%.6g", lineterminator="\n"),
        "metrics.json": json.dumps(tested.means(), indent=1) + "\n",  # for `dvc metrics`
    }
    for name, table in build(results).items():
        texts |= {
            f"{name}.md": table.markdown(),
            f"{name}.csv": table.csv(),
            f"{name}.tex": table.latex(name),
        }
    return texts
