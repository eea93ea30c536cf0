"""The table of what validation data chose: learning rates by trials, and the best row of each model."""

from itertools import product

from tgvae.report.formats import Best, Table
from tgvae.report.results import Origin, Results


def choices(results: Results) -> Table:
    names = ("Data", "Model", "Learning rate", "Trials: validation perplexity by rate", "Validation score")
    note = "Bold: the best of a model's rows, which examples show. Each claim chooses by its own measure."
    table = Table("What validation data chose.", [("", name) for name in names], [], [note])
    for dataset, row in product(results.datasets, results.models):
        metric = results.main_metric(dataset)
        records = results.records(dataset, row)
        rivals = [each for each in results.rows_of(row.model, row.variant) if results.records(dataset, each)]
        trials = records[0].training.get("trials", []) if records else []
        score = results.validation(dataset, row, metric)
        if score is None or not (trials or len(rivals) > 1):
            continue
        entry = f"{metric} {score:.2f}"
        if len(rivals) > 1 and row == results.best(dataset, rivals, metric):
            entry = Best(entry)
        outcomes = "; ".join(
            f"{trial['learning_rate']:g}: {_outcome(trial['valid_ppl'])}" for trial in trials
        )
        rate = (
            records[0].training.get("learning_rate")
            or records[0].made_by("train")["settings"]["learning_rate"]
        )
        table.add([dataset, str(row), f"{rate:g}", outcomes, entry], {4: (Origin(dataset, row),)})
    return table


def _outcome(perplexity: float | None) -> str:
    return "diverged" if perplexity is None else f"{perplexity:.1f}"
