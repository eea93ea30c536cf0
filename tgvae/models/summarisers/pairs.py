"""Batches of sources and summaries. The summaries of a batch have one length; sources are padded."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import END, Lexicon, Split
from tgvae.models.batches import Batch, Pieces


@dataclass
class PairBatch(Batch):
    """Rare words keep ids of their own, beyond the vocabulary, so that they can be copied."""

    source: Tensor  # [B, S], padded with END
    source_lengths: Tensor  # [B], counting one END where there is room


class Pairs(Pieces):
    """One piece for each document: its first summary. The context is then the source's topic words."""

    def __init__(
        self, split: Split, lexicon: Lexicon, architecture: Architecture, device: torch.device
    ) -> None:
        super().__init__(split, lexicon, architecture, device)
        assert architecture.summary
        self.sentences = len(split)
        self.source_starts = torch.as_tensor(split.bounds[:-1], device=device)
        self.source_offsets = torch.arange(architecture.summary.source_length, device=device)

    def cut(self, split: Split, sentences: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        summary = np.searchsorted(sentences, split.bounds[:-1]) + 1
        return sentences[summary], np.minimum(length, sentences[summary + 1] - sentences[summary])

    def batch(self, rows: Tensor, length: int) -> PairBatch:
        batch = super().batch(rows, length)
        start = self.source_starts[rows]
        lengths = (self.table[rows, 0] - start).clamp(max=len(self.source_offsets))
        inside = self.source_offsets < lengths[:, None]
        source = self.tokens[(start[:, None] + self.source_offsets) * inside].masked_fill(~inside, END)
        return PairBatch(batch.words, batch.context, source.long(), lengths)
