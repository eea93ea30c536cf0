"""The paper's claims, as comparisons between rows. Only the corrected `tgvae` can support one."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from tgvae.config.scoring import EXTERNAL, LEAD
from tgvae.report.results import Row

OURS = "(ours, not the paper's claim)"
TOPIC_BASELINES = ("lda-lstm", "topic-rnn", "tdlm")


class Claim(NamedTuple):
    """That `ours` scores better on `metric` than `rival` does, on `rival_metric` if that is given."""

    text: str
    metric: str
    ours: Row | None
    rival: Row | None
    rival_metric: str = ""


def text_claims(rows: list[Row]) -> Iterator[Claim]:
    tgvae = _largest(rows, "tgvae")
    yield Claim("TGVAE beats the language model", "ppl", tgvae, _largest(rows, "lm"))
    yield from _against_plain_prior(rows, "ppl", "vae", "the VAE")
    for model in TOPIC_BASELINES:
        yield Claim(f"TGVAE beats {model}", "ppl", tgvae, _largest(rows, model))
    yield from _ablations(rows, "ppl")
    for model in TOPIC_BASELINES:
        rival = _largest(rows, model, topics=tgvae.topics) if tgvae else None
        yield Claim(f"Its topics are more coherent than {model}'s", "npmi", tgvae, rival)
    yield Claim("Topics steer what is generated", "steering", tgvae, tgvae, "steering_shuffled")
    if plus := _largest(rows, "tgvae-plus"):
        control = next((row for row in rows if row.model == plus.model and not row.topics), None)
        rivals = {
            "its control without topics": control,
            "lm-carry": _largest(rows, "lm-carry"),
            "TGVAE": tgvae,
        }
        for name, rival in rivals.items():
            yield Claim(f"tgvae-plus beats {name} {OURS}", "ppl", plus, rival)
    yield from outside_claims(rows, "ppl")


def summary_claims(rows: list[Row]) -> Iterator[Claim]:
    tgvae = _largest(rows, "tgvae")
    yield Claim("TGVAE beats seq2seq", "rouge1", tgvae, _largest(rows, "seq2seq"))
    yield from _against_plain_prior(rows, "rouge1", "var-seq2seq", "var-seq2seq")
    yield from _ablations(rows, "rouge1")
    yield Claim("Flows help var-seq2seq", "rouge1", *_ends([_having(rows, "var-seq2seq")]))
    yield Claim(f"TGVAE beats lead {OURS}", "rouge1", tgvae, Row(LEAD))
    if multimodal := _largest(rows, "mm-seq2seq"):
        yield Claim("Pictures improve the summary", "rouge1", multimodal, _largest(rows, "seq2seq"))
        yield Claim(
            "It picks the picture above chance",
            "image_precision",
            multimodal,
            multimodal,
            "image_precision_chance",
        )
    yield from outside_claims(rows, "rouge1")


def caption_claims(rows: list[Row]) -> Iterator[Claim]:
    for rival in (row for row in rows if row.model == "caption-lstm"):
        yield Claim(f"SCN beats {rival}", "cider", _largest(rows, "scn"), rival)


def outside_claims(rows: list[Row], metric: str) -> Iterator[Claim]:
    rivals = [row for model in ("tgvae-plus", "tgvae", "lm", "seq2seq") if (row := _largest(rows, model))]
    for row, rival in product(rows, rivals):
        if row.variant == EXTERNAL:
            yield Claim(f"{row} beats {rival.model}, on a budget that is not known", metric, row, rival)


def _against_plain_prior(rows: list[Row], metric: str, model: str, name: str) -> Iterator[Claim]:
    found = _having(rows, model) or [Row(model)]
    for rival in dict.fromkeys([found[0], found[-1]]):
        yield Claim(
            f"TGVAE beats {name}" + " with a flow" * bool(rival.flows), metric, _largest(rows, "tgvae"), rival
        )


def _ablations(rows: list[Row], metric: str) -> Iterator[Claim]:
    grid = _having(rows, "tgvae")
    yield Claim("More topics help", metric, *_ends([_having(grid, "tgvae", flows=row.flows) for row in grid]))
    yield Claim("Flows help", metric, *_ends([_having(grid, "tgvae", topics=row.topics) for row in grid]))


def _having(rows: list[Row], model: str, **shape: int) -> list[Row]:
    """From the smallest to the largest."""
    found = [row for row in rows if (row.model, row.variant) == (model, "default")]
    return sorted(row for row in found if shape.items() <= row._asdict().items())


def _largest(rows: list[Row], model: str, **shape: int) -> Row | None:
    return max(_having(rows, model, **shape), default=None)


def _ends(series: list[list[Row]]) -> tuple[Row | None, Row | None]:
    """The largest and the smallest row of the longest series."""
    longest = max(series, key=len, default=[])
    return (longest[-1], longest[0]) if len(longest) > 1 else (None, None)
