"""`var-seq2seq`: `seq2seq` with a latent code that is inferred from the source alone (equation 15)."""

import torch.nn.functional as F
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.device import full_precision
from tgvae.models.batches import Batch
from tgvae.models.parts.prior import Prior
from tgvae.models.summarisers.seq2seq import Seq2Seq
from tgvae.models.tgvae import Posterior, kl_bound


class VarSeq2Seq(Seq2Seq):
    prior: Prior

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        features = 2 * architecture.network.hidden
        components = max(1, architecture.topics)
        self.to_posterior = Posterior(features, components, self.latent, architecture.flows)
        self.prior = self.make_prior()

    def make_prior(self) -> Prior:
        return Prior(self.latent)

    def infer(
        self, batch: Batch, summary: Tensor, kl_weight: Tensor | float
    ) -> tuple[Tensor, Tensor, Tensor | float]:
        prior, prior_loss = self.prior(batch, kl_weight)
        posterior = self.to_posterior(summary)
        with full_precision(self.device):
            return posterior.draw(posterior.choose()), kl_bound(posterior, prior), prior_loss

    def best_code(self, batch: Batch, summary: Tensor) -> Tensor:
        """The mean of the most probable component."""
        posterior = self.to_posterior(summary)
        choice = F.one_hot(posterior.log_weights.argmax(1), posterior.log_weights.shape[1])
        return posterior._replace(log_weights=choice.log()).expectation()


MODEL = VarSeq2Seq
