"""`tgvae`: the paper's model. A VAE whose prior has one Gaussian for each topic of a neural topic model."""

from tgvae.models.parts.prior import Prior
from tgvae.models.parts.topic_prior import TopicPrior
from tgvae.models.vae import VAE


class TGVAE(VAE):
    def make_prior(self) -> Prior:
        return TopicPrior(self.architecture, self.lexicon)


MODEL = TGVAE
