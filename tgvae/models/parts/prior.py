"""The plain prior over z, which also shows what any prior offers."""

import torch
from torch import Tensor, nn

from tgvae.models.batches import Batch
from tgvae.models.parts.mixture import Mixture


class Prior(nn.Module):
    """N(0, I), as a mixture of one component."""

    zeros: Tensor

    def __init__(self, latent: int) -> None:
        super().__init__()
        self.register_buffer("zeros", torch.zeros(1, 1, latent), persistent=False)

    def forward(self, batch: Batch, kl_weight: Tensor | float = 1) -> tuple[Mixture, Tensor | float]:
        """p(z | context), and in training the loss of whatever inferred it."""
        return self.unconditional(len(batch.context)), 0.0

    def unconditional(self, count: int) -> Mixture:
        return Mixture(self.zeros.new_zeros(count, 1), self.zeros, self.zeros)

    def beta(self) -> Tensor | None:
        return None
