import math

import pytest
import torch
from torch.distributions import Categorical, MixtureSameFamily, MultivariateNormal, kl_divergence

from tgvae.kernels.reflections import product_of_reflections
from tgvae.models.parts.mixture import Mixture
from tgvae.models.tgvae import HouseholderFlow, kl_bound

T, Z = 3, 4


@torch.no_grad()
def random_mixture(flows=0):
    rotation = HouseholderFlow(5, Z, flows)(torch.randn(1, 5)) if flows else None
    return Mixture(torch.randn(1, T).log_softmax(1), torch.randn(1, T, Z), torch.randn(1, T, Z), rotation)


def as_torch(mixture):
    """The same distribution, with its full covariance matrices written out."""
    h = torch.eye(Z) if mixture.rotation is None else mixture.rotation[0]
    gaussians = MultivariateNormal(mixture.mean[0] @ h.T, h @ mixture.log_var[0].exp().diag_embed() @ h.T)
    return MixtureSameFamily(Categorical(logits=mixture.log_weights[0]), gaussians)


def draws(mixture, count=100_000):
    many = mixture._replace(log_weights=mixture.log_weights.expand(count, -1))
    return many.draw(many.choose())


def test_flow_is_equation_13_step_by_step():
    flow, vector, z = HouseholderFlow(5, Z, 3), torch.randn(2, 5), torch.randn(2, Z)
    rotated = (flow(vector) @ z[..., None])[..., 0]
    for layer in flow.layers:
        vector = layer(vector)
        z = z - 2 * vector * ((vector * z).sum(1) / (vector * vector).sum(1))[:, None]
    torch.testing.assert_close(rotated, z)


@pytest.mark.parametrize("flows", [0, 1, 10])
def test_density_after_the_flow(flows):
    mixture, z = random_mixture(flows), torch.randn(50, Z)
    torch.testing.assert_close(
        mixture.log_joint(z).logsumexp(1), as_torch(mixture).log_prob(z), atol=1e-4, rtol=0
    )


def test_a_draw_is_from_one_component():
    mixture = random_mixture(flows=3)
    ours, reference = draws(mixture), as_torch(mixture).sample((100_000,))
    torch.testing.assert_close(ours.mean(0), reference.mean(0), atol=0.03, rtol=0)
    torch.testing.assert_close(ours.T.cov(), reference.T.cov(), atol=0.05, rtol=0.03)


def test_even_choice_is_unbiased():
    weights = torch.tensor([0.05, 0.25, 0.7])
    mixture = random_mixture()._replace(log_weights=weights.log().expand(20_000, -1))
    torch.testing.assert_close(mixture.choose_evenly(3).mean((0, 1)), weights, atol=0.005, rtol=0)


@pytest.mark.parametrize("flows", [0, 1, 2, 10])
def test_bound_is_equation_10_and_at_least_the_true_kl(flows):
    for _ in range(5):
        posterior, prior = random_mixture(flows), random_mixture()
        q, p, z = as_torch(posterior), as_torch(prior), draws(posterior, 20_000)
        gaussians = kl_divergence(q.component_distribution, p.component_distribution)
        expected = kl_divergence(q.mixture_distribution, p.mixture_distribution)
        expected += q.mixture_distribution.probs @ gaussians
        assert kl_bound(posterior, prior).item() == pytest.approx(expected.item(), rel=1e-4)
        assert kl_bound(posterior, prior) >= (q.log_prob(z) - p.log_prob(z)).mean()


def test_equation_12_as_printed_is_no_bound():
    prior = random_mixture()
    posterior = prior._replace(rotation=random_mixture(flows=3).rotation)
    z = draws(posterior)
    true_kl = (as_torch(posterior).log_prob(z) - as_torch(prior).log_prob(z)).mean()
    assert kl_bound(posterior._replace(rotation=None), prior).item() == pytest.approx(0, abs=1e-5)
    assert 0.1 < true_kl <= kl_bound(posterior, prior)


def toy_bounds(y):
    """The model of docs/flow.md, at points [B, 2]: the printed bound, the corrected one and the truth."""
    m, rows = torch.tensor([3.0, 0]), len(y)
    prior = Mixture(torch.zeros(rows, 1), m.expand(rows, 1, 2), torch.zeros(rows, 1, 2))
    normal = m - 3 * y / y.norm(dim=1, keepdim=True)
    posterior = prior._replace(rotation=product_of_reflections(normal[:, None]))
    reconstruction = -math.log(2 * math.pi) - ((y - posterior.expectation()).square().sum(1) + 2) / 2
    printed = reconstruction - kl_bound(posterior._replace(rotation=None), prior)
    corrected = reconstruction - kl_bound(posterior, prior)
    return printed, corrected, MultivariateNormal(m, 2 * torch.eye(2)).log_prob(y)


def test_the_printed_bound_exceeds_a_known_likelihood():
    values = [value.item() for value in toy_bounds(torch.tensor([[-3.0, 0]]))]
    assert values == pytest.approx([-2.84, -20.84, -11.53], abs=0.01)

    side = torch.arange(-12, 12, 0.1) + 0.05
    printed, corrected, true = toy_bounds(torch.cartesian_prod(side, side))
    assert (corrected < true).all()
    assert [0.01 * each.exp().sum().item() for each in (printed, true)] == pytest.approx([2.77, 1], abs=0.01)
