"""`tdlm`: Lau et al. (2017). A convolution reads the document and attends to topics; a gate fuses them."""

import torch
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.models.batches import Batch, bag_of_words
from tgvae.models.lm import LanguageModel
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.softmax import Softmax

WORD_SIZE = 50
FILTERS = 20
FILTER_WIDTH = 2
TOPIC_SIZE = 50
PREDICTED_WORDS = 3  # the topic model's loss counts as this many of the document's words
REMEMBERED = 1024


class FusingSoftmax(Softmax):
    """The gate is a GRU cell, with the topic vector as its input and the decoder's output as its state."""

    def __init__(self, hidden: int, words: int) -> None:
        super().__init__(hidden, words)
        self.gate = nn.GRUCell(TOPIC_SIZE, hidden)

    def features(self, states: Tensor, code: Tensor) -> Tensor:
        return self.gate(code.float().repeat(len(states), 1), states.float().flatten(0, 1)).view(states.shape)


class TDLM(LanguageModel):
    recent: Tensor  # [REMEMBERED, T]. TDLM has no prior, so sampling borrows the attention of training text.

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        words = len(lexicon.topic_words)
        topics = architecture.topics
        self.embedding = nn.Embedding(words + 1, WORD_SIZE, padding_idx=words)
        self.embedding.weight.data *= 0.1
        self.convolution = nn.Linear(FILTER_WIDTH * WORD_SIZE, FILTERS)
        self.to_attention = nn.Linear(FILTERS, topics, bias=False)  # A
        self.topic_vectors = nn.Parameter(torch.randn(topics, TOPIC_SIZE))  # B
        self.to_words = nn.Linear(TOPIC_SIZE, words)
        self.register_buffer("recent", torch.full((REMEMBERED, topics), 1 / topics))

    def make_decoder(self) -> Decoder:
        network = self.architecture.network
        words = len(self.lexicon.words)
        return Decoder(network, words, output=FusingSoftmax(network.hidden, words))

    def beta(self) -> Tensor:
        return self.to_words(self.topic_vectors).softmax(1)

    def attention(self, batch: Batch) -> Tensor:
        """[B, T]"""
        phrases = self.embedding(batch.context.unfold(1, FILTER_WIDTH, 1)).flatten(2)  # [B, C - 1, 2E]
        return self.to_attention(self.convolution(phrases).max(1).values).softmax(1, torch.float32)

    def code(self, batch: Batch) -> Tensor:
        return self.attention(batch) @ self.topic_vectors

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        attention = self.attention(batch)
        self.recent.copy_(torch.cat([attention.detach(), self.recent])[:REMEMBERED])
        code = attention @ self.topic_vectors
        bag = bag_of_words(batch.context, len(self.lexicon.topic_words))
        shares = bag / bag.sum(1, keepdim=True).clamp(min=1)
        topic_loss = -PREDICTED_WORDS * (shares * self.to_words(code).log_softmax(1, torch.float32)).sum()
        return self.decoder.loss(batch, code) + topic_loss

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        attention = self.recent[torch.randint(REMEMBERED, (count,))] if topics is None else topics
        return attention @ self.topic_vectors


MODEL = TDLM
