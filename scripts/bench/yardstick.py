"""The peer that training is timed against: a TGVAE step as one would write it in plain PyTorch.

Float32, library GRUs on packed sequences of mixed lengths, logits for real tokens only, default Adam,
and batches made beforehand on the device. It does the paper's arithmetic, equation 12 as printed.
"""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.models.batches import Pieces, bag_of_words
from tgvae.models.parts.gaussian_encoder import feed_forward
from tgvae.models.tgvae import angular_diversity


class PaddedBatch(NamedTuple):
    words: Tensor  # [1 + longest, B]
    lengths: Tensor  # [B], on the CPU as packing needs
    bag: Tensor  # [B, D]


def padded_batch(pieces: Pieces, rows: np.ndarray) -> PaddedBatch:
    singles = [pieces.batch(torch.tensor([row], device=pieces.device), pieces.lengths[row]) for row in rows]
    words = nn.utils.rnn.pad_sequence([single.words[:, 0] for single in singles])
    bag = bag_of_words(torch.cat([single.context for single in singles]), pieces.padding)
    return PaddedBatch(words, torch.as_tensor(pieces.lengths[rows]), bag.contiguous())


class Yardstick(nn.Module):
    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__()
        assert architecture.latent and architecture.topic_model
        embedding = architecture.network.embedding
        hidden = architecture.network.hidden
        topics = architecture.topics
        latent = architecture.latent.size
        width = architecture.topic_model.hidden
        words = len(lexicon.words)
        topic_words = len(lexicon.topic_words)
        self.diversity = architecture.topic_model.diversity
        self.document_encoder = feed_forward(topic_words, width, width, 2 * topics)
        self.usage = nn.Linear(topics, topics)
        self.topic_logits = nn.Parameter(torch.randn(topics, topic_words))
        self.components = feed_forward(topic_words, width, 2 * latent)
        self.embedding = nn.Embedding(words, embedding)
        self.dropout = nn.Dropout(architecture.network.dropout)
        self.sentence_encoder = nn.GRU(embedding, hidden, bidirectional=True)
        self.weights = nn.Linear(2 * hidden, topics)
        self.gaussians = nn.Linear(2 * hidden, topics * 2 * latent)
        inputs = [2 * hidden] + [latent] * architecture.flows
        self.reflections = nn.ModuleList(nn.Linear(size, latent) for size in inputs[:-1])
        self.first_state = nn.Linear(latent, hidden)
        self.decoder = nn.GRU(embedding + latent, hidden)
        self.logits = nn.Linear(hidden, words)

    def forward(self, batch: PaddedBatch) -> Tensor:
        def pack(padded: Tensor) -> nn.utils.rnn.PackedSequence:
            return pack_padded_sequence(padded, batch.lengths, enforce_sorted=False)

        size = len(batch.bag)
        beta = self.topic_logits.softmax(1)
        theta = self.document_encoder(batch.bag).chunk(2, 1)
        log_t = self.usage(_draw(*theta)).log_softmax(1)
        topic_loss = (
            _kl(*theta, *beta.new_zeros(2)).sum() - (batch.bag * (log_t.exp() @ beta + 1e-10).log()).sum()
        )

        embedded = self.dropout(self.embedding(batch.words))
        vector = torch.cat(tuple(self.sentence_encoder(pack(embedded[1:]))[1]), 1)
        log_pi = self.weights(vector).log_softmax(1)
        gaussians = self.gaussians(vector).view(size, len(beta), -1).chunk(2, 2)
        kl = (log_pi.exp() * (log_pi - log_t + _kl(*gaussians, *self.components(beta).chunk(2, 1)))).sum()
        z = (F.gumbel_softmax(log_pi, hard=True)[..., None] * _draw(*gaussians)).sum(1)
        for reflection in self.reflections:
            vector = reflection(vector)
            z = z - vector * (2 * torch.linalg.vecdot(vector, z) / vector.square().sum(1))[:, None]

        inputs = torch.cat([embedded[:-1], z.expand(len(embedded) - 1, -1, -1)], 2)
        states = self.decoder(pack(inputs), self.first_state(z).tanh()[None])[0].data
        words_loss = F.cross_entropy(
            self.logits(self.dropout(states)), pack(batch.words[1:]).data, reduction="sum"
        )
        return (topic_loss + kl + words_loss) / size - self.diversity * angular_diversity(beta)


def _draw(mean: Tensor, log_var: Tensor) -> Tensor:
    return mean + (log_var / 2).exp() * torch.randn_like(mean)


def _kl(mean: Tensor, log_var: Tensor, prior_mean: Tensor, prior_log_var: Tensor) -> Tensor:
    spread = (log_var.exp() + (mean - prior_mean).square()) / prior_log_var.exp()
    return (spread + prior_log_var - log_var - 1).sum(-1) / 2
