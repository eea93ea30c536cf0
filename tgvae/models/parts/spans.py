"""What a transformer reads at once: a document, or a span of a long one."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from tgvae.config.model import SPAN_STEP, Architecture
from tgvae.corpus.prepared import END, Lexicon, Split
from tgvae.models.batches import Batch, Pieces, cut_spans


@dataclass
class SpanBatch(Batch):
    counted: Tensor  # [L, B]: false for the padding after a span

    @property
    def opens(self) -> Tensor:
        """[L, B]: whether a target is the first of its sentence, or of its span."""
        return F.pad(self.inputs[1:] == END, (0, 0, 1, 0), value=True) & self.counted


class Spans(Pieces):
    """They are cut at fixed places. A cut that kept sentences whole would betray the next one's length."""

    def __init__(
        self, split: Split, lexicon: Lexicon, architecture: Architecture, device: torch.device
    ) -> None:
        assert architecture.transformer
        self.span = architecture.transformer.span
        super().__init__(split, lexicon, architecture, device)
        padded = SPAN_STEP * -(-self.lengths // SPAN_STEP)
        self.by_length = {int(n): np.flatnonzero(padded == n) for n in np.unique(padded)}
        self.mean_lengths = {n: self.lengths[rows].mean() for n, rows in self.by_length.items()}
        self.tokens = F.pad(self.tokens, (0, SPAN_STEP), value=END)
        self.true_lengths = torch.as_tensor(self.lengths, device=device)

    def cut(self, split: Split, sentences: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        self.usual_piece = cut_spans(sentences, length)[1].mean()
        return cut_spans(split.bounds, self.span)

    def rows_in(self, size: int, length: int) -> int:
        """So many that a step sees as many tokens as one of the other models, on average."""
        return int(np.clip(round(size * self.usual_piece / length), 1, size))

    def tokens_in(self, rows: int, length: int) -> int:
        return round(rows * self.mean_lengths[length])

    def batch(self, rows: Tensor, length: int) -> SpanBatch:
        batch = super().batch(rows, length)
        counted = torch.arange(length, device=self.device)[:, None] < self.true_lengths[rows]
        return SpanBatch(batch.words, batch.context, counted)
