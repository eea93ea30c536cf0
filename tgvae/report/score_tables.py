"""The tables of numbers: Tables 1 to 4, and steering."""

from statistics import mean, stdev

from tgvae.config.scoring import REAL_TEXT
from tgvae.corpus.prepared import SPLITS
from tgvae.report.formats import Table
from tgvae.report.results import Results, Row

NOT_RUN, NOT_APPLICABLE, SHORT = "not run", "–", "†"


def corpora(results: Results) -> Table:
    columns = {"lm_vocab": ("Vocabulary", "LM"), "tm_vocab": ("Vocabulary", "TM")}
    columns |= {f"{s}_{unit}": (s.capitalize(), unit) for s in SPLITS for unit in ("docs", "sents", "tokens")}
    table = Table("Table 1: The corpora.", [("", "Dataset"), *columns.values()], [])
    for dataset in results.datasets:
        counts = next((record.corpus for record in results.all if record.cell.dataset == dataset), None)
        table.rows.append([dataset, *(f"{counts[key]:,}" if counts else NOT_RUN for key in columns)])
        if counts:
            table.notes.append(
                f"{dataset}: dropped {counts['empty_docs']:,} empty documents and "
                f"{counts['repeated_docs']:,} held-out ones that were repeats."
                + (" The source is not the official archive." if counts["official_source"] is False else "")
            )
    return table


def bleu(results: Results) -> Table:
    columns = {f"test_bleu{n}": (f"test-BLEU-{n}", 3) for n in (2, 3, 4, 5)}
    columns |= {f"self_bleu{n}": (f"self-BLEU-{n}", 3) for n in (2, 3, 4)}
    caption = (
        "Table 2: test-BLEU (higher is better) and self-BLEU (lower is better) of samples from the prior."
    )
    table = _scores(results, caption, results.rows, columns)
    table.notes.append("Real text is validation sentences. Both scores grow with the size of the sets.")
    return table


def perplexity(results: Results) -> Table:
    columns = {"ppl": ("PPL", 1), "ppl_elbo": ("ELBO PPL", 1), "kl": ("KL", 2)}
    table = _scores(results, "Table 3: Test perplexity, and KL in nats a sentence.", results.models, columns)
    table.notes.append(
        "With a latent code, PPL is an importance-weighted upper bound; otherwise it is exact."
    )
    return table


def coherence(results: Results) -> Table:
    columns = {"npmi": ("NPMI", 3), "topic_diversity": ("diversity", 2)}
    rows = [row for row in results.models if row.topics]
    return _scores(results, "Table 4: Coherence of the topics on test text.", rows, columns)


def steering(results: Results) -> Table:
    columns = {"steering": ("steering", 3), "steering_shuffled": ("shuffled", 3)}
    columns |= {"steering_test_bleu4": ("test-BLEU-4", 3), "steering_self_bleu4": ("self-BLEU-4", 3)}
    caption = "The share of sentences that land in the topic asked for, and the BLEU of the same sentences."
    return _scores(results, caption, [row for row in results.models if row.topics], columns)


def _scores(results: Results, caption: str, rows: list[Row], columns: dict[str, tuple[str, int]]) -> Table:
    """One line for each row. `columns` gives each metric's title and digits, repeated for each dataset."""
    places = [(dataset, metric) for dataset in results.datasets for metric in columns]
    table = Table(
        caption, [("", "Model"), *((dataset, columns[metric][0]) for dataset, metric in places)], []
    )
    for row in rows:
        table.rows.append([str(row), *(_entry(results, d, row, m, columns[m][1]) for d, m in places)])
    entries = "".join(entry for line in table.rows for entry in line)
    if "±" in entries:
        table.notes.append("Mean ± standard deviation over seeds.")
    if SHORT in entries:
        table.notes.append(
            f"{SHORT} A short run, on a smaller budget than the others. It cannot be compared."
        )
    table.notes += _signatures(results, rows, next(iter(columns)))
    return table


def _entry(results: Results, dataset: str, row: Row, metric: str, digits: int) -> str:
    values = results.values(dataset, row, metric)
    if not values:
        return NOT_APPLICABLE if results.records(dataset, row) else NOT_RUN
    spread = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{mean(values):.{digits}f}{spread}" + SHORT * results.is_short(dataset, row)


def _signatures(results: Results, rows: list[Row], metric: str) -> list[str]:
    notes = []
    for dataset in results.datasets:
        found = {
            score.signature + " (real text)" * (row.model == REAL_TEXT): None
            for row in rows
            for record in results.records(dataset, row)
            if (score := record.score(metric))
        }
        notes += [f"Signature on {dataset}: {'; '.join(found).replace('|', ' ')}."] if found else []
    return notes
