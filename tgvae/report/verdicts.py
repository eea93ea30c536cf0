"""Judging each of the paper's claims from the records."""

from itertools import product
from statistics import mean

import numpy as np

from tgvae.metrics.record import Record
from tgvae.report.claims import Claim, caption_claims, summary_claims, text_claims
from tgvae.report.formats import Table
from tgvae.report.intervals import paired_interval
from tgvae.report.results import NOT_RUN, Origin, Results, budget

MIN_SEEDS = 3
DIGITS = {"ppl": 1, "rouge1": 2}


def verdicts(results: Results) -> Table:
    notes = [
        f"Supported or contradicted needs equal budgets, {MIN_SEEDS} seeds, and a paired 95% interval that "
        "excludes zero. The interval is a bootstrap over seeds and documents (or topics), widened to "
        "Student's t over seeds. A verdict holds at its scale, and says nothing of the paper's own runs.",
        "The perplexity of tgvae and vae is an upper bound, and the other models' is exact.",
    ]
    columns = [("", name) for name in ("Data", "Claim", "Verdict", "Evidence", "Scale")]
    table = Table("The paper's claims.", columns, [], notes)
    parts = {
        text_claims: results.text(),
        summary_claims: results.summaries(),
        caption_claims: results.captions(),
    }
    for claims, part in parts.items():
        for dataset, claim in product(part.datasets, claims(part.models)):
            sides = ((claim.ours, claim.metric), (claim.rival, claim.rival_metric or claim.metric))
            origins = tuple(Origin(dataset, row, metric) for row, metric in sides if row)
            table.add([dataset, claim.text, *judge(part, dataset, claim)], {3: origins})
    return table


def judge(results: Results, dataset: str, claim: Claim) -> tuple[str, str, str]:
    """The verdict, its evidence and its scale."""
    matched = results.matched(dataset, claim.ours, claim.rival) if claim.ours and claim.rival else []
    ours = [score for a, _ in matched if (score := a.score(claim.metric, results.split))]
    rivals = [
        score for _, b in matched if (score := b.score(claim.rival_metric or claim.metric, results.split))
    ]
    if not ours or len(ours) != len(rivals):
        return NOT_RUN, "", ""
    digits, rival = (
        DIGITS.get(claim.metric, 3),
        claim.rival_metric.removeprefix(f"{claim.metric}_") or claim.rival,
    )
    evidence = (
        f"{claim.metric} {mean(s.value for s in ours):.{digits}f} for {claim.ours}, "
        f"{mean(s.value for s in rivals):.{digits}f} for {rival}"
    )
    records = [record for pair in matched for record in pair]
    scale = _scale([a if a.training else b for a, b in matched])
    if len({budget(record) for record in records if record.training}) > 1:
        return "inconclusive", f"{evidence}; unequal budgets", scale
    if (
        len({record.corpus_digest for record in records}) > 1
        or len({len(s.parts) for s in ours + rivals}) > 1
    ):
        return "inconclusive", f"{evidence}; not scored on the same text", scale

    differences = np.array([s.parts for s in ours]) - np.array([s.parts for s in rivals])
    middle, (low, high) = differences.mean(), paired_interval(differences)
    if claim.metric == "ppl":  # its parts are logarithms, and lower is better
        evidence += "; {:+.1%} ({:+.1%} to {:+.1%})".format(*np.expm1([middle, low, high]))
        low, high = -high, -low
    else:
        evidence += f"; {middle:+.{digits}f} ({low:+.{digits}f} to {high:+.{digits}f})"
    if len(ours) < MIN_SEEDS:
        return "inconclusive", f"{evidence}; too few seeds", scale
    return "supported" if low > 0 else "contradicted" if high < 0 else "inconclusive", evidence, scale


def _scale(records: list[Record]) -> str:
    hidden = records[0].made_by("train")["settings"]["architecture"]["network"]["hidden"]
    tokens = mean(record.training["tokens"] for record in records)
    return f"hidden {hidden}, {tokens / 1e6:.1f}M tokens, {len(records)} seed" + "s" * (len(records) > 1)
