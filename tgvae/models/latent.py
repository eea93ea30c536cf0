"""What the models with a latent code share, whether they generate or summarise."""

import torch
from torch import Tensor

from tgvae.models.base import Model
from tgvae.models.parts.prior import Prior


class LatentModel(Model):
    latent: int  # the size of z
    prior: Prior

    def make_prior(self) -> Prior:
        return Prior(self.latent)

    def beta(self) -> Tensor | None:
        return self.prior.beta()

    @torch.no_grad()
    def components(self) -> dict[str, list[list[float]]]:
        if not (topics := self.architecture.topics):
            return {}
        prior = self.prior.unconditional(1)
        parts = {"mean": prior.mean, "deviation": (prior.log_var / 2).exp()}
        return {name: part[0, :topics].double().round(decimals=4).tolist() for name, part in parts.items()}
