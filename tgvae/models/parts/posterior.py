"""The approximate posterior q(z | y): a sentence encoder, a mixture and a Householder flow (section 3.1)."""

import torch
from torch import Tensor, nn

from tgvae.device import full_precision
from tgvae.kernels.gru import GRU, Distinct
from tgvae.kernels.reflections import product_of_reflections
from tgvae.models.parts.mixture import Mixture


class Encoder(nn.Module):
    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        self.rnn = GRU(embedding, hidden, bidirectional=True)

    def forward(self, embedded: Tensor | Distinct) -> Tensor:
        """[L, B, E] -> [B, 2H], the last state of each direction."""
        return self.rnn.last_states(embedded)


class HouseholderFlow(nn.Module):
    def __init__(self, features: int, latent: int, steps: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(latent if k else features, latent) for k in range(steps))

    def forward(self, vector: Tensor) -> Tensor:
        """[B, features] -> H = H_K ... H_1, [B, Z, Z] (equation 13). Each v_k is linear in the one before."""
        with full_precision(vector.device):  # rounding would leave H only roughly orthogonal
            vector, vectors = vector.float(), []
            for layer in self.layers:
                vector = layer(vector)
                vectors.append(vector)
            return product_of_reflections(torch.stack(vectors, 1))


class Posterior(nn.Module):
    def __init__(self, features: int, components: int, latent: int, flows: int) -> None:
        super().__init__()
        self.sizes = [1, latent, latent]
        self.linear = nn.Linear(features, components * sum(self.sizes))
        nn.init.zeros_(self.linear.weight)
        self.flow = HouseholderFlow(features, latent, flows) if flows else None

    def forward(self, encoded: Tensor) -> Mixture:
        parameters = self.linear(encoded).float().unflatten(1, (-1, sum(self.sizes)))  # [B, T, 1 + 2Z]
        logits, mean, log_var = parameters.split(self.sizes, 2)
        return Mixture(
            logits[..., 0].log_softmax(1), mean, log_var, self.flow(encoded) if self.flow else None
        )
