import json
import math

import numpy as np
import pytest
import torch

from tests.synthetic import random_model
from tgvae.corpus.prepared import END, Split
from tgvae.errors import UserError
from tgvae.models import store
from tgvae.models.catalogue import TEXT_MODELS
from tgvae.models.likelihood import measure
from tgvae.models.tgvae import angular_diversity


def one_piece(pieces, row):
    return pieces.batch(torch.tensor([row]), pieces.lengths[row])


def test_diversity_by_hand():
    # Two topics with no word in common: the four angles are 0, 0, pi/2 and pi/2.
    assert angular_diversity(torch.eye(2)).item() == pytest.approx(math.pi / 4 - (math.pi / 4) ** 2, abs=2e-3)


def test_long_sentences_are_cut_and_not_truncated(corpus):
    pieces = random_model("lm", corpus, length=3).pieces(Split.of([np.int32([2, 3, 4, 5, END, 6, END])]))
    words = [one_piece(pieces, row).words[:, 0].tolist() for row in range(len(pieces.lengths))]
    assert words == [[END, 2, 3, 4], [4, 5, END], [END, 6, END]]


def test_context_is_the_latest_topic_words_of_the_same_document(corpus):
    first, padding = corpus.lexicon.topic_words[0], len(corpus.lexicon.topic_words)
    documents = [np.int32([*range(first, first + 15), 2, END, first, END]), np.int32([first, END, 2, END])]
    pieces = random_model("tgvae", corpus).pieces(Split.of(documents))
    contexts = [[w for w in one_piece(pieces, row).context[0].tolist() if w != padding] for row in range(4)]
    assert contexts == [[], list(range(3, 15)), [], [0]]


def test_an_epoch_expects_each_piece_once(corpus):
    pieces, random = random_model("lm", corpus).pieces(corpus.splits["valid"]), np.random.default_rng(0)
    batches = [batch for _ in range(500) for batch in pieces.epoch(48, random)]
    assert all((pieces.lengths[rows] == length).all() for length, rows in batches)
    assert np.bincount(np.concatenate([rows for _, rows in batches])) / 500 == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("name", ["tgvae", "tgvae-plus"])
def test_a_prior_knows_nothing_of_its_sentence_or_later_ones(name, corpus):
    model, split = random_model(name, corpus, length=2), corpus.splits["valid"].head(1)
    start = np.flatnonzero(split.tokens == END)[2] + 1  # of the third sentence

    def priors(changed):
        tokens = split.tokens.copy()
        tokens[changed] = np.where(tokens[changed] == END, END, corpus.lexicon.topic_words[-1])
        pieces = model.pieces(Split(tokens, split.bounds))
        end = start + np.flatnonzero(tokens[start:] == END)[0]
        rows = [row for row, place in enumerate(pieces.table[:, 0]) if start <= place <= end]
        return torch.cat([model.prior(one_piece(pieces, row))[0].log_weights for row in rows])

    assert torch.equal(priors(slice(0)), priors(slice(start, None)))
    assert not torch.allclose(priors(slice(0)), priors(slice(start)))


@torch.no_grad()
def test_likelihood_equals_a_word_by_word_sum(corpus):
    model, split = random_model("lm", corpus), corpus.splits["valid"].head(3)
    nats, code = 0.0, torch.zeros(1, 0)
    for sentence in split.sentences():
        state = None
        for before, word in zip([END, *sentence], [*sentence, END], strict=True):
            states, state = model.decoder(torch.tensor([[before]]), code, state)
            nats += model.decoder.output(states, code)[0, 0, word].item()
    totals = measure(model, model.pieces(split), 1, 0)
    assert totals.perplexity(totals.log_likelihood) == pytest.approx(
        math.exp(-nats / (len(split.tokens) - 1))
    )


@pytest.mark.parametrize("name", ["vae", "tgvae", "tgvae-plus"])
@torch.no_grad()
def test_importance_weighting_finds_the_integral_over_z(name, corpus):
    model = random_model(name, corpus, latent=1, flows=1)
    model.decoder.start.weight *= 4  # so that z matters
    batch = one_piece(pieces := model.pieces(corpus.splits["valid"]), 2)
    prior, grid = model.prior(batch)[0], torch.linspace(-8, 8, 401)[:, None]

    def copies(count):
        return pieces.batch(torch.full((count,), 2), pieces.lengths[2])

    def code(choice):
        """The decoder of tgvae-plus also sees the component."""
        return torch.cat([grid, choice.expand(len(grid), -1)], 1) if name == "tgvae-plus" else grid

    terms = [
        model.decoder.log_prob(copies(len(grid)), code(choice)) + prior.log_joint(grid) @ choice
        for choice in torch.eye(prior.log_weights.shape[1])
    ]
    exact = torch.cat(terms).logsumexp(0).item() + math.log(16 / 400)
    evidence = model.evidence(copies(400), samples=20)
    assert evidence.log_likelihood.logsumexp(0).item() - math.log(400) == pytest.approx(exact, abs=0.05)
    assert evidence.elbo.mean() < evidence.log_likelihood.mean() < exact + 0.01


@pytest.mark.parametrize("name", TEXT_MODELS)
def test_every_model_scores_the_same_tokens(name, corpus):
    model, split = random_model(name, corpus, length=3), corpus.splits["valid"]
    assert measure(model, model.pieces(split), 1, 0).tokens.tolist() == np.diff(split.bounds).tolist()


@pytest.mark.parametrize("name", TEXT_MODELS)
def test_a_saved_model_scores_the_same(name, corpus, tmp_path):
    model = random_model(name, corpus)
    store.save(model, tmp_path)
    loaded = store.load(tmp_path, torch.device("cpu"))
    before, after = (measure(m, m.pieces(corpus.splits["valid"]), 2, 0) for m in (model, loaded))
    assert before.log_likelihood.tolist() == after.log_likelihood.tolist()


def test_damaged_and_newer_models_are_named(corpus, tmp_path):
    store.save(random_model("lm", corpus), tmp_path)
    (tmp_path / store.WEIGHTS).write_bytes((tmp_path / store.WEIGHTS).read_bytes()[:500])
    with pytest.raises(UserError, match="not a whole model"):
        store.load(tmp_path)
    (tmp_path / store.DESCRIPTION).write_text(json.dumps({"format": store.FORMAT + 1}))
    with pytest.raises(UserError, match="newer"):
        store.load(tmp_path)


def test_a_model_that_lacks_a_group_of_settings_is_named(corpus, tmp_path):
    store.save(random_model("tgvae-plus", corpus), tmp_path)
    description = json.loads((tmp_path / store.DESCRIPTION).read_text())
    del description["architecture"]["plus"]
    (tmp_path / store.DESCRIPTION).write_text(json.dumps(description))
    with pytest.raises(UserError, match="settings are missing"):
        store.load(tmp_path)
