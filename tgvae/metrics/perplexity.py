"""The perplexity of a trained model on both held-out splits."""

import math

import torch

from tgvae.config.likelihood import Likelihood
from tgvae.corpus.prepared import HELD_OUT, Corpus, Split, fingerprint
from tgvae.device import true_float32
from tgvae.metrics.score import Score, blocks, signature
from tgvae.models.base import TextModel
from tgvae.models.batches import Pieces
from tgvae.models.likelihood import BATCH, measure

ACTIVE_VARIANCE = 0.01
PILOT_TOKENS = 10_000
PILOT_MARGIN = 0.9  # allows for other text to drift a little more
EXACT: dict[str, object] = {"estimator": "exact"}


def held_out_perplexities(model: TextModel, corpus: Corpus, settings: Likelihood) -> list[Score]:
    settings = settings.model_copy(
        update={"samples": enough_samples(model, corpus.splits["valid"], settings)}
    )
    return [
        score._replace(split=name)
        for name in HELD_OUT
        for score in perplexities(model, corpus.splits[name].head(settings.documents_of(name)), settings)
    ]


def enough_samples(model: TextModel, valid: Split, settings: Likelihood) -> int:
    """The first power of two at which a little validation text shows no drift, or else the most allowed."""
    pieces = model.pieces(valid.head(int(valid.bounds.searchsorted(PILOT_TOKENS))))
    samples = 2 if settings.drift else settings.samples
    while samples < settings.samples:
        if measure(model, pieces, samples, settings.seed).drift < PILOT_MARGIN * settings.drift:
            break
        samples *= 2
    return min(samples, settings.samples)


def perplexities(model: TextModel, split: Split, settings: Likelihood) -> list[Score]:
    """Context comes from earlier sentences alone, except for `ppl_as_printed`."""
    pieces = model.pieces(split)
    totals = measure(model, pieces, settings.samples, settings.seed)
    tokens = int(totals.tokens.sum())
    sentences = pieces.sentences
    size = {
        "docs": len(split),
        "tokens": tokens,
        "vocab": len(model.lexicon.words),
        "text": fingerprint(model.lexicon, [split]),
    }
    estimator = (
        {"estimator": "importance", "samples": settings.samples} if model.architecture.latent else EXACT
    )
    parts = blocks(-totals.log_likelihood, tokens)
    scores = [
        Score("ppl", totals.perplexity(totals.log_likelihood), signature(**estimator, **size), parts=parts)
    ]
    if model.architecture.latent:
        recipe = signature(samples=settings.samples, **size)
        kl_recipe = signature(unit="nats", sentences=sentences)
        scores += [
            Score("ppl_elbo", totals.perplexity(totals.elbo), recipe, parts=blocks(-totals.elbo, tokens)),
            Score("kl", totals.kl.sum() / sentences, kl_recipe, parts=blocks(totals.kl, sentences)),
            active_units(model, pieces),
        ]
        if settings.samples > 1:
            scores.append(Score("ppl_drift", totals.drift, recipe))
        if model.architecture.as_printed:
            printed = measure(model, model.pieces(split, as_trained=True), 1, settings.seed)
            scores.append(
                Score("ppl_as_printed", printed.perplexity(printed.objective), signature(samples=1, **size))
            )
    if settings.shuffled_topics and model.architecture.topics:
        pieces.shuffle_contexts(settings.seed)
        shuffled = measure(model, pieces, settings.samples, settings.seed)
        scores.append(
            Score("ppl_shuffled", shuffled.perplexity(shuffled.log_likelihood), scores[0].signature)
        )
    # The true bound of a model that ignores its flow can overflow.
    return [score for score in scores if math.isfinite(score.value)]


@torch.no_grad()
def active_units(model: TextModel, pieces: Pieces) -> Score:
    """Dimensions of z whose posterior mean varies from sentence to sentence (Burda et al. 2016)."""
    batches = (batch for _, batch in pieces.in_order(BATCH[model.device.type]))
    with true_float32():
        means = torch.cat([model.expected_code(batch) for batch in batches])
    count = int((means.var(0, correction=0) > ACTIVE_VARIANCE).sum())
    return Score("active_units", count, signature(variance=ACTIVE_VARIANCE, of=means.shape[1]))
