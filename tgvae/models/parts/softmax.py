"""The output layer: a softmax over the vocabulary, which training may estimate from a sample of its words."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.kernels.products import linear
from tgvae.kernels.scoring import Scorer
from tgvae.kernels.softmax import target_log_probs
from tgvae.models.parts.candidates import Proposal


class Prediction(NamedTuple):
    loss: Tensor  # the summed cross-entropy
    log_probs: Tensor  # [L, B]: of the targets, among all words. Under a sampled softmax it is an estimate.


class Softmax(nn.Module):
    """Subclasses change the features that it sees, or add tables of weights."""

    proposal: Proposal | None = None  # while it is set, `loss` and `predict` are those of a sampled softmax
    _scorer: Scorer | None = None

    def __init__(self, features: int, words: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(words, features) * features**-0.5 / 2)
        self.bias = nn.Parameter(torch.zeros(words))

    def features(self, states: Tensor, code: Tensor) -> Tensor:
        """States [L, B, H] and code [B, C] -> [L, B, F]."""
        return states

    def tables(self) -> list[Tensor]:
        """Matrices with a row for each word. Side by side they are the weights."""
        return [self.weight]

    def weights(self, words: Tensor | None = None) -> Tensor:
        """[V, F], or the rows of `words`, whose gradient is then sparse."""
        tables = self.tables()
        if words is not None:
            tables = [F.embedding(words, table, sparse=True) for table in tables]
        return torch.cat(tables, 1) if len(tables) > 1 else tables[0]

    def logits(self, states: Tensor, code: Tensor, weights: Tensor | None = None) -> Tensor:
        """[L, B, V]. A caller that comes often passes `weights()`, which may take work to build."""
        return linear(self.features(states, code), self.weights() if weights is None else weights, self.bias)

    def forward(self, states: Tensor, code: Tensor) -> Tensor:
        """[L, B, V] log probabilities, in float32."""
        return self.logits(states, code).log_softmax(-1, torch.float32)

    def log_prob(self, states: Tensor, code: Tensor, targets: Tensor) -> Tensor:
        """[L, B] log probabilities of `targets`. They always take in the whole vocabulary."""
        return self.score(self.features(states, code), targets)

    def loss(self, states: Tensor, code: Tensor, targets: Tensor) -> Tensor:
        return self.predict(self.features(states, code), targets).loss

    def score(self, features: Tensor, targets: Tensor) -> Tensor:
        return (self._scorer or Scorer(self.weights(), self.bias))(features, targets)

    @contextmanager
    def scoring(self) -> Iterator[None]:
        """For scoring many batches, during which the weights must not change. They are prepared once."""
        self._scorer = Scorer(self.weights(), self.bias)
        try:
            yield
        finally:
            self._scorer = None

    def predict(self, features: Tensor, targets: Tensor, counted: Tensor | None = None) -> Prediction:
        """Every model's loss on words is computed here. It leaves out the targets that are not `counted`."""
        if self.proposal is None:
            log_probs = target_log_probs(features, self.weights(), self.bias, targets)
            return Prediction(_loss(log_probs, counted), log_probs)
        # A candidate that is there with chance c stands for 1 / c words like it.
        words, log_chances, places = self.proposal.draw(targets)
        sampled = target_log_probs(features, self.weights(words), self.bias[words] - log_chances, places)
        # The target itself is there for certain, so its probability is taken without that factor.
        log_chance = log_chances[places]
        log_probs = sampled + log_chance - (sampled.exp() * log_chance.expm1()).log1p()
        return Prediction(_loss(sampled, counted), log_probs)


def _loss(log_probs: Tensor, counted: Tensor | None) -> Tensor:
    return -(log_probs if counted is None else log_probs.where(counted, 0)).sum()
