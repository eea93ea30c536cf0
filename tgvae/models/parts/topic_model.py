"""The neural topic model (sections 2.1 and 3.3)."""

from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.device import full_precision
from tgvae.models.batches import bag_of_words

# Adam moves a weight by about the learning rate a step, and a topic's logits have to travel several nats.
LOGIT_GAIN = 30.0
USAGE_DRAWS = 32


def feed_forward(*sizes: int) -> nn.Sequential:
    layers = [module for a, b in pairwise(sizes) for module in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class GaussianEncoder(nn.Module):
    """q(theta | d), against the prior N(0, I)."""

    def __init__(self, words: int, hidden: int, size: int) -> None:
        super().__init__()
        self.network = feed_forward(words, hidden, hidden, 2 * size)

    def forward(self, bag: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Counts [B, D] -> mean [B, T], standard deviation [B, T] and the summed KL."""
        mean, log_var = self.network(bag.log1p()).float().chunk(2, 1)
        return mean, (log_var / 2).exp(), (mean**2 + log_var.exp() - log_var - 1).sum() / 2

    @torch.no_grad()
    def rotate_mean(self, rotation: Tensor) -> None:
        """From now on the mean is `mean @ rotation`. This leaves the deviation unfit for training."""
        for weights in self.network[-1].parameters():
            mean = weights[: len(rotation)]
            mean.copy_(rotation.T @ mean)


class NeuralTopicModel(nn.Module):
    fixed_noise: Tensor

    def __init__(self, words: int, hidden: int, topics: int, diversity: float) -> None:
        super().__init__()
        self.diversity = diversity
        self.encoder = GaussianEncoder(words, hidden, topics)
        self.mix = nn.Linear(topics, topics)  # W and b of g(theta)
        nn.init.eye_(self.mix.weight)
        self.logits = nn.Parameter(torch.randn(topics, words) * 0.1 / LOGIT_GAIN)
        noise = torch.randn(USAGE_DRAWS // 2, 1, topics)
        self.register_buffer("fixed_noise", torch.cat([noise, -noise]))

    def beta(self) -> Tensor:
        """[T, D]"""
        return (self.logits * LOGIT_GAIN).softmax(1)

    def log_usage(self, theta: Tensor) -> Tensor:
        """log t = log g(theta), equation 1."""
        with full_precision(theta.device):
            return self.mix(theta).log_softmax(-1)

    def forward(self, context: Tensor, beta: Tensor, kl_weight: Tensor | float) -> tuple[Tensor, Tensor]:
        """log t [B, T] for one draw of theta, and the summed loss: -L_t of equation 7, less the diversity."""
        bag = bag_of_words(context, beta.shape[1])
        mean, deviation, kl = self.encoder(bag)
        log_usage = self.log_usage(mean + deviation * torch.randn_like(mean))
        with full_precision(bag.device):
            # Equation 3, for each word of the context. Padding gets the probability 1.
            probabilities = (log_usage.exp() @ F.pad(beta, (0, 1), value=1)).gather(1, context)
            reconstruction = (probabilities + 1e-12).log().sum()
            diversity = self.diversity * len(bag) * angular_diversity(beta)
        return log_usage, kl_weight * kl - reconstruction - diversity

    def expected_log_usage(self, context: Tensor) -> Tensor:
        """log E[t] over fixed draws of theta. The prior is linear in t, so this integrates theta out."""
        mean, deviation, _ = self.encoder(bag_of_words(context, self.logits.shape[1]))
        return self.log_usage(mean + deviation * self.fixed_noise).logsumexp(0).log_softmax(1)


def angular_diversity(beta: Tensor) -> Tensor:
    """R of section 3.3: the mean less the variance of the angles between all T x T pairs of topics."""
    unit = F.normalize(beta, dim=1)
    angles = (unit @ unit.T).clamp(max=1 - 1e-6).acos()  # the slope of acos is infinite at 1
    return angles.mean() - angles.var(correction=0)
