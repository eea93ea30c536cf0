"""`lm-carry`: `lm`, but its state runs on through a document (Zheng, Vafa and Blei 2023)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.models.batches import Batch, Pieces, cut_spans
from tgvae.models.lm import LanguageModel


@dataclass
class WindowBatch(Batch):
    opens: Tensor  # [B]: whether the window opens its document
    memory: Tensor  # [slots, H], or 2H for an LSTM: states that earlier windows left
    slots: Tensor  # [B]: where each window finds its state, and leaves the next


class Windows(Pieces):
    """Documents cut into windows as long as the average piece, so that a step sees as many tokens."""

    def __init__(
        self, split: Split, lexicon: Lexicon, architecture: Architecture, device: torch.device
    ) -> None:
        super().__init__(split, lexicon, architecture, device)
        self.hidden = architecture.network.hidden * (2 if architecture.network.cell == "lstm" else 1)
        self.place = np.arange(len(self.document)) - np.searchsorted(self.document, self.document)
        self.opens = torch.as_tensor(self.place == 0, device=device)
        # In training a document's last window runs on into the next document, so all have one length.
        self.by_length = {self.length: np.arange(len(self.lengths))}
        self.tokens = torch.cat([self.tokens, self.tokens[1 : 1 + self.length]])
        self.lanes: dict[int, Tensor] = {}

    def cut(self, split: Split, sentences: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
        self.length = round(cut_spans(sentences, length)[1].mean())
        return cut_spans(split.bounds, self.length)

    def batch(self, rows: Tensor, length: int) -> WindowBatch:
        lanes = self.carried(len(rows))["lanes"]
        return self._windows(rows, length, lanes, torch.arange(len(rows), device=self.device))

    def carried(self, size: int) -> dict[str, Tensor]:
        if size not in self.lanes:
            self.lanes[size] = torch.zeros(size, self.hidden, device=self.device)
        return {"lanes": self.lanes[size]}

    def epoch(self, size: int, random: np.random.Generator) -> list[tuple[int, np.ndarray]]:
        """The documents in random order, dealt to `size` lanes that each read straight on."""
        rows = np.argsort(random.permutation(self.document[-1] + 1)[self.document], kind="stable")
        return [(self.length, step) for step in np.resize(rows, (size, -(-len(rows) // size))).T]

    def in_order(self, size: int) -> Iterator[tuple[np.ndarray, Batch]]:
        """Every document's first window, then every second one, and so on, each at its true length."""
        memory = torch.zeros(self.document[-1] + 1, self.hidden, device=self.device)
        order = np.lexsort((self.lengths, self.place))
        for (_, length), group in groupby(order, lambda row: (self.place[row], self.lengths[row])):
            members = np.fromiter(group, int)
            for rows in np.split(members, range(size, len(members), size)):
                on_device, slots = (
                    torch.as_tensor(a, device=self.device) for a in (rows, self.document[rows])
                )
                yield rows, self._windows(on_device, length, memory, slots)

    def _windows(self, rows: Tensor, length: int, memory: Tensor, slots: Tensor) -> WindowBatch:
        batch = super().batch(rows, length)
        return WindowBatch(batch.words, batch.context, self.opens[rows], memory, slots)


class CarryingLanguageModel(LanguageModel):
    sentences_in_a_row = 25  # or every sample would be the opening of a document

    def pieces(self, split: Split, as_trained: bool = False) -> Pieces:
        return Windows(split, self.lexicon, self.architecture, self.device)

    def states(self, batch: Batch, code: Tensor) -> Tensor:
        assert isinstance(batch, WindowBatch)
        carried = batch.memory[batch.slots].masked_fill(batch.opens[:, None], 0)
        first = torch.stack(carried.split(self.architecture.network.hidden, 1))
        states, last = self.decoder(batch.inputs, code, first)
        # Gradients stop at the edge of a window.
        batch.memory[batch.slots] = last.detach().float().transpose(0, 1).flatten(1)
        return states


MODEL = CarryingLanguageModel
