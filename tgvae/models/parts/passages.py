"""What a pretrained decoder is trained on: passages of raw text in its own subwords, each with a topic."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tgvae.models.batches import Batch, Pieces

PADDING = -1
AT_ONCE = 16  # passages, whose logits are large


class Passage(NamedTuple):
    document: int
    topic: int
    source: list[int]  # what is read first and not predicted
    target: list[int]


@dataclass
class PassageBatch(Batch):
    """Its `words` are the targets [L, B], and its `context` the sources [B, S], padded on the left."""

    topics: Tensor  # [B]


class Passages(Pieces):
    def __init__(self, passages: list[Passage], device: torch.device) -> None:
        self.passages = passages
        self.device = device
        self.sentences = len(passages)
        self.document = np.array([passage.document for passage in passages])
        self.lengths = np.array([len(passage.target) for passage in passages])
        self.by_length = {int(n): np.flatnonzero(self.lengths == n) for n in np.unique(self.lengths)}

    def batch(self, rows: Tensor, length: int) -> PassageBatch:
        _, topics, sources, targets = zip(*(self.passages[row] for row in rows.tolist()), strict=True)
        words, chosen = (torch.tensor(each, device=self.device) for each in (targets, topics))
        return PassageBatch(words.T, left_padded(sources, self.device), chosen)

    def in_order(self, size: int) -> Iterator[tuple[np.ndarray, Batch]]:
        return super().in_order(AT_ONCE)


def left_padded(rows: tuple[list[int], ...] | list[list[int]], device: torch.device) -> Tensor:
    width = max(map(len, rows))
    padded = [[PADDING] * (width - len(row)) + row for row in rows]
    return torch.tensor(padded, dtype=torch.long, device=device)
