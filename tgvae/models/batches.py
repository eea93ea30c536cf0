"""A split on the device, cut into pieces. Batches hold pieces of one length, so nothing is padded."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import END, UNKNOWN, Lexicon, Split


@dataclass
class Batch:
    words: Tensor  # [1 + L, B]: the token before each piece, then the piece
    context: Tensor  # [B, C]: the latest topic words of earlier sentences, oldest first, padded with D

    @property
    def inputs(self) -> Tensor:
        return self.words[:-1]

    @property
    def targets(self) -> Tensor:
        return self.words[1:]


class Pieces:
    """Sentences cut into at most `length` targets each. Every token of the split is a target once."""

    def __init__(
        self,
        split: Split,
        lexicon: Lexicon,
        architecture: Architecture,
        device: torch.device,
        leak: bool = False,
    ) -> None:
        bounds = np.flatnonzero(split.tokens == END) + 1  # of the sentences
        start, self.lengths = self.cut(split, bounds, architecture.network.length)
        self.by_length = {int(n): np.flatnonzero(self.lengths == n) for n in np.unique(self.lengths)}
        self.sentences = len(bounds) - 1
        self.document, sentence = (np.searchsorted(b, start, "right") - 1 for b in (split.bounds, bounds))

        width = architecture.topic_model.context if architecture.topic_model else 0
        self.padding = len(lexicon.topic_words)
        topic_ids = lexicon.topic_index(split.tokens.max() + 1)[split.tokens]
        places = np.flatnonzero(topic_ids != self.padding)
        # Each piece's context, as a range in the stream of topic words.
        first, stop = np.searchsorted(places, [split.bounds[self.document], bounds[sentence]])
        if leak:  # as in the paper: the document's first words, and always the sentence's own
            last, own = np.searchsorted(places, [split.bounds[self.document + 1], bounds[sentence + 1]])
            stop = np.maximum(own, np.minimum(first + width, last))

        self.device = device
        self.tokens = torch.as_tensor(split.tokens, device=device)
        self.topic_stream = torch.as_tensor(
            np.pad(topic_ids[places], (0, 1), constant_values=self.padding), device=device
        )
        self.table = torch.as_tensor(np.stack([start, first, stop], 1), device=device)
        self.context_offsets = torch.arange(-width, 0, device=device)

    def cut(self, split: Split, sentences: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        return cut_spans(sentences, length)

    def rows_in(self, size: int, length: int) -> int:
        """How many pieces of this length make a batch of `size`."""
        return size

    def tokens_in(self, rows: int, length: int) -> int:
        return rows * length

    def batch(self, rows: Tensor, length: int) -> Batch:
        """Gather pieces on the device. No value is read back, so this can stand in a CUDA graph."""
        start, first, stop = self.table[rows].unbind(1)
        words = self.tokens[start + torch.arange(-1, length, device=self.device)[:, None]]
        places = stop[:, None] + self.context_offsets
        context = self.topic_stream[places.where(places >= first[:, None], len(self.topic_stream) - 1)]
        return Batch(words.long(), context.long())

    def target_counts(self, words: int) -> Tensor:
        """[words]: how often each is a target. Ids beyond them count as <unk>."""
        counts = torch.zeros(words, dtype=torch.long, device=self.device)
        for length, members in self.by_length.items():
            for starts in self.table[torch.as_tensor(members), :1].split(100_000):
                targets = self.tokens[starts + torch.arange(length, device=self.device)].flatten()
                counts += targets.where(targets < words, UNKNOWN).bincount(minlength=words)
        return counts

    def shuffle_contexts(self, seed: int) -> None:
        """Give each piece that has a context that of another, drawn from the whole split."""
        rows = (self.table[:, 1] < self.table[:, 2]).nonzero()[:, 0]
        order = torch.as_tensor(np.random.default_rng(seed).permutation(len(rows)), device=self.device)
        self.table[rows, 1:] = self.table[rows[order], 1:]

    def carried(self, size: int) -> dict[str, Tensor]:
        """What a training batch of `size` leaves for the next."""
        return {}

    def in_order(self, size: int) -> Iterator[tuple[np.ndarray, Batch]]:
        """Every piece once, with its row."""
        for length, members in self.by_length.items():
            height = self.rows_in(size, length)
            for rows in np.split(members, range(height, len(members), height)):
                yield rows, self.batch(torch.as_tensor(rows, device=self.device), length)

    def epoch(self, size: int, random: np.random.Generator) -> list[tuple[int, np.ndarray]]:
        """Full batches in random order, as (length, rows).

        A length's last batch is filled up or left out by a fair draw, so each piece is expected once.
        """
        batches = []
        for length, members in self.by_length.items():
            height = self.rows_in(size, length)
            count = int(len(members) / height + random.random())
            batches += [(length, rows) for rows in np.resize(random.permutation(members), (count, height))]
        return [batches[index] for index in random.permutation(len(batches))]


def cut_spans(bounds: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Cut the spans between `bounds` into pieces. Returns each piece's start and length."""
    counts = -(-np.diff(bounds) // length)
    span = np.repeat(np.arange(len(counts)), counts)
    start = bounds[span] + length * (np.arange(len(span)) - (counts.cumsum() - counts)[span])
    return start, np.minimum(length, bounds[span + 1] - start)


def bag_of_words(context: Tensor, size: int) -> Tensor:
    """[B, C] topic words, padded with `size` -> [B, size] counts."""
    counts = torch.zeros(len(context), size + 1, device=context.device)
    return counts.scatter_add_(1, context, torch.ones_like(context, dtype=counts.dtype))[:, :size]
