"""Judging each of the paper's claims from the records."""

from collections.abc import Sequence
from statistics import mean

import numpy as np

from tgvae.metrics.record import Record
from tgvae.metrics.score import Score
from tgvae.report.claims import CLAIMS, OURS, Claim, Claims
from tgvae.report.formats import Table
from tgvae.report.intervals import ERROR_RATE, Spread, borrowed_interval, paired_interval, pooled_spread
from tgvae.report.results import LOWER_IS_BETTER, NOT_RUN, PERPLEXITIES, Origin, Results, budget

MIN_SEEDS = 3
DIGITS = {"ppl": 1, "ppl_elbo": 1, "kl": 2, "rouge1": 2}
SUPPORTED = "supported"
CONTRADICTED = "contradicted"
INCONCLUSIVE = "inconclusive"
NOT_REPRODUCED = "not reproduced at this scale"
VERDICTS = (SUPPORTED, NOT_REPRODUCED, CONTRADICTED, INCONCLUSIVE, NOT_RUN)
# The paper's scale: its hidden sizes, the tokens of its smallest corpus, and training beyond one epoch.
PAPER_HIDDEN = 600
PAPER_SUMMARY_HIDDEN = 400
PAPER_TOKENS = 14e6
PAPER_EPOCHS = 2


def verdicts(results: Results) -> Table:
    notes = [
        "Each model is represented by its best row on validation data. A verdict needs equal budgets and a "
        "95% interval that excludes zero: a paired bootstrap over seeds and documents (or topics), widened "
        f"to Student's t over seeds. A row with fewer than {MIN_SEEDS} seeds borrows the spread of the "
        "study's replicated rows.",
        f"A claim that fails is {NOT_REPRODUCED} where our models, text or training are smaller than the "
        "paper's. No verdict says anything of the paper's own runs.",
        "The perplexity of tgvae and vae is an upper bound: the ELBO, as in the paper, or the tighter "
        "importance-weighted one. The other models' is exact.",
    ]
    columns = [("", name) for name in ("Data", "Claim", "Verdict", "Evidence", "Scale")]
    table = Table("The paper's claims.", columns, [], notes)
    tested = results.by_test_set()
    for task, claims_of in CLAIMS.items():
        part = tested.of_task(task)
        for dataset in part.datasets:
            for claim in claims_of(Claims(part, dataset)):
                sides = dict.fromkeys(
                    [(claim.ours, claim.metric), (claim.rival, claim.rival_metric or claim.metric)]
                )
                origins = tuple(Origin(dataset, row, metric) for row, metric in sides if row)
                table.add([dataset, claim.text, *judge(part, dataset, claim)], {3: origins})
    return table


def judge(results: Results, dataset: str, claim: Claim) -> tuple[str, str, str]:
    """The verdict, its evidence and its scale."""
    if not (claim.ours and claim.rival):
        return NOT_RUN, "", ""
    pairs = results.matched(dataset, claim.ours, claim.rival)
    is_paired = len(pairs) >= MIN_SEEDS
    if is_paired:
        our_records = [a for a, _ in pairs]
        rival_records = [b for _, b in pairs]
    else:
        our_records, rival_records = (results.records(dataset, row) for row in (claim.ours, claim.rival))
    ours = _scores(our_records, claim.metric, results.split)
    rivals = _scores(rival_records, claim.rival_metric or claim.metric, results.split)
    if not (ours and rivals):
        return NOT_RUN, "", ""
    if claim.bar is not None:
        rivals = [score._replace(value=claim.bar, parts=(claim.bar,) * len(score.parts)) for score in rivals]

    records = our_records + rival_records
    trained = [record for record in records if record.training]
    evidence = _values(claim, ours, rivals)
    scale = _scale(trained[0], len(ours), len(rivals))
    if len(set(map(budget, trained))) > 1:
        budgets = " and ".join(f"{size:,}" for size in dict.fromkeys(map(budget, trained)))
        return INCONCLUSIVE, f"{evidence}; unequal budgets, of {budgets} sentences", scale
    parts = _parts(ours + rivals)
    if len({record.corpus_digest for record in records}) > 1 or len(set(map(len, parts))) > 1:
        return INCONCLUSIVE, f"{evidence}; not scored on the same text", scale

    ahead = np.array(parts[: len(ours)])  # [seeds, items]
    behind = np.array(parts[len(ours) :])
    error_rate = ERROR_RATE / claim.looks
    spread = None if is_paired else _spread(results, dataset, claim.metric, budget(trained[0]))
    if is_paired:
        low, high = paired_interval(ahead - behind, error_rate)
    else:
        low, high = borrowed_interval(ahead, behind, spread, error_rate)
    evidence += "; " + _difference(claim.metric, ahead.mean() - behind.mean(), low, high)
    if claim.looks > 1:
        evidence += f"; widened for the best of {claim.looks} rows"
    if spread:
        evidence += f"; the spread over seeds is borrowed from {spread.rows} replicated rows"
    elif not is_paired:
        return INCONCLUSIVE, f"{evidence}; too few seeds", scale

    if claim.metric in LOWER_IS_BETTER:
        low, high = -high, -low
    if low > 0:
        return SUPPORTED, evidence, scale
    if high >= 0:
        return INCONCLUSIVE, evidence, scale
    is_decisive = OURS in claim.text or len(trained) < len(records) or _has_papers_scale(trained[0])
    return CONTRADICTED if is_decisive else NOT_REPRODUCED, evidence, scale


