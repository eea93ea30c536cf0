"""The perplexity of a trained model on both held-out splits."""

import math
from pathlib import Path

import torch

from tgvae.config.likelihood import Likelihood
from tgvae.corpus.prepared import HELD_OUT, Corpus, Split
from tgvae.files import write_json
from tgvae.lineage.step import step
from tgvae.metrics.score import Score, signature
from tgvae.models import store
from tgvae.models.base import Model
from tgvae.models.likelihood import measure


@step("likelihood")
def perplexity(settings: Likelihood, corpus: Path, model: list[Path], likelihood: Path) -> None:
    trained, splits = store.load(model[0].parent), Corpus.load(corpus).splits
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):  # true float32 in a GPU's GRU too
        scores = [
            score._replace(split=name)._asdict()
            for name in HELD_OUT
            for score in perplexities(trained, splits[name].head(settings.documents), settings)
        ]
    write_json(likelihood, {"scores": scores})


def perplexities(model: Model, split: Split, settings: Likelihood) -> list[Score]:
    pieces = model.pieces(split)
    totals = measure(model, pieces, settings.samples, settings.seed)
    size = {"docs": len(split), "tokens": int(totals.tokens.sum()), "vocab": len(model.lexicon.words)}
    ppl = totals.perplexity(totals.log_likelihood)
    if not model.architecture.latent:
        return [Score("ppl", ppl, signature(estimator="exact", **size))]
    scores = [
        Score("ppl", ppl, signature(estimator="importance", samples=settings.samples, **size)),
        Score("ppl_elbo", totals.perplexity(totals.elbo), signature(samples=settings.samples, **size)),
        Score("kl", totals.kl.sum() / pieces.sentences, signature(unit="nats", sentences=pieces.sentences)),
    ]
    return [score for score in scores if math.isfinite(score.value)]
