"""`topics`: the topics of `tgvae-plus` alone. They take seconds to fit, and write nothing."""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.models.base import Evidence, Model
from tgvae.models.batches import Batch
from tgvae.models.parts.affinity import fitted_topics


class Topics(Model):
    writes = "nothing but topics"
    command = "topics"
    fitted: Tensor  # [T, D]

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        words = len(lexicon.topic_words)
        self.register_buffer("fitted", torch.full((architecture.topics, words), 1 / words))

    @property
    def device(self) -> torch.device:
        return self.fitted.device

    def initialise(self, train: Split, seed: int) -> None:
        self.fitted.copy_(fitted_topics(train, self.lexicon, self.architecture, seed))

    def beta(self) -> Tensor:
        return self.fitted

    def sampling(self, proposal: object) -> AbstractContextManager[object]:
        return nullcontext()

    def scoring(self) -> AbstractContextManager[object]:
        return nullcontext()

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        raise NotImplementedError("topics are fitted by `initialise`, and take no gradient step")

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        raise NotImplementedError("topics give a sentence no probability")


MODEL = Topics
