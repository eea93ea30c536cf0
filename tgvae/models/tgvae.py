"""`tgvae`: the paper's model. A VAE whose prior has one Gaussian for each topic of a neural topic model."""

import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.models.batches import Batch, bag_of_words
from tgvae.models.parts.mixture import Mixture
from tgvae.models.parts.topic_model import NeuralTopicModel, TopicPrior
from tgvae.models.vae import VAE


class TGVAE(VAE):
    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        settings, words = architecture.topic_model, len(lexicon.topic_words)
        assert settings
        self.topic_model = NeuralTopicModel(words, settings.hidden, architecture.topics, settings.diversity)
        self.to_prior = TopicPrior(words, settings.hidden, self.latent)

    def beta(self) -> Tensor:
        return self.topic_model.beta()

    def mixture(self, log_usage: Tensor, beta: Tensor) -> Mixture:
        return self.to_prior(log_usage, beta)

    def unconditional_prior(self, count: int) -> Mixture:
        theta = torch.randn(count, self.architecture.topics, device=self.device)
        return self.mixture(self.topic_model.log_usage(theta), self.beta())

    def prior(self, batch: Batch, kl_weight: Tensor | float = 1) -> tuple[Mixture, Tensor | float]:
        beta = self.beta()
        bag = bag_of_words(batch.context, beta.shape[1])
        if not self.training:
            return self.mixture(self.topic_model.expected_log_usage(bag), beta), 0.0
        log_usage, loss = self.topic_model(bag, beta, kl_weight)
        return self.mixture(log_usage, beta), loss


MODEL = TGVAE
