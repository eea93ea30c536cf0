"""Each fast layer against the plain one that it replaces, in values and in gradients."""

import math
from itertools import product
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from tgvae.device import has_bfloat16
from tgvae.kernels import scoring, softmax
from tgvae.kernels.dropout import Dropout
from tgvae.kernels.gru import GRU, Distinct
from tgvae.kernels.products import linear
from tgvae.kernels.scoring import Scorer
from tgvae.kernels.softmax import target_log_probs


def plain_log_probs(features, weight, bias, targets):
    return F.linear(features, weight, bias).log_softmax(-1).gather(-1, targets[..., None])[..., 0]


def gradients(outputs, inputs):
    """Of a fixed random sum of the outputs, in which each counts differently."""
    random = torch.Generator().manual_seed(0)
    total = sum((output.float() * torch.randn(output.shape, generator=random)).sum() for output in outputs)
    return torch.autograd.grad(total, inputs)


def relative_error(found, expected):
    return ((found - expected).norm() / expected.norm()).item()


@pytest.mark.parametrize("kept_chunks", [0, 2, 100])
def test_target_log_probs_equal_torch_whether_chunks_are_kept_or_recomputed(kept_chunks, monkeypatch):
    monkeypatch.setattr(softmax, "CHUNK", {"cpu": 256})
    monkeypatch.setattr(softmax, "MIN_ROWS", 1)
    monkeypatch.setattr(softmax, "KEPT_CHUNKS", kept_chunks)
    inputs = [torch.randn(*shape, requires_grad=True) for shape in ((5, 3, 6), (61, 6), (61,))]
    targets = torch.randint(61, (5, 3))
    ours, plain = target_log_probs(*inputs, targets), plain_log_probs(*inputs, targets)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(gradients([ours], inputs), gradients([plain], inputs))


@pytest.mark.parametrize(("gap", "bfloat16"), list(product([96, 1024], [False, True])))
def test_a_target_far_below_the_largest_logit_has_a_finite_loss(gap, bfloat16):
    features = torch.ones(1, 1, 1, requires_grad=True)
    weight = torch.tensor([[0.0], [gap]], requires_grad=True)
    with torch.autocast("cpu", torch.bfloat16, bfloat16):
        log_prob = target_log_probs(features, weight, torch.zeros(2), torch.tensor([[0]]))
    log_prob.sum().backward()
    assert log_prob.item() == -gap
    assert features.grad.item() == -gap and weight.grad.tolist() == [[1], [-1]]


def test_every_product_has_a_vocabulary_and_a_width_that_are_multiples_of_8(monkeypatch):
    shapes = []
    monkeypatch.setattr(
        softmax, "linear", lambda rows, columns: shapes.append(columns.shape) or rows @ columns.T
    )
    target_log_probs(torch.randn(2, 3, 5), torch.randn(11, 5), torch.randn(11), torch.zeros(2, 3).long())
    assert shapes and all(side % 8 == 0 for shape in shapes for side in shape)


@pytest.fixture(params=[torch.float32, torch.bfloat16])
def scoring_dtype(request, monkeypatch):
    """As on a CPU without bfloat16, and on one with it."""
    monkeypatch.setattr(scoring, "fast_dtype", lambda device: request.param)
    monkeypatch.setattr(scoring, "TILE", {"cpu": (64, 256)})
    return request.param


def test_the_scorer_gives_the_float32_perplexity(scoring_dtype):
    features, weight = torch.randn(20, 25, 32), torch.randn(3000, 32) / 3
    bias = -torch.arange(1.0, 3001).log()  # Zipf's law
    targets = torch.distributions.Categorical(logits=F.linear(features, weight, bias)).sample()
    assert (targets >= scoring.COMMON_WORDS).any()
    errors = Scorer(weight, bias)(features, targets) - plain_log_probs(features, weight, bias, targets)
    assert errors.mean().abs() < 2e-4
    assert errors.abs().max() < (1e-5 if scoring_dtype == torch.float32 else 0.02)


@pytest.mark.parametrize("shift", [-500, 500])
def test_the_scorer_takes_logits_of_any_size(shift, scoring_dtype):
    inputs = torch.randn(5, 3, 6), 10 * torch.randn(1200, 6), torch.randn(1200) + shift
    targets = torch.randint(1200, (5, 3))
    found = Scorer(*inputs[1:])(inputs[0], targets)
    torch.testing.assert_close(found, plain_log_probs(*inputs, targets), rtol=1e-5, atol=1e-3)


@pytest.mark.parametrize(
    ("bidirectional", "distinct", "with_constant", "with_state"), list(product([False, True], repeat=4))
)
def test_the_gru_equals_torch(bidirectional, distinct, with_constant, with_state):
    gru = GRU(7 if with_constant else 5, 6, bidirectional=bidirectional)
    vectors, places = torch.randn(4, 5, requires_grad=True), torch.randint(4, (9, 3))
    constant = torch.randn(3, 2, requires_grad=True) if with_constant else None
    state = torch.randn(2 if bidirectional else 1, 3, 6, requires_grad=True) if with_state else None
    inputs = [tensor for tensor in (vectors, constant, state, *gru.parameters()) if tensor is not None]

    ours = gru(Distinct(vectors, places) if distinct else vectors[places], state, constant)
    whole = torch.cat([vectors[places], constant.expand(9, -1, -1)], 2) if with_constant else vectors[places]
    plain = nn.GRU.forward(gru, whole, state)
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(gradients(ours, inputs), gradients(plain, inputs))


def test_the_gru_in_bfloat16_is_near_float32_also_for_a_word_that_stands_everywhere():
    gru, vectors = GRU(16, 32, bidirectional=True), torch.randn(3, 16, requires_grad=True)
    places, inputs = torch.randint(3, (30, 200)), [vectors, *gru.parameters()]
    with torch.autocast("cpu", torch.bfloat16):
        ours = gru.last_states(Distinct(vectors, places))
    plain = torch.cat(tuple(nn.GRU.forward(gru, vectors[places])[1]), 1)
    assert relative_error(ours, plain) < 0.01
    for found, expected in zip(
        *(torch.autograd.grad(s.float().sum(), inputs) for s in (ours, plain)), strict=True
    ):
        assert relative_error(found, expected) < 0.02


@pytest.mark.parametrize("rate", [0.05, 0.4])
def test_dropout_drops_its_share_in_every_place_and_keeps_the_mean(rate):
    dropout, ones = Dropout(rate), torch.ones(40_000, 4)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - rate)], rel=1e-4)
    assert math.isclose((dropped[:, 0] * dropped[:, 1]).mean(), 1, abs_tol=0.03)  # they are independent
    assert torch.equal(dropout.eval()(ones), ones)


@torch.no_grad()
def test_linear_equals_torch_however_the_weights_lie_in_memory(monkeypatch):
    monkeypatch.setattr("tgvae.kernels.products.PREFERS_ONEDNN", torch.backends.mkldnn.is_available())
    inputs, bias = torch.randn(2, 3, 5), torch.randn(4)
    for weight in (torch.randn(4, 5), torch.randn(5, 4).T, torch.randn(4, 9)[:, 2:7]):
        torch.testing.assert_close(linear(inputs, weight, bias), F.linear(inputs, weight, bias))


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="needs Linux")
def test_pytorchs_private_test_for_bfloat16_agrees_with_the_system():
    assert has_bfloat16("cpu") == ("avx512_bf16" in Path("/proc/cpuinfo").read_text())
