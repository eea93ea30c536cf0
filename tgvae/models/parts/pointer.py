"""A pointer over the document's earlier words (Merity et al. 2017), which also sees how far n-grams match."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Architecture, Network
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.models.batches import Batch, Pieces
from tgvae.models.parts.decoder import Decoder

ORDERS = 3
NOTHING = -1  # in a history, before the document starts
RULED_OUT = -1e4  # the score of such a place


@dataclass
class BatchWithHistory(Batch):
    history: Tensor  # [B, C]: the document's tokens before the piece, oldest first, padded with NOTHING


class PiecesWithHistory(Pieces):
    def __init__(
        self, split: Split, lexicon: Lexicon, architecture: Architecture, device: torch.device
    ) -> None:
        super().__init__(split, lexicon, architecture, device)
        assert architecture.plus
        self.openings = torch.as_tensor(split.bounds[self.document], device=device)
        self.history_offsets = torch.arange(-architecture.plus.pointer - 1, 0, device=device)

    def batch(self, rows: Tensor, length: int) -> BatchWithHistory:
        batch = super().batch(rows, length)
        places = self.table[rows, :1] + self.history_offsets
        history = self.tokens[places.clamp(min=0)].masked_fill(places < self.openings[rows, None], NOTHING)
        return BatchWithHistory(batch.words, batch.context, history.long())


class Pointer(nn.Module):
    def __init__(self, hidden: int, embedding: nn.Embedding, span: int) -> None:
        super().__init__()
        self.sizes = [embedding.embedding_dim, ORDERS, 1]
        self.from_state = nn.Linear(hidden, sum(self.sizes))  # a query, the worth of each match, a sentinel
        self.salience = nn.Embedding(embedding.num_embeddings, 1)
        self.recency = nn.Parameter(torch.linspace(-1, 1, span))
        nn.init.zeros_(self.from_state.weight)
        nn.init.zeros_(self.salience.weight)
        # At first a match is worth 2 nats a word, and the softmax gets about nine tenths.
        self.from_state.bias.data[-ORDERS - 1 :] = torch.tensor([2.0] * ORDERS + [8.0])

    def forward(self, states: Tensor, embeddings: Tensor, batch: BatchWithHistory) -> tuple[Tensor, Tensor]:
        """States [L, B, H] -> the share left to the softmax, and that pointed at the target: [L, B]."""
        before = batch.history[:, None, :-1]
        words = batch.history[:, 1:]
        query, worth, sentinel = self.from_state(states.transpose(0, 1)).split(self.sizes, 2)
        known = words.clamp(min=0)
        prior = (self.salience(known)[..., 0] + self.recency).masked_fill(words == NOTHING, RULED_OUT)
        keys = F.embedding(known, embeddings.detach().to(query.dtype))
        scores = query @ keys.mT + prior[:, None]  # [B, L, C]
        # A place matches to order n if the n words before it are the last n inputs.
        match = follows = before == batch.inputs.T[..., None]
        for order in range(ORDERS):
            scores = scores.addcmul(worth[..., order, None].float(), match)
            match = follows & F.pad(match[:, :-1, :-1], (1, 0, 1, 0))
        shares = torch.cat([sentinel.float(), scores], 2).softmax(2)
        return shares[..., 0].T, (shares[..., 1:] * (words[:, None] == batch.targets.T[..., None])).sum(2).T


class PointingDecoder(Decoder):
    """Its softmax is trained to stand alone, so a sentence can be drawn without a document before it."""

    def __init__(self, network: Network, words: int, latent: int, span: int) -> None:
        super().__init__(network, words, latent)
        self.pointer = Pointer(network.hidden, self.embedding, span)

    def loss(self, batch: Batch, code: Tensor) -> Tensor:
        states = self(batch.inputs, code)[0]
        alone, log_probs = self.output.predict(self.output.features(states, code), batch.targets)
        return alone - self._mixed(log_probs.detach().exp(), states, batch).sum()

    def log_prob(self, batch: Batch, code: Tensor) -> Tensor:
        states = self(batch.inputs, code)[0]
        return self._mixed(self.output.log_prob(states, code, batch.targets).exp(), states, batch).sum(0)

    def _mixed(self, likelihood: Tensor, states: Tensor, batch: Batch) -> Tensor:
        left, pointed = self.pointer(states, self.embedding.weight, batch)
        return (left * likelihood + pointed).clamp(min=1e-37).log()
