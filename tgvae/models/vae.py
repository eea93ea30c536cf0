"""`vae`: the sentence VAE of Bowman et al. (2016), with a Householder flow for K > 0."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.device import full_precision
from tgvae.models.base import Evidence
from tgvae.models.batches import Batch
from tgvae.models.latent import LatentModel
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.mixture import Mixture, kl_bound
from tgvae.models.parts.posterior import Encoder, Posterior


class VAE(LatentModel):
    """Written for a prior that is any mixture. Its own has one component, N(0, I)."""

    background_components = 0  # those of the prior that belong to no topic

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.latent
        self.latent = architecture.latent.size
        self.make_coders()
        self.prior = self.make_prior()

    def make_coders(self) -> None:
        network, components = self.architecture.network, max(1, self.architecture.topics)
        self.decoder = Decoder(network, len(self.lexicon.words), self.latent)
        self.encoder = Encoder(network.embedding, network.hidden)
        self.to_posterior = Posterior(2 * network.hidden, components, self.latent, self.architecture.flows)

    def posterior(self, batch: Batch, prior: Mixture) -> Mixture:
        return self.to_posterior(self.encoder(self.decoder.embed_distinct(batch.targets)))

    def expected_code(self, batch: Batch) -> Tensor:
        return self.posterior(batch, self.prior(batch)[0]).expectation()

    def code(self, z: Tensor, choice: Tensor) -> Tensor:
        """What the decoder sees of a draw `z` from the component `choice`."""
        return z

    def log_density(self, mixture: Mixture, z: Tensor, choice: Tensor) -> Tensor:
        """[B]: the density of what the decoder sees."""
        return mixture.log_joint(z).logsumexp(1)

    def training_kl(self, posterior: Mixture, prior: Mixture) -> Tensor:
        if self.architecture.ignores_flow:
            posterior = posterior._replace(rotation=None)
        return kl_bound(posterior, prior)

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        """Equation 14, negated."""
        prior, prior_loss = self.prior(batch, kl_weight)
        posterior = self.posterior(batch, prior)
        with full_precision(self.device):
            choice = posterior.choose()
            code = self.code(posterior.draw(choice), choice)
            kl = self.kl_penalty(self.training_kl(posterior, prior))
        return self.decoder.loss(batch, code) + kl_weight * kl + prior_loss

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        prior, _ = self.prior(batch)
        posterior = self.posterior(batch, prior)
        reconstruction, log_ratio = self.importance_samples(batch, prior, posterior, samples)
        with full_precision(self.device):
            kl, training_kl = kl_bound(posterior, prior), self.training_kl(posterior, prior)
        expected = reconstruction.mean(0)
        if self.architecture.ignores_flow:  # its posterior strays so far that the prior proposes better
            reconstruction, log_ratio = self.importance_samples(batch, prior, prior, samples)
        log_weights = reconstruction + log_ratio
        # Every other draw is a systematic sample too.
        halves = [_log_mean_exp(log_weights[start::2]) for start in range(min(2, samples))]
        halved = torch.stack(halves).mean(0)
        return Evidence(_log_mean_exp(log_weights), expected - kl, kl, expected - training_kl, halved)

    def importance_samples(
        self, batch: Batch, prior: Mixture, proposal: Mixture, samples: int
    ) -> tuple[Tensor, Tensor]:
        """log p(y | z) and log p(z) / q(z) for draws from `proposal`: [samples, B] each."""
        reconstruction, log_ratio = [], []
        for choice in proposal.choose_evenly(samples):
            z = proposal.draw(choice)
            reconstruction.append(self.decoder.log_prob(batch, self.code(z, choice)))
            log_ratio.append(self.log_density(prior, z, choice) - self.log_density(proposal, z, choice))
        return torch.stack(reconstruction), torch.stack(log_ratio)

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        prior = self.prior.unconditional(count)
        choice = prior.choose() if topics is None else F.pad(topics, (0, self.background_components))
        return self.code(prior.draw(choice), choice)


def _log_mean_exp(values: Tensor) -> Tensor:
    return values.logsumexp(0) - math.log(len(values))


MODEL = VAE
