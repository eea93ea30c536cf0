"""The paper's claims, as comparisons between rows. Only the corrected `tgvae` can support one.

Where a model has several rows, a claim takes the one that is best on validation data.
"""

from collections.abc import Iterator
from typing import NamedTuple

from tgvae.config.scoring import EXTERNAL, LEAD
from tgvae.report.results import Results, Row

OURS = "(ours, not the paper's claim)"
TOPIC_BASELINES = ("lda-lstm", "topic-rnn", "tdlm")
BOUNDS = {"ppl_elbo": "by the ELBO", "ppl": "by importance weighting"}
SEPARATE = 0.9  # the `separation` from which the prior's Gaussians count as separate clusters
# The variants that some claims need.
FREE_BITS = "free-bits"
NO_DIVERSITY = "no-diversity"


class Claim(NamedTuple):
    """That `ours` scores better on `metric` than `rival` does, on `rival_metric` if that is given."""

    text: str
    metric: str
    ours: Row | None
    rival: Row | None
    rival_metric: str = ""
    bar: float | None = None  # a fixed value to beat, in place of the rival's
    looks: int = 1  # the number of rows among which `ours` was chosen by this very score


class Claims:
    """Those that concern one dataset."""

    def __init__(self, results: Results, dataset: str) -> None:
        self.results = results
        self.dataset = dataset

    def on_text(self) -> Iterator[Claim]:
        for metric, bound in BOUNDS.items():
            for claim in self._perplexity(metric):
                yield claim._replace(text=f"{claim.text}, {bound}")
        tgvae = self.best("tgvae", "ppl_elbo")
        vae = self.best("vae", "ppl_elbo")
        yield Claim("TGVAE has a larger KL than the VAE (Table 3)", "kl", tgvae, vae)
        yield from self._samples()
        yield from self._topics()
        yield from self._ours()
        yield from self._outside("ppl")

    def on_summaries(self) -> Iterator[Claim]:
        tgvae = self.best("tgvae", "rouge1")
        seq2seq = self.best("seq2seq", "rouge1")
        yield Claim("TGVAE beats seq2seq", "rouge1", tgvae, seq2seq)
        yield from self._against_plain_prior("rouge1", "var-seq2seq", "var-seq2seq")
        yield self._more("More topics help", "rouge1", "tgvae", "topics")
        yield self._more("Flows help", "rouge1", "tgvae", "flows")
        yield self._more("Flows help var-seq2seq", "rouge1", "var-seq2seq", "flows")
        yield Claim(f"TGVAE beats lead {OURS}", "rouge1", tgvae, Row(LEAD))
        if sees := self.best("mm-seq2seq", "rouge1"):
            yield Claim("Pictures improve the summary", "rouge1", sees, seq2seq)
            text = "It picks the picture above chance"
            yield Claim(text, "image_precision", sees, sees, "image_precision_chance")
        yield from self._outside("rouge1")

    def on_captions(self) -> Iterator[Claim]:
        variants = dict.fromkeys(row.variant for row in self.results.models if row.model == "caption-lstm")
        for variant in variants:
            rival = self.best("caption-lstm", "cider", variant)
            yield Claim(f"SCN beats {rival}", "cider", self.best("scn", "cider"), rival)

    def best(self, model: str, metric: str, variant: str = "default", **shape: int) -> Row | None:
        return self.results.best(self.dataset, self.results.rows_of(model, variant, **shape), metric)

    def _perplexity(self, metric: str) -> Iterator[Claim]:
        tgvae = self.best("tgvae", metric)
        yield Claim("TGVAE beats the language model", metric, tgvae, self.best("lm", metric))
        yield from self._against_plain_prior(metric, "vae", "the VAE")
        for model in TOPIC_BASELINES:
            yield Claim(f"TGVAE beats {model}", metric, tgvae, self.best(model, metric))
        yield self._more("More topics help", metric, "tgvae", "topics")
        yield self._more("Flows help", metric, "tgvae", "flows")
        for model in ("tgvae", "vae"):
            if self.results.rows_of(model, FREE_BITS):
                yield self._more(
                    f"Flows help a {model} whose KL is several nats", metric, model, "flows", FREE_BITS
                )

    def _samples(self) -> Iterator[Claim]:
        tgvae = self.best("tgvae", "test_bleu4")
        vae = self.best("vae", "test_bleu4")
        yield Claim("TGVAE has a higher test-BLEU than the VAE (Table 2)", "test_bleu4", tgvae, vae)
        yield Claim("TGVAE has a lower self-BLEU than the VAE (Table 2)", "self_bleu4", tgvae, vae)
        yield self._at_its_best("Topics steer what is generated (Table 5)", "steering", "steering_shuffled")
        yield self._at_its_best("A mixture of topics brings in both (Table 5)", "mixing", "mixing_single")

    def _topics(self) -> Iterator[Claim]:
        for model in TOPIC_BASELINES:
            rival = self.best(model, "npmi")
            tgvae = self.best("tgvae", "npmi", topics=rival.topics) if rival else None
            yield Claim(f"Its topics are more coherent than {model}'s (Table 4)", "npmi", tgvae, rival)
        without = self.best("tgvae", "ppl", NO_DIVERSITY)
        twin = self.best("tgvae", "ppl", topics=without.topics, flows=without.flows) if without else None
        yield Claim("The regulariser makes topics more diverse", "topic_diversity", twin, without)
        yield self._at_its_best("Topics form separate clusters (Figure 2)", "separation", bar=SEPARATE)

    def _ours(self) -> Iterator[Claim]:
        if plus := self.best("tgvae-plus", "ppl"):
            controls = [row for row in self.results.models if row.model == plus.model and not row.topics]
            rivals = {
                "its control without topics": self.results.best(self.dataset, controls, "ppl"),
                "lm-cache": self.best("lm-cache", "ppl"),
                "lm-carry": self.best("lm-carry", "ppl"),
                "TGVAE": self.best("tgvae", "ppl"),
            }
            for name, rival in rivals.items():
                yield Claim(f"tgvae-plus beats {name} {OURS}", "ppl", plus, rival)
            steered = self.best("lm-steered", "ppl", topics=plus.topics)
            text = "tgvae-plus steers better than lm-steered at the same test-BLEU"
            yield Claim(f"{text} {OURS}", "steering_matched", plus, steered)
            if self.results.values(self.dataset, plus, "steering_label"):
                yield Claim(f"{text}, by real labels {OURS}", "steering_matched_label", plus, steered)
        if steered := self.best("lm-steered", "npmi"):
            for peer in ("nmf", "lda"):
                text = f"Our topics are more coherent than {peer.upper()}'s with the same cohering {OURS}"
                yield Claim(text, "npmi", steered, steered, f"npmi_{peer}_cohered")

    def _outside(self, metric: str) -> Iterator[Claim]:
        ours = (row for row in self.results.models if row.model in ("tgvae-plus", "tgvae", "lm", "seq2seq"))
        kinds = dict.fromkeys((row.model, row.variant) for row in ours)
        rivals = [row for model, variant in kinds if (row := self.best(model, metric, variant))]
        for row in (row for row in self.results.models if row.variant == EXTERNAL):
            for rival in rivals:
                name = rival.model if rival.variant == "default" else f"{rival.model} ({rival.variant})"
                yield Claim(f"{row} beats {name}, on a budget that is not known", metric, row, rival)

    def _against_plain_prior(self, metric: str, model: str, name: str) -> Iterator[Claim]:
        tgvae = self.best("tgvae", metric)
        rows = self.results.rows_of(model) or [Row(model)]
        groups = {
            name: [row for row in rows if not row.flows],
            f"{name} with a flow": [row for row in rows if row.flows],
        }
        for title, group in groups.items():
            if group:
                yield Claim(
                    f"TGVAE beats {title}", metric, tgvae, self.results.best(self.dataset, group, metric)
                )

    def _more(self, text: str, metric: str, model: str, key: str, variant: str = "default") -> Claim:
        """The best row with more topics or flows against the one with fewest. The other stays fixed."""
        fixed = "flows" if key == "topics" else "topics"
        rows = self.results.rows_of(model, variant)
        series = [self.results.rows_of(model, variant, **{fixed: getattr(row, fixed)}) for row in rows]
        longest = max(series, key=lambda rows: len({getattr(row, key) for row in rows}), default=[])
        fewest = min((getattr(row, key) for row in longest), default=0)
        more = [row for row in longest if getattr(row, key) > fewest]
        least = [row for row in longest if getattr(row, key) == fewest]
        ours, rival = (self.results.best(self.dataset, rows, metric) for rows in (more, least))
        return Claim(text, metric, ours, rival)

    def _at_its_best(self, text: str, metric: str, control: str = "", bar: float | None = None) -> Claim:
        """A score that uses no held-out text has no validation, so the best row's interval is widened."""
        rows = [
            row for row in self.results.rows_of("tgvae") if self.results.values(self.dataset, row, metric)
        ]

        def margin(row: Row) -> float:
            return self.results.mean(self.dataset, row, metric) - self.results.mean(
                self.dataset, row, control, 0
            )

        row = max(rows, key=margin, default=None)
        return Claim(text, metric, row, row, control, bar, len(rows))


CLAIMS = {"text": Claims.on_text, "summaries": Claims.on_summaries, "captions": Claims.on_captions}  # by task
