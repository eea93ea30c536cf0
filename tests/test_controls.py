"""The controls of `tgvae-plus`, which are built on `lm`."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from tests import synthetic
from tgvae.corpus.prepared import END, Split
from tgvae.decoding.choosing import topic_weights
from tgvae.decoding.sampler import sample
from tgvae.device import seeded
from tgvae.metrics.steering import steering
from tgvae.models.likelihood import measure
from tgvae.models.lm_cache import ORDERS, ngram_cache
from tgvae.models.parts.pointer import NOTHING
from tgvae.training.trainer import built_on, fit

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def lm(corpus):
    return fit(synthetic.run("lm", steps=300), corpus, CPU)[0]


def nats(model, corpus):
    return measure(model, model.pieces(corpus.splits["test"]), 1, 0).log_likelihood


def counted(before, target):
    """The target's relative frequency after its last 0, 1, ... words, for each order that has a count."""
    frequencies = []
    for size in range(min(ORDERS, len(before))):
        latest = before[len(before) - size :]
        followers = [before[end] for end in range(size, len(before)) if before[end - size : end] == latest]
        if followers:
            frequencies.append(followers.count(target) / len(followers))
    return frequencies


@pytest.mark.parametrize("missing", [0, 5, 12])
def test_the_cache_equals_a_plain_count(missing):
    span = 12
    history, targets = torch.randint(3, (20, span)), torch.randint(3, (20, 7))
    history[:, :missing] = NOTHING
    frequencies, orders = ngram_cache(history, targets, span)
    for row, text in enumerate(torch.cat([history, targets], 1).tolist()):
        for place in range(targets.shape[1]):
            before = [word for word in text[place : place + span] if word != NOTHING]
            expected = counted(before, text[place + span])
            assert frequencies[row, place, : orders[row, place]].tolist() == pytest.approx(expected)


@torch.no_grad()
def test_the_mixture_with_the_cache_sums_to_one(lm, corpus):
    model, size = built_on(lm, synthetic.run("lm-cache"), corpus), len(corpus.lexicon.words)
    assert model.shares[-1, 1:].sum() > 0.01
    batch = model.pieces(corpus.splits["valid"]).batch(torch.full((size,), 2), 1)
    batch.words[1] = torch.arange(size)
    assert model.evidence(batch, 1).log_likelihood.exp().sum().item() == pytest.approx(1, abs=1e-4)


def test_the_cache_gains_on_text_that_repeats_itself(lm, corpus):
    twice = replace(corpus, splits={name: doubled(split) for name, split in corpus.splits.items()})
    model = built_on(lm, synthetic.run("lm-cache"), twice)
    assert nats(model, twice).sum() > 0.95 * nats(lm, twice).sum()


def doubled(split):
    """Each sentence is said twice."""
    return Split.of([np.int32([*sentence, END] * 2) for sentence in split.sentences()])


def test_lm_steered_scores_as_lm_and_steers(lm, corpus):
    model = built_on(lm, synthetic.run("lm-steered"), corpus)
    assert nats(model, corpus).tolist() == nats(lm, corpus).tolist()
    with seeded(0):
        samples = [[s.split() for s in sample(model, 50, topic_weights(model, [t]))] for t in range(3)]
    assert steering(model.topics(), samples)[0].value > 0.9


@pytest.mark.parametrize("name", ["lm-cache", "lm-steered"])
def test_taking_the_weights_of_lm_equals_training(name, lm, corpus):
    run = synthetic.run(name, steps=300)
    torch.testing.assert_close(built_on(lm, run, corpus).state_dict(), fit(run, corpus, CPU)[0].state_dict())
