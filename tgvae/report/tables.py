"""metrics.csv and every table of a study."""

from pathlib import Path

from tgvae.config.report import Report
from tgvae.lineage.step import step
from tgvae.report import score_tables, text_tables
from tgvae.report.results import Results
from tgvae.report.verdicts import verdicts

TABLES = {
    "table1": score_tables.corpora,
    "table2": score_tables.bleu,
    "table3": score_tables.perplexity,
    "table4": score_tables.coherence,
    "table5": text_tables.sentences,
    "table8": text_tables.topics,
    "steering": score_tables.steering,
    "faults": score_tables.faults,
    "verdicts": verdicts,
}


@step("metrics", "tables")
def tables(settings: Report, records: list[Path], metrics: Path, tables: list[Path]) -> None:
    results = Results(settings, records)
    results.frame().to_csv(metrics, index=False, float_format="%.6g", lineterminator="\n")
    built = {name: build(results) for name, build in TABLES.items()}
    for path in tables:
        built[path.stem].write(path)
