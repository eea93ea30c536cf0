import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

from tests import synthetic
from tests.synthetic import random_model
from tgvae.config.likelihood import Likelihood
from tgvae.corpus.prepared import END, Split
from tgvae.corpus.topics import fit_lda
from tgvae.decoding.choosing import topic_weights
from tgvae.decoding.sampler import sample
from tgvae.metrics.perplexity import active_units, enough_samples, perplexities
from tgvae.metrics.steering import steering
from tgvae.models.batches import bag_of_words
from tgvae.models.catalogue import TEXT_MODELS
from tgvae.models.likelihood import measure
from tgvae.models.parts.varimax import varimax
from tgvae.models.tdlm import PREDICTED_WORDS
from tgvae.training.trainer import fit

CPU = torch.device("cpu")


def first_batch(model, corpus):
    return next(model.pieces(corpus.splits["valid"]).in_order(16))[1]


def scores(model, corpus):
    found = perplexities(model, corpus.splits["valid"], Likelihood(samples=10, documents=None))
    return {score.metric: score.value for score in found}


@pytest.mark.parametrize("name", TEXT_MODELS)
@torch.no_grad()
def test_scored_probabilities_sum_to_one_and_are_those_that_are_sampled(name, corpus):
    """Every word in turn is scored as the target. Scoring and sampling compute their softmax apart."""
    model, size = random_model(name, corpus), len(corpus.lexicon.words)
    code, output = model.draw_code(5), model.decoder.output
    states = model.decoder(torch.randint(size, (3, 5)), code)[0]
    scored = torch.stack([output.log_prob(states, code, torch.full((3, 5), w)) for w in range(size)], 2)
    torch.testing.assert_close(scored.exp().sum(2), torch.ones(3, 5))
    torch.testing.assert_close(scored, output(states, code))


def topic_rnn_topic_loss(model, batch):
    """The KL of theta, and the surprise at each word of the context."""
    mean, deviation, _ = model.infer(batch)
    total = kl_divergence(Normal(mean, deviation), Normal(0, 1)).sum()
    output = model.decoder.output
    for theta, context in zip(mean, batch.context, strict=True):
        log_probs = (output.bias + output.topic_bias @ theta)[model.lexicon.topic_words].log_softmax(0)
        total -= log_probs[context[context < len(log_probs)]].sum()
    return total


def tdlm_topic_loss(model, batch):
    """The mean surprise at the words of each context, counted PREDICTED_WORDS times."""
    total = 0
    for log_probs, context in zip(
        model.to_words(model.code(batch)).log_softmax(1), batch.context, strict=True
    ):
        words = context[context < len(log_probs)]
        if len(words):
            total -= PREDICTED_WORDS * log_probs[words].mean()
    return total


@pytest.mark.parametrize("name", ["lm", "lda-lstm", "topic-rnn", "tdlm"])
def test_the_training_loss_is_the_scored_likelihood_and_the_topic_models_own_term(name, corpus, monkeypatch):
    model = random_model(name, corpus)
    batch = first_batch(model, corpus)
    monkeypatch.setattr(torch, "randn_like", torch.zeros_like)  # topic-rnn is scored at the mean of theta
    with torch.no_grad():
        expected = -model.evidence(batch, 1).log_likelihood.sum()
        if own_term := {"topic-rnn": topic_rnn_topic_loss, "tdlm": tdlm_topic_loss}.get(name):
            expected += own_term(model, batch)
    torch.testing.assert_close(model.loss(batch, torch.ones(())), expected)


@pytest.mark.parametrize("name", ["lda-lstm", "topic-rnn", "tdlm"])
def test_a_code_knows_nothing_of_its_sentence_or_later_ones(name, corpus):
    model, split = random_model(name, corpus), corpus.splits["valid"].head(1)
    start = np.flatnonzero(split.tokens == END)[2] + 1

    def code(changed):
        tokens = split.tokens.copy()
        tokens[changed] = np.where(tokens[changed] == END, END, corpus.lexicon.topic_words[-1])
        return model.code(model.pieces(Split(tokens, split.bounds)).batch(torch.tensor([2]), 1))

    assert torch.equal(code(slice(0)), code(slice(start, None)))
    assert not torch.allclose(code(slice(0)), code(slice(start)))


def test_varimax_finds_factors_that_were_rotated_out_of_sight():
    factors = torch.eye(4).repeat_interleave(10, 0)
    loadings = factors @ torch.linalg.qr(torch.randn(4, 4)).Q
    found = loadings @ varimax(loadings)
    torch.testing.assert_close(found[:, found.argmax(0).argsort()], factors, atol=1e-3, rtol=0)


def test_choosing_the_axes_of_topic_rnn_changes_no_prediction(corpus):
    model = random_model("topic-rnn", corpus, noise=0.3)
    before, bias = scores(model, corpus), model.decoder.output.topic_bias.clone()
    model.finish(corpus.splits["valid"])
    assert not torch.allclose(bias, model.decoder.output.topic_bias, atol=0.05)
    assert scores(model, corpus) == pytest.approx(before, rel=1e-5)


