"""tgvae-plus with a transformer for its decoder."""

import itertools

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import tgvae
from tests import synthetic
from tests.project import ROOT
from tests.test_library import theme_shares
from tgvae.corpus.prepared import END, Split
from tgvae.decoding.sampler import AS_TRAINED, paragraphs
from tgvae.kernels.attention import causal_attention
from tgvae.models.likelihood import measure
from tgvae.pipeline.resolving import read_config, resolve
from tgvae.report.catalogue import has_topic_gaussians, has_topic_prior
from tgvae.training.optimiser import Muon
from tgvae.training.trainer import fit

NETWORK = {"cell": "transformer", "embedding": 64, "hidden": 64, "dropout": 0}


@pytest.fixture
def model(corpus):
    return synthetic.random_model("tgvae-plus", corpus, cell="transformer")


@pytest.fixture(scope="module")
def fitted():
    small = {"transformer": {"layers": 1, "span": 64}, "training": {"steps": 150, "batch": 32}}
    return tgvae.fit(synthetic.texts(200), topics=3, network=NETWORK, **small)


@torch.no_grad()
def word_by_word(model, document):
    """Its log likelihood by the sampler's own steps, with one run for each component."""
    components = torch.eye(4)
    nats = 0.0
    joint = None
    cache = None
    for before, word in zip([END, *document], document, strict=False):
        states, cache = model.decoder(torch.full((1, 4), before), components, cache)
        if before == END or cache.length == 1:
            nats += 0 if joint is None else joint.logsumexp(0).item()
            joint = model.log_prior(states)[0, 0]
        joint = joint + model.decoder.output(states, components)[0, :, word]
    return nats + joint.logsumexp(0).item()


def test_it_is_scored_as_it_samples_with_every_topic_summed_out(model, corpus, monkeypatch):
    monkeypatch.setattr("tgvae.kernels.scoring.TILE", {"cpu": (50, 20)})
    split = corpus.splits["valid"].head(6)
    assert np.diff(split.bounds).max() > 32  # so that one is cut
    totals = measure(model, model.pieces(split), 1, 0)
    documents = [split.tokens[start:stop].tolist() for start, stop in itertools.pairwise(split.bounds)]
    assert totals.tokens.tolist() == list(map(len, documents))
    assert totals.log_likelihood == pytest.approx([word_by_word(model, each) for each in documents], rel=1e-5)


@torch.no_grad()
def test_the_probabilities_of_all_continuations_sum_to_one(model, corpus):
    """They would not if a word, or the end of a sentence, could be seen before it is predicted."""
    size = len(corpus.lexicon.words)
    pieces = model.pieces(Split.of([np.int32([2, END, 5, 3, END])]))
    batch = pieces.batch(torch.zeros(size**2, dtype=torch.long), 5)
    batch.words[-2:] = torch.cartesian_prod(torch.arange(size), torch.arange(size)).T
    whole = model.evidence(batch, 1).log_likelihood
    opening = model.evidence(pieces.batch(torch.tensor([0]), 3), 1).log_likelihood
    assert (whole - opening).exp().sum().item() == pytest.approx(1, abs=1e-4)


@torch.no_grad()
def test_the_loss_is_a_bound_and_leaves_out_the_padding(model, corpus):
    pieces = model.pieces(Split.of([np.int32([2, 7, 5, END, 2, 30, END]), np.int32([3, 50, END])]))
    batch = pieces.batch(torch.zeros(500, dtype=torch.long), 16)
    torch.manual_seed(1)
    loss = model.loss(batch, torch.ones(()))
    assert loss.item() / 500 > -model.evidence(batch, 1).log_likelihood[0].item()
    batch.words[8:] = 40
    torch.manual_seed(1)
    assert model.loss(batch, torch.ones(())).item() == pytest.approx(loss.item())


def test_samples_take_each_sentences_topic_from_the_prior(model):
    """Only the second topic is allowed, and it says one word until it has to stop."""
    with torch.no_grad():
        model.to_prior.bias[1] = 1000
        model.decoder.output.topic_bias[9, 1] = 1000
    assert paragraphs(model, 2, 2, None, AS_TRAINED) == [[model.lexicon.spell([9] * 100)] * 2] * 2


def test_a_step_sees_about_as_many_tokens_as_one_of_the_other_models(corpus):
    shapes = synthetic.architecture("lm"), synthetic.architecture("tgvae-plus", cell="transformer")
    usual, own = (fit(synthetic.run(shape, steps=60, batch=32), corpus)[1]["tokens"] for shape in shapes)
    assert 0.6 * usual < own < 1.1 * usual  # in spans this short, much is padding


def test_attention_equals_pytorchs():
    heads = torch.randn(3, 2, 4, 9, 8).unbind()
    expected = F.scaled_dot_product_attention(*heads, is_causal=True)
    assert torch.allclose(causal_attention(*heads), expected, atol=1e-5)


@pytest.mark.parametrize("shape", [(24, 8), (8, 24)])
def test_muon_equals_pytorchs(shape):
    start = torch.randn(shape)
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    muon = Muon([ours])
    reference = torch.optim.Muon([theirs], lr=0.1)
    for _ in range(3):
        ours.grad = theirs.grad = torch.randn(shape)
        with torch.no_grad():
            muon.step(muon.gradient(), torch.tensor(0.1))
        reference.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - start).norm()


def test_it_learns_the_planted_text_and_keeps_to_a_theme(fitted):
    found = fitted.perplexity(synthetic.texts(40, seed=9))
    assert synthetic.best_perplexity(topic_known=True) < found < synthetic.best_perplexity(topic_known=False)
    assert theme_shares(fitted.generate(100, "rocka", seed=1, guidance=0))[1] > 0.8


def test_it_writes_paragraphs_and_continues_a_prompt(fitted, tmp_path):
    assert [text.count(".") for text in fitted.generate(5, "fisha", seed=1, sentences=3)] == [3] * 5
    continued = fitted.generate(40, prompt="The treeb of treec.", seed=1)
    assert all(text.startswith("The treeb of treec. The ") for text in continued)
    assert theme_shares([text[20:] for text in continued])[2] > 0.8
    assert all(text.count(".") == 1 for text in fitted.generate(5, prompt="The treeb of", seed=1))
    fitted.save(tmp_path)
    assert tgvae.load(tmp_path).generate(3, seed=1) == fitted.generate(3, seed=1)


def test_its_code_is_the_posterior_over_topics(fitted):
    (code,) = fitted.encode(["The rocka of rockb and rockc."])
    assert code.sum() == pytest.approx(1)
    assert code[:3].argmax() == fitted.infer_topics(["The rocka."]).argmax()
    assert theme_shares(fitted.decode(np.eye(4)[[code[:3].argmax()]]))[1] == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": "lm", "network": NETWORK}, "cannot be a transformer"),
        ({"network": NETWORK | {"embedding": 100}}, "multiple of 64"),
        ({"network": NETWORK, "plus": {"topic_bias": False}}, "need `plus.topic_bias`"),
    ],
)
def test_settings_that_do_not_fit_a_transformer_are_named(settings, message):
    with pytest.raises(tgvae.UserError, match=message):
        tgvae.fit(synthetic.texts(200), **settings)


def test_figure_2_leaves_it_out_since_it_has_no_gaussians():
    report = resolve(read_config([ROOT / "config.yaml"]), "open").report
    assert {cell.model for cell in report.cells if has_topic_prior(report, cell)} == {"tgvae", "tgvae-plus"}
    assert {cell.model for cell in report.cells if has_topic_gaussians(report, cell)} == {"tgvae"}
