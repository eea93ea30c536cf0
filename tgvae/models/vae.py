"""`vae`: the sentence VAE of Bowman et al. (2016). It is `tgvae` with the prior N(0, I)."""

from tgvae.models.parts.prior import Prior
from tgvae.models.tgvae import TGVAE


class VAE(TGVAE):
    def make_prior(self) -> Prior:
        return Prior(self.latent)


MODEL = VAE
