"""The paper's claims, each judged from the records. Only the corrected `tgvae` can support one."""

from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

import numpy as np

from tgvae.metrics.record import Record
from tgvae.report.formats import NOT_RUN, Table
from tgvae.report.intervals import paired_interval
from tgvae.report.results import Results, Row, budget

MIN_SEEDS = 3
TOPIC_BASELINES = ("lda-lstm", "topic-rnn", "tdlm")


class Claim(NamedTuple):
    """That `ours` scores better on `metric` than `rival` does on `rival_metric`."""

    text: str
    metric: str
    ours: Row | None
    rival: Row | None
    rival_metric: str = ""


def verdicts(results: Results) -> Table:
    columns = [("", name) for name in ("Data", "Claim", "Verdict", "Evidence", "Scale")]
    rows = [
        [d, claim.text, *judge(results, d, claim)]
        for d in results.datasets
        for claim in claims(results.models)
    ]
    notes = [
        f"Supported or contradicted needs equal budgets, {MIN_SEEDS} seeds, and a paired 95% interval that "
        "excludes zero. The interval is a bootstrap over seeds and documents (or topics), widened to "
        "Student's t over seeds. A verdict holds at its scale, and says nothing of the paper's own runs.",
        "The PPL of tgvae and vae is an upper bound, and the other models' is exact.",
    ]
    return Table("The paper's claims.", columns, rows, notes)


def claims(rows: list[Row]) -> Iterator[Claim]:
    def having(model: str, **shape: int) -> list[Row]:
        """From the smallest to the largest."""
        found = [row for row in rows if (row.model, row.variant) == (model, "default")]
        return sorted(row for row in found if shape.items() <= row._asdict().items())

    def largest(model: str, **shape: int) -> Row | None:
        return max(having(model, **shape), default=None)

    def widest_pair(groups: list[list[Row]]) -> tuple[Row | None, Row | None]:
        group = max(groups, key=len, default=[])
        return (group[-1], group[0]) if len(group) > 1 else (None, None)

    tgvae, grid = largest("tgvae"), having("tgvae")
    yield Claim("TGVAE beats the language model", "ppl", tgvae, largest("lm"))
    for vae in dict.fromkeys(having("vae")[:1] + having("vae")[-1:] or [Row("vae")]):
        yield Claim("TGVAE beats the VAE" + " with a flow" * bool(vae.flows), "ppl", tgvae, vae)
    for model in TOPIC_BASELINES:
        yield Claim(f"TGVAE beats {model}", "ppl", tgvae, largest(model))
    yield Claim("More topics help", "ppl", *widest_pair([having("tgvae", flows=row.flows) for row in grid]))
    yield Claim("Flows help", "ppl", *widest_pair([having("tgvae", topics=row.topics) for row in grid]))
    for model in TOPIC_BASELINES:
        rival = largest(model, topics=tgvae.topics) if tgvae else None
        yield Claim(f"Its topics are more coherent than {model}'s", "npmi", tgvae, rival)
    yield Claim("Topics steer what is generated", "steering", tgvae, tgvae, "steering_shuffled")


def judge(results: Results, dataset: str, claim: Claim) -> tuple[str, str, str]:
    """The verdict, its evidence and its scale."""
    pairs = results.pairs(dataset, claim.ours, claim.rival) if claim.ours and claim.rival else []
    scored = [
        (a.score(claim.metric, results.split), b.score(claim.rival_metric or claim.metric, results.split))
        for a, b in pairs
    ]
    ours, rivals = [a for a, b in scored if a and b], [b for a, b in scored if a and b]
    if not ours:
        return NOT_RUN, "", ""
    digits, rival = (
        1 if claim.metric == "ppl" else 3,
        "shuffled topics" if claim.rival_metric else claim.rival,
    )
    evidence = (
        f"{claim.metric} {mean(s.value for s in ours):.{digits}f} for {claim.ours}, "
        f"{mean(s.value for s in rivals):.{digits}f} for {rival}"
    )
    scale = _scale([a for a, _ in pairs])
    if len({budget(record) for pair in pairs for record in pair}) > 1:
        return "inconclusive", f"{evidence}; unequal budgets", scale
    if (
        len({r.corpus_digest for pair in pairs for r in pair}) > 1
        or len({len(s.parts) for s in ours + rivals}) > 1
    ):
        return "inconclusive", f"{evidence}; not scored on the same text", scale
    if len(ours) < MIN_SEEDS:
        return "inconclusive", f"{evidence}; too few seeds", scale

    differences = np.array([s.parts for s in ours]) - np.array([s.parts for s in rivals])
    middle, (low, high) = differences.mean(), paired_interval(differences)
    if claim.metric == "ppl":  # its parts are logarithms, and lower is better
        evidence += "; {:+.1%} ({:+.1%} to {:+.1%})".format(*np.expm1([middle, low, high]))
        low, high = -high, -low
    else:
        evidence += f"; {middle:+.3f} ({low:+.3f} to {high:+.3f})"
    return "supported" if low > 0 else "contradicted" if high < 0 else "inconclusive", evidence, scale


def _scale(records: list[Record]) -> str:
    hidden = records[0].made_by("train")["settings"]["architecture"]["network"]["hidden"]
    tokens = mean(record.training["tokens"] for record in records)
    return f"hidden {hidden}, {tokens / 1e6:.1f}M tokens, {len(records)} seed" + "s" * (len(records) > 1)
