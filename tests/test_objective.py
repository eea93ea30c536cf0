"""The loss of `tgvae` against the paper's equations, written out for one sentence at a time."""

import math

import pytest
import torch
import torch.nn.functional as F
from torch.distributions import Categorical, MultivariateNormal, Normal, kl_divergence

from tests.synthetic import random_model
from tgvae.corpus.prepared import END
from tgvae.models.parts.decoder import EMBEDDING_GAIN
from tgvae.models.parts.mixture import Mixture

NOISE, COMPONENT = 0.7, 1  # in place of every Gaussian draw, and of the draw of a component


@pytest.fixture
def fixed_draws(monkeypatch):
    def choose(mixture):
        rows, components = mixture.log_weights.shape
        return F.one_hot(torch.full((rows,), COMPONENT), components).float()

    def fix():
        monkeypatch.setattr(torch, "randn", lambda *shape, device: torch.full(shape, NOISE))
        monkeypatch.setattr(torch, "randn_like", lambda like: torch.full_like(like, NOISE))
        monkeypatch.setattr(Mixture, "choose", choose)

    return fix


def run_gru(gru, inputs, state, direction=""):
    """Every state, by the equations in PyTorch's manual."""
    names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    w_input, w_state, b_input, b_state = (getattr(gru, f"{name}_l0{direction}") for name in names)
    states = []
    for x in inputs:
        x_r, x_z, x_n = (w_input @ x + b_input).chunk(3)
        h_r, h_z, h_n = (w_state @ state + b_state).chunk(3)
        update = (x_z + h_z).sigmoid()
        state = (1 - update) * (x_n + (x_r + h_r).sigmoid() * h_n).tanh() + update * state
        states.append(state)
    return states


def topic_terms(model, context):
    """The two terms of equation 7, and the topic usage t of equation 1."""
    topic_model = model.prior.topic_model
    beta = topic_model.beta()
    words = [word for word in context.tolist() if word < beta.shape[1]]
    bag = torch.tensor([words.count(word) for word in range(beta.shape[1])], dtype=torch.float)
    mean, log_var = topic_model.encoder.network(bag.log1p()).chunk(2)
    deviation = (log_var / 2).exp()
    usage = topic_model.mix(mean + deviation * NOISE).softmax(0)
    log_likelihood = sum((usage @ beta[:, word]).log() for word in words)  # equation 3
    return log_likelihood, kl_divergence(Normal(mean, deviation), Normal(0, 1)).sum(), usage


def sentence_terms(model, words, usage):
    """log p(y | z_K) and U_KL of equation 14."""
    decoder, size = model.decoder, model.latent
    embedded = EMBEDDING_GAIN * decoder.embedding.weight[words]
    zeros = torch.zeros(model.architecture.network.hidden)
    ahead = run_gru(model.encoder.rnn, embedded[1:], zeros)[-1]
    back = run_gru(model.encoder.rnn, embedded[1:].flip(0), zeros, "_reverse")[-1]
    vector = torch.cat([ahead, back])
    logits, means, log_vars = model.to_posterior.linear(vector).view(len(usage), -1).split([1, size, size], 1)
    pi = logits[:, 0].softmax(0)

    flow = torch.eye(size)
    for layer in model.to_posterior.flow.layers:
        vector = layer(vector)
        flow = (torch.eye(size) - 2 * torch.outer(vector, vector) / vector.dot(vector)) @ flow  # equation 13

    roots = model.beta().sqrt()
    prior_means, prior_log_vars = model.prior.to_gaussian(roots - roots.mean(0)).chunk(2, 1)
    seen = torch.eye(size) if model.architecture.ignores_flow else flow
    kl = kl_divergence(Categorical(pi), Categorical(usage))  # equation 12
    for topic, weight in enumerate(pi):
        posterior = MultivariateNormal(seen @ means[topic], seen @ log_vars[topic].exp().diag() @ seen.T)
        prior = MultivariateNormal(prior_means[topic], prior_log_vars[topic].exp().diag())
        kl = kl + weight * kl_divergence(posterior, prior)

    z = flow @ (means[COMPONENT] + (log_vars[COMPONENT] / 2).exp() * NOISE)
    states = run_gru(decoder.rnn, [torch.cat([x, z]) for x in embedded[:-1]], decoder.start(z).tanh())
    log_likelihood = 0
    for state, word in zip(states, words[1:], strict=True):  # equation 5
        log_likelihood += (decoder.output.weight @ state + decoder.output.bias).log_softmax(0)[word]
    return log_likelihood, kl


def diversity(beta):
    """R of section 3.3. The angle of a topic with itself is 0."""
    angles = [
        0 if i == j else math.acos(F.cosine_similarity(beta[i], beta[j], 0).item())
        for i in range(len(beta))
        for j in range(len(beta))
    ]
    mean = sum(angles) / len(angles)
    return mean - sum((angle - mean) ** 2 for angle in angles) / len(angles)


@pytest.mark.parametrize("kl_weight", [0, 0.3, 1])
@pytest.mark.parametrize("flow_as_printed", [False, True])
def test_the_loss_is_equation_14_negated_less_the_diversity(kl_weight, flow_as_printed, corpus, fixed_draws):
    model = random_model("tgvae", corpus, noise=0.15, free_flow=flow_as_printed).train()
    pieces = model.pieces(corpus.splits["valid"])
    batch = pieces.batch(torch.as_tensor(pieces.by_length[6][:8]), 6)
    assert (batch.targets[-1] == END).all() and (batch.context < pieces.padding).any()
    fixed_draws()

    expected = 0
    with torch.no_grad():
        for words, context in zip(batch.words.T, batch.context, strict=True):
            document, topic_kl, usage = topic_terms(model, context)
            sentence, sentence_kl = sentence_terms(model, words, usage)
            topic_bound = document - kl_weight * topic_kl  # equation 7
            bound = topic_bound + sentence - kl_weight * sentence_kl  # equation 14
            expected -= bound.item() + 0.1 * diversity(model.beta())
    assert 8 * 0.1 * diversity(model.beta()) > 0.3  # so that a wrong sign is far outside the tolerance
    assert model.loss(batch, torch.tensor(kl_weight)).item() == pytest.approx(expected, abs=0.01)
