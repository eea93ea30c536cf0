"""`lm-steered`: `lm`, whose samples are pushed towards topics that it was never trained with.

It is the cheap control for the steering of `tgvae-plus`, and has the same topics. Its perplexity is `lm`'s.
"""

import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.device import seeded
from tgvae.models.lm import LanguageModel
from tgvae.models.parts.affinity import GUIDANCE, affinity, fitted_topics
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.softmax import Softmax


class SteeredSoftmax(Softmax):
    """Only sampling asks for `logits`, so training and scoring never see the topics."""

    affinity: Tensor  # [V, T]

    def __init__(self, hidden: int, words: int, topics: int) -> None:
        super().__init__(hidden, words)
        self.register_buffer("affinity", torch.zeros(words, topics))

    def logits(self, states: Tensor, code: Tensor, weights: Tensor | None = None) -> Tensor:
        logits = super().logits(states, code, weights)
        return logits + code @ self.affinity.T if code.shape[1] else logits


class SteeredLanguageModel(LanguageModel):
    guidance = GUIDANCE
    fitted: Tensor  # [T, D]

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        words = len(lexicon.topic_words)
        self.register_buffer("fitted", torch.full((architecture.topics, words), 1 / words))

    def make_decoder(self) -> Decoder:
        """With the random numbers of `lm`, so that training it gives that model's weights."""
        decoder = super().make_decoder()
        hidden = self.architecture.network.hidden
        with seeded(0):
            output = SteeredSoftmax(hidden, len(self.lexicon.words), self.architecture.topics)
        output.weight = decoder.output.weight
        decoder.output = output
        return decoder

    def initialise(self, train: Split, seed: int) -> None:
        super().initialise(train, seed)
        self.fitted.copy_(fitted_topics(train, self.lexicon, self.architecture, seed))
        self.get_buffer("decoder.output.affinity")[self.lexicon.topic_words] = affinity(self.fitted)

    def beta(self) -> Tensor:
        return self.fitted

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        return super().draw_code(count) if topics is None else topics


MODEL = SteeredLanguageModel
