"""A mixture prior over topics that were fitted beforehand: one Gaussian each, and one for the background."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.device import full_precision
from tgvae.models.batches import Batch
from tgvae.models.parts.mixture import Mixture
from tgvae.models.parts.prior import Prior

NEAR = 12  # topic words: about the last sentence or two
DOUBT = 3  # words' worth of pull towards no topic at all


class FittedPrior(Prior):
    topics: Tensor  # [T, D]
    shares: Tensor  # [D + 1, T]: p(topic | word), and zeros for padding

    def __init__(self, topics: int, words: int, latent: int, background: bool) -> None:
        super().__init__(latent)
        self.background = 1 if background else 0  # components that belong to no topic
        self.register_buffer("topics", torch.full((topics, words), 1 / words))
        self.register_buffer("shares", torch.zeros(words + 1, topics))
        components = topics + self.background
        self.mean = nn.Parameter(torch.randn(1, components, latent) / 2)
        self.log_var = nn.Parameter(torch.full((1, components, latent), -2.0))
        self.trust = nn.Parameter(torch.tensor([[1.0], [0.5]]))  # in the whole context, and in its end
        self.related = nn.Parameter(torch.zeros(2 * topics, components))  # one topic foretells another
        self.bias = nn.Parameter(
            F.pad(torch.zeros(topics), (0, self.background), value=math.log(topics or 1))
        )

    def adopt(self, beta: Tensor) -> None:
        self.topics.copy_(beta)
        self.shares[:-1] = (beta / beta.sum(0)).T

    def beta(self) -> Tensor | None:
        return self.topics if len(self.topics) else None

    def forward(self, batch: Batch, kl_weight: Tensor | float = 1) -> tuple[Mixture, Tensor | float]:
        votes = self.shares[batch.context]  # [B, C, T]
        return self._mixture(torch.stack([votes.sum(1), votes[:, -NEAR:].sum(1)], 1)), 0.0

    def unconditional(self, count: int) -> Mixture:
        return self._mixture(self.shares.new_zeros(count, 2, len(self.topics)))

    def _mixture(self, votes: Tensor) -> Mixture:
        """From the topics' votes [B, 2, T] in the whole context and in its end."""
        with full_precision(votes.device):
            usage = votes / (votes.sum(2, keepdim=True) + DOUBT)
            own = (self.trust * (usage * len(self.topics) + 0.5).log()).sum(1)
            logits = F.pad(own, (0, self.background)) + usage.flatten(1) @ self.related + self.bias
        return Mixture(logits.log_softmax(1), self.mean, self.log_var)
