"""`lm`: a GRU language model that sees one sentence at a time."""

import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.models.base import Evidence, TextModel
from tgvae.models.batches import Batch
from tgvae.models.parts.decoder import Decoder


class LanguageModel(TextModel):
    """The likelihood is exact, also in subclasses, whose code is a function of earlier sentences."""

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        self.decoder = self.make_decoder()

    def make_decoder(self) -> Decoder:
        return Decoder(self.architecture.network, len(self.lexicon.words))

    def code(self, batch: Batch) -> Tensor:
        return self.draw_code(batch.words.shape[1])

    def states(self, batch: Batch, code: Tensor) -> Tensor:
        return self.decoder(batch.inputs, code)[0]

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        code = self.code(batch)
        return self.decoder.output.loss(self.states(batch, code), code, batch.targets)

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        code = self.code(batch)
        log_probs = self.decoder.output.log_prob(self.states(batch, code), code, batch.targets)
        return Evidence.exact(log_probs.sum(0))

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        return torch.zeros(count, 0, device=self.device)


MODEL = LanguageModel
