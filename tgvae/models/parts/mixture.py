"""Mixtures of Gaussians: drawing from them, and their densities."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor


class Mixture(NamedTuple):
    """Component i is N(H mean_i, H diag(exp log_var_i) H^T), where H is `rotation` or else the identity."""

    log_weights: Tensor  # [B, T]
    mean: Tensor  # [B or 1, T, Z]
    log_var: Tensor  # [B or 1, T, Z]
    rotation: Tensor | None = None  # [B, Z, Z], orthogonal

    def draw(self, choice: Tensor) -> Tensor:
        """[B, Z]. A one-hot `choice` [B, T] draws from that component; other weights average draws."""
        noise = torch.randn(*choice.shape, self.mean.shape[2], device=choice.device)
        return self._rotate((choice[..., None] * (self.mean + noise * (self.log_var / 2).exp())).sum(1))

    def expectation(self) -> Tensor:
        return self._rotate((self.log_weights.exp()[..., None] * self.mean).sum(1))

    def _rotate(self, z: Tensor) -> Tensor:
        return z if self.rotation is None else (self.rotation * z[:, None]).sum(2)

    def choose(self) -> Tensor:
        """[B, T]: an exact one-hot draw of a component, with a straight-through gradient."""
        return F.gumbel_softmax(self.log_weights, hard=True)

    def choose_evenly(self, count: int) -> Tensor:
        """[count, B, T] one-hot draws that follow the weights closely (systematic sampling; unbiased)."""
        rows, components = self.log_weights.shape
        offset = torch.rand(rows, 1, device=self.mean.device)
        levels = (torch.arange(count, device=offset.device) + offset) / count
        chosen = torch.searchsorted(self.log_weights.exp().cumsum(1), levels, right=True)
        return F.one_hot(chosen.T.clamp(max=components - 1), components).float()

    def log_joint(self, z: Tensor) -> Tensor:
        """[B, T]: log p(component, z). H preserves volume, so equation 8 has no determinant."""
        if self.rotation is not None:
            z = (self.rotation * z[..., None]).sum(1)
        distance = (z[:, None] - self.mean) ** 2 * (-self.log_var).exp()
        return self.log_weights - (distance + self.log_var + math.log(2 * math.pi)).sum(2) / 2

    def log_density(self, z: Tensor) -> Tensor:
        """[B]"""
        return self.log_joint(z).logsumexp(1)
