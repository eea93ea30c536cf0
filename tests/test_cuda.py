"""What only a GPU can show. These tests need neither Snakemake nor NLTK."""

import pytest
import torch
import torch.nn.functional as F

from tests import synthetic
from tgvae.config.decoding import Search
from tgvae.decoding.caption import describe
from tgvae.decoding.sampler import sample
from tgvae.decoding.summarise import summary_ids
from tgvae.device import fast_arithmetic, seeded
from tgvae.doctor.graphs import compared
from tgvae.kernels.scoring import Scorer
from tgvae.kernels.softmax import target_log_probs
from tgvae.models import store
from tgvae.models.likelihood import measure
from tgvae.training.stepper import Stepper
from tgvae.training.trainer import batches, fit

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(("architecture", "corpus"), synthetic.every_kind())
def test_graphs_match_eager_training_with_annealing(architecture, corpus, monkeypatch):
    capture = Stepper._capture

    def capture_aside(stepper):
        """Both runs then draw the same noise. Otherwise they would differ as much as two seeds do."""
        with seeded(0):
            return capture(stepper)

    monkeypatch.setattr(Stepper, "_capture", capture_aside)
    eager, graphs = (
        fit(synthetic.run(architecture, steps=200, batch=32, cuda_graphs=on), corpus)[1] for on in (0, 1)
    )
    assert graphs["cuda_graphs"] and not eager["cuda_graphs"]
    assert graphs["curve"][-1]["valid_ppl"] == pytest.approx(eager["curve"][-1]["valid_ppl"], rel=0.01)


def test_a_graph_follows_the_learning_rate_and_the_kl_weight(corpus):
    model = synthetic.random_model("tgvae", corpus).cuda().train()
    before = model.decoder.output.weight.detach().clone()
    stepper = Stepper(model, model.pieces(corpus.splits["train"]), 32, cuda_graphs=True)
    batch, losses = next(batches(stepper.pieces, 32, 0)), []
    for kl_weight in (0, 1000):
        stepper(*batch, 0, kl_weight)
        losses.append(stepper.take_loss())
    assert losses[1] > 2 * losses[0]
    assert torch.equal(model.decoder.output.weight, before)
    stepper(*batch, 0.01, 1)
    assert not torch.equal(model.decoder.output.weight, before)


@pytest.mark.parametrize(("architecture", "corpus"), synthetic.every_kind())
def test_a_model_from_a_gpu_works_on_a_cpu(architecture, corpus, tmp_path):
    model = fit(synthetic.run(architecture), corpus)[0]
    store.save(model, tmp_path)
    both = (model, store.load(tmp_path, torch.device("cpu")))
    gpu, cpu = (measure(m, m.pieces(corpus.splits["valid"]), 50, 0).log_likelihood.sum() for m in both)
    assert gpu == pytest.approx(cpu, rel=0.01)
    if architecture.summary:
        assert all(summary_ids(model, corpus.splits["valid"], Search()))
    elif architecture.vision:
        assert describe(model, torch.zeros(6, device="cuda"), Search(), {"fisha": 1})["caption"]
    else:
        assert all(sample(model, 10))


def output_layer():
    """Features, weights, biases and likely targets. No size is a multiple of 8."""
    features, weight = torch.randn(7, 301, 37).cuda(), torch.randn(20_001, 37).cuda() / 6
    bias = -torch.arange(1.0, 20_002).log().cuda()  # Zipf's law
    targets = torch.distributions.Categorical(logits=F.linear(features, weight, bias)).sample()
    return features, weight, bias, targets


def exact_log_probs(features, weight, bias, targets):
    logits = F.linear(features.double(), weight.double(), bias.double())
    return logits.log_softmax(2).gather(2, targets[..., None])[..., 0]


def test_the_scorer_is_near_float64():
    features, weight, bias, targets = output_layer()
    errors = Scorer(weight, bias)(features, targets) - exact_log_probs(features, weight, bias, targets)
    assert errors.mean().abs() < 2e-4
    assert errors.abs().max() < 0.02


def test_the_gradient_of_the_loss_is_near_float64():
    *inputs, targets = output_layer()
    inputs = [tensor.requires_grad_() for tensor in inputs]
    with fast_arithmetic(targets.device):
        ours = target_log_probs(*inputs, targets)
    both = (torch.autograd.grad(each.sum(), inputs) for each in (ours, exact_log_probs(*inputs, targets)))
    for found, expected in zip(*both, strict=True):
        assert (found - expected).norm() < 0.05 * expected.norm()


def test_the_doctor_finds_that_graphs_agree():
    found = list(compared(torch.device("cuda")))
    assert all(is_fine for is_fine, _ in found), found