def _scores(records: list[Record], metric: str, split: str) -> list[Score]:
    """One for each record, or none if any lacks it."""
    found = [score for record in records if (score := record.comparable(metric, split))]
    return found if len(found) == len(records) else []


def _level(score: Score) -> float:
    """The value on the scale of its parts."""
    return float(np.log(score.value)) if score.metric in PERPLEXITIES else score.value


def _parts(scores: list[Score]) -> list[Sequence[float]]:
    """A stored score may have none. Then only the seeds vary."""
    if all(score.parts for score in scores):
        return [score.parts for score in scores]
    return [[_level(score)] for score in scores]


def _spread(results: Results, dataset: str, metric: str, size: int) -> Spread | None:
    """How far the score varies over seeds in the rows of the same budget."""
    rows = (results.records(dataset, row) for row in results.models)
    alike = ([record for record in records if budget(record) == size] for records in rows)
    spread = pooled_spread([list(map(_level, _scores(records, metric, results.split))) for records in alike])
    return spread if spread.freedom >= MIN_SEEDS - 1 else None


def _values(claim: Claim, ours: list[Score], rivals: list[Score]) -> str:
    digits = DIGITS.get(claim.metric, 3)
    rival = claim.rival_metric.removeprefix(f"{claim.metric}_").replace("_", ", ") or claim.rival
    if claim.bar is not None:
        rival = "the bar"
    first, second = (f"{mean(score.value for score in scores):.{digits}f}" for scores in (ours, rivals))
    return f"{claim.metric} {first} for {claim.ours}, {second} for {rival}"


def _difference(metric: str, *middle_and_ends: float) -> str:
    if metric in PERPLEXITIES:  # their parts are logarithms
        middle, low, high = (f"{value:+.1%}" for value in np.expm1(middle_and_ends))
    else:
        middle, low, high = (f"{value:+.{DIGITS.get(metric, 3)}f}" for value in middle_and_ends)
    return f"{middle} ({low} to {high})"


def hidden_units(record: Record) -> int:
    return record.made_by("train")["settings"]["architecture"]["network"]["hidden"]


def epochs(record: Record) -> float:
    if record.corpus.get("pairs"):  # a step's tokens are those of summaries, so epochs are counted in pairs
        return budget(record) / record.corpus["train_docs"]
    return record.training["tokens"] / (record.corpus["train_tokens"] + record.corpus.get("train_sents", 0))


def _has_papers_scale(record: Record) -> bool:
    hidden = PAPER_SUMMARY_HIDDEN if record.corpus.get("pairs") else PAPER_HIDDEN
    has_text = record.corpus["train_tokens"] >= PAPER_TOKENS
    return hidden_units(record) >= hidden and has_text and epochs(record) >= PAPER_EPOCHS


def _scale(record: Record, *seeds: int) -> str:
    counts = " and ".join(map(str, dict.fromkeys(seeds)))
    noun = "seed" if counts == "1" else "seeds"
    return f"hidden {hidden_units(record)}, {record.training['tokens'] / 1e6:.1f}M tokens, {counts} {noun}"
