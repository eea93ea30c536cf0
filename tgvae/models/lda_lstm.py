"""`lda-lstm`: `lm`, whose output layer also sees the topic proportions that a fitted LDA infers."""

import torch
import torch.nn.functional as F
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.corpus.topics import fit_lda
from tgvae.device import full_precision
from tgvae.models.batches import Batch
from tgvae.models.lm import LanguageModel
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.softmax import Softmax

INFERENCE_STEPS = 20


class ConcatenatingSoftmax(Softmax):
    def features(self, states: Tensor, code: Tensor) -> Tensor:
        return torch.cat([states, code.to(states.dtype).expand(len(states), -1, -1)], 2)


class LDALSTM(LanguageModel):
    counts: Tensor  # [T, D]: the parameters of each topic's Dirichlet posterior
    likelihoods: Tensor  # [D + 1, T]: exp E[log beta], and zeros for padding

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        self.register_buffer("counts", torch.ones(architecture.topics, len(lexicon.topic_words)))
        self.register_buffer("likelihoods", torch.zeros(len(lexicon.topic_words) + 1, architecture.topics))

    def make_decoder(self) -> Decoder:
        network = self.architecture.network
        words = len(self.lexicon.words)
        output = ConcatenatingSoftmax(network.hidden + self.architecture.topics, words)
        return Decoder(network, words, output=output)

    def initialise(self, train: Split, seed: int) -> None:
        super().initialise(train, seed)
        lda = fit_lda(train, self.lexicon, self.architecture.topics, seed)
        self.counts.copy_(torch.as_tensor(lda.components_))
        # Only a word's ratios between topics matter. Scaled, none is so small as to slow float32 down.
        likelihoods = torch.as_tensor(lda.exp_dirichlet_component_.T)
        self.likelihoods.copy_(F.pad((likelihoods / likelihoods.sum(1, True)).clamp(min=1e-10), (0, 0, 0, 1)))

    def beta(self) -> Tensor:
        return self.counts / self.counts.sum(1, keepdim=True)

    def code(self, batch: Batch) -> Tensor:
        """LDA's variational E-step for a whole batch on the device. scikit-learn's loops over documents."""
        words = self.likelihoods[batch.context]  # [B, C, T]
        gamma = torch.ones_like(words[:, :1])
        with full_precision(self.device):
            for _ in range(INFERENCE_STEPS):
                usage = gamma.digamma().clamp(min=-20).exp()  # [B, 1, T], up to a factor that cancels
                gamma = 1 / words.shape[2] + usage * ((usage @ words.mT + 1e-20).reciprocal() @ words)
        return gamma[:, 0] / gamma.sum(2)

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        prior = torch.full(
            (count, self.architecture.topics), 1 / self.architecture.topics, device=self.device
        )
        return torch.distributions.Dirichlet(prior).sample() if topics is None else topics


MODEL = LDALSTM