def test_lda_inference_equals_scikit_learn(corpus):
    model = random_model("lda-lstm", corpus)
    batch, lda = first_batch(model, corpus), fit_lda(corpus.splits["train"], corpus.lexicon, 3, seed=0)
    expected = lda.transform(bag_of_words(batch.context, len(corpus.lexicon.topic_words)).double().numpy())
    assert model.code(batch).numpy() == pytest.approx(expected, abs=2e-3)


@torch.no_grad()
def test_lm_carry_scores_each_document_as_one_sequence(corpus):
    model, split, code = random_model("lm-carry", corpus), corpus.splits["valid"], torch.zeros(1, 0)
    expected = []
    for start, stop in zip(split.bounds, split.bounds[1:], strict=False):
        words = torch.as_tensor(split.tokens[start - 1 : stop]).long()[:, None]
        expected.append(
            model.decoder.output.log_prob(model.decoder(words[:-1], code)[0], code, words[1:]).sum().item()
        )
    assert measure(model, model.pieces(split), 1, 0).log_likelihood == pytest.approx(expected, rel=1e-5)


def test_lm_carry_learns_to_keep_a_theme_across_sentences(corpus):
    model = fit(synthetic.run("lm-carry", steps=1200, batch=32), corpus, CPU)[0]
    assert scores(model, corpus)["ppl"] < synthetic.best_perplexity(topic_known=False)
    themes = [sentence.split()[1][:4] for sentence in sample(model, 25)]  # one document
    assert np.mean(np.array(themes[1:]) == themes[:-1]) > 0.7


@pytest.mark.parametrize("name", ["lda-lstm", "topic-rnn", "tdlm"])
def test_topic_baselines_use_the_context_and_steer(name, corpus):
    model = fit(synthetic.run(name, steps=600, batch=32), corpus, CPU)[0]
    assert scores(model, corpus)["ppl"] < synthetic.best_perplexity(topic_known=False)
    samples = [[s.split() for s in sample(model, 100, topic_weights(model, [topic]))] for topic in range(3)]
    score, shuffled = steering(model.topics(), samples)
    assert score.value > 1.5 * shuffled.value


def test_the_leak_is_in_the_printed_bound_alone(corpus):
    leaky, sound = random_model("tgvae", corpus, leak=True), random_model("tgvae", corpus)
    sound.load_state_dict(leaky.state_dict())
    printed = scores(leaky, corpus)
    assert printed.pop("ppl_as_printed") != printed["ppl_elbo"]
    assert printed == scores(sound, corpus)
    for _, batch in leaky.pieces(corpus.splits["valid"], as_trained=True).in_order(1):
        own = set(corpus.lexicon.topic_index()[batch.targets[:, 0]]) - {len(corpus.lexicon.topic_words)}
        assert own <= set(batch.context[0].tolist())


def test_an_ignored_flow_prints_a_bound_below_the_entropy_of_the_text(corpus):
    architecture = synthetic.architecture("tgvae", flows=4, free_flow=True)
    found = scores(fit(synthetic.run(architecture, steps=600, batch=32), corpus, CPU)[0], corpus)
    assert found["ppl_as_printed"] < synthetic.best_perplexity(topic_known=True) < found["ppl"]


def test_free_bits_keep_the_kl_from_collapsing(corpus):
    plain = synthetic.architecture("vae", flows=0)
    free = plain.model_copy(update={"latent": plain.latent.model_copy(update={"free_nats": 4})})
    trained = [fit(synthetic.run(each, steps=400, batch=32), corpus, CPU)[0] for each in (plain, free)]
    without, with_free_bits = (scores(model, corpus)["kl"] for model in trained)
    assert without < 2
    assert with_free_bits == pytest.approx(4, abs=1)


def test_drift_is_what_doubling_the_samples_gains_and_decides_their_number(corpus):
    model, split = random_model("vae", corpus, noise=0.2), corpus.splits["train"]
    two, four = (measure(model, model.pieces(split), samples, 0) for samples in (2, 4))
    gained = 1 - four.perplexity(four.log_likelihood) / two.perplexity(two.log_likelihood)
    assert gained > 0.01
    assert four.drift == pytest.approx(gained, rel=0.2)

    def samples(drift):
        return enough_samples(model, split, Likelihood(samples=12, drift=drift, documents=None))

    assert [samples(drift) for drift in (0.9, 1.2 * four.drift, 1e-9, 0)] == [2, 4, 12, 12]


@pytest.mark.parametrize("name", ["lm", "lm-carry", "lda-lstm", "tdlm", "tgvae", "tgvae-plus"])
def test_any_text_model_learns_with_an_lstm(name, corpus):
    model = fit(synthetic.run(synthetic.architecture(name, cell="lstm"), steps=150), corpus, CPU)[0]
    assert any(isinstance(part, torch.nn.LSTM) for part in model.decoder.modules())
    assert scores(model, corpus)["ppl"] < 1.7 * synthetic.best_perplexity(topic_known=False)
    assert len(sample(model, 30)) == 30


@torch.no_grad()
def test_active_units_by_construction(corpus):
    model = random_model("vae", corpus, flows=0)
    model.to_posterior.linear.weight.zero_()
    model.to_posterior.linear.weight[[1, 3]] = torch.randn(2, 48)  # rows 1 to 4 give the mean
    assert active_units(model, model.pieces(corpus.splits["valid"])).value == 2
