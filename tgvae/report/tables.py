"""metrics.csv and every table of a study."""

import json
from pathlib import Path

from tgvae.config.report import Report
from tgvae.lineage.step import step
from tgvae.report import score_tables, text_tables
from tgvae.report.choices import choices
from tgvae.report.formats import Table
from tgvae.report.matching import with_matched_steering
from tgvae.report.results import Results
from tgvae.report.verdicts import verdicts

CONSTRUCTED = "flickr8k-articles"


@step("metrics", "tables")
def tables(settings: Report, records: list[Path], metrics: list[Path], tables: list[Path]) -> None:
    texts = render(Results.load(settings, records))
    for path in (*metrics, *tables):
        path.write_text(texts[path.name], "utf-8", newline="")


def build(results: Results) -> dict[str, Table]:
    results = with_matched_steering(results)
    text, tested = results.text(), results.by_test_set()
    built = {
        "table1": score_tables.corpora(results),
        "table2": score_tables.bleu(text),
        "table3": score_tables.perplexity(text),
        "table4": score_tables.coherence(text),
        "table5": text_tables.sentences(text),
        "table6": text_tables.summaries(results.summaries()),
        "table7": score_tables.rouge(tested.summaries()),
        "table8": text_tables.topics(results),
        "steering": score_tables.steering(text),
        "checks": score_tables.checks(text),
        "captions": score_tables.captions(results.captions()),
        "pictures": score_tables.pictures(results),
        "faults": score_tables.faults(text),
        "choices": choices(results),
        "verdicts": verdicts(tested),
    }
    for table in built.values():
        if any(CONSTRUCTED in line[0] for line in table.rows) or CONSTRUCTED in str(table.columns):
            table.notes.append(f"{CONSTRUCTED} is a task constructed from captions, not real articles.")
    return built


def render(results: Results) -> dict[str, str]:
    """The text of each file, by its name."""
    tested = results.by_test_set()
    texts = {
        "metrics.csv": tested.frame().to_csv(index=False, float_format="%.6g", lineterminator="\n"),
        "metrics.json": json.dumps(tested.means(), indent=1) + "\n",  # for `dvc metrics`
    }
    for name, table in build(results).items():
        texts |= {f"{name}.md": table.markdown(), f"{name}.csv": table.csv(), f"{name}.tex": table.latex()}
    return texts
