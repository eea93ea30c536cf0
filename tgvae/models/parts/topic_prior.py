"""The topic-guided prior, equation 4: one Gaussian for each topic, weighted by the topic model."""

import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.models.batches import Batch
from tgvae.models.parts.mixture import Mixture
from tgvae.models.parts.prior import Prior
from tgvae.models.parts.topic_model import NeuralTopicModel, feed_forward


class TopicPrior(Prior):
    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        assert architecture.latent and architecture.topic_model
        super().__init__(architecture.latent.size)
        settings, words, self.topics = architecture.topic_model, len(lexicon.topic_words), architecture.topics
        self.topic_model = NeuralTopicModel(words, settings.hidden, self.topics, settings.diversity)
        self.to_gaussian = feed_forward(words, settings.hidden, 2 * architecture.latent.size)

    def forward(self, batch: Batch, kl_weight: Tensor | float = 1) -> tuple[Mixture, Tensor | float]:
        beta = self.beta()
        if not self.training:
            return self.mixture(self.topic_model.expected_log_usage(batch.context), beta), 0.0
        log_usage, loss = self.topic_model(batch.context, beta, kl_weight)
        return self.mixture(log_usage, beta), loss

    def unconditional(self, count: int) -> Mixture:
        theta = torch.randn(count, self.topics, device=self.zeros.device)
        return self.mixture(self.topic_model.log_usage(theta), self.beta())

    def beta(self) -> Tensor:
        return self.topic_model.beta()

    def mixture(self, log_usage: Tensor, beta: Tensor) -> Mixture:
        # Raw probabilities are so small that all topics would get nearly the same component.
        roots = (beta + 1e-12).sqrt()
        mean, log_var = self.to_gaussian(roots - roots.mean(0)).float()[None].chunk(2, 2)
        return Mixture(log_usage, mean, log_var)
