"""One optimisation step, run eagerly or replayed from a CUDA graph."""

import torch
from torch import Tensor

from tgvae.device import fast_arithmetic
from tgvae.models.base import Model
from tgvae.models.batches import Pieces
from tgvae.models.parts.candidates import Proposal
from tgvae.training.optimiser import Optimiser


class Stepper:
    """All that varies between steps is kept in device tensors, since a graph freezes Python numbers."""

    def __init__(
        self, model: Model, pieces: Pieces, batch: int, cuda_graphs: bool, sampled_words: int = 0
    ) -> None:
        """With `sampled_words`, steps use a sampled softmax. Its shapes vary, so it is for a CPU."""
        self.model = model
        self.pieces = pieces
        device = model.device
        self.rows = torch.zeros(batch, dtype=torch.long, device=device)
        self.learning_rate, self.kl_weight, self.loss = (torch.zeros((), device=device) for _ in range(3))
        words = len(model.lexicon.words)
        self.proposal = Proposal(pieces.target_counts(words), sampled_words) if sampled_words else None
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        self.optimiser = Optimiser(weights, model.decoder.tables() if sampled_words else [], model.matrices())
        self.graphs = self._capture() if cuda_graphs and device.type == "cuda" else {}
        for tensor in self.tensors().values():  # which warming up has filled
            tensor.zero_()

    def __call__(
        self, length: int, rows: Tensor, learning_rate: float, kl_weight: float, whole_softmax: bool = False
    ) -> None:
        self.rows[: len(rows)] = rows
        self.learning_rate.fill_(learning_rate)
        self.kl_weight.fill_(kl_weight)
        if self.graphs:
            self.graphs[length].replay()
        else:
            with self.model.sampling(None if whole_softmax else self.proposal):
                self._step(length)

    def tensors(self) -> dict[str, Tensor]:
        """All that one step leaves for the next, apart from the model."""
        return {"loss": self.loss} | {str(n): tensor for n, tensor in enumerate(self.optimiser.state())}

    def take_loss(self) -> float:
        """The loss summed since the last call. This waits for the device."""
        loss = self.loss.item()
        self.loss.zero_()
        return loss

    def _step(self, length: int) -> None:
        self.model.zero_grad()
        rows = self.rows[: self.pieces.rows_in(len(self.rows), length)]
        with fast_arithmetic(self.model.device):
            loss = self.model.loss(self.pieces.batch(rows, length), self.kl_weight)
        # Per sentence and not per token: every token then weighs the same, whatever its batch's length,
        # and gradients stay in range where autocast runs cuDNN's GRU in float16.
        (loss / len(self.rows)).backward()
        self.optimiser.step(self.learning_rate)
        self.loss += loss.detach()

    def _capture(self) -> dict[int, torch.cuda.CUDAGraph]:
        """One graph for each length. They share memory, which the longest, captured first, sizes."""
        self.model.train()
        graphs = {}
        pool = torch.cuda.graph_pool_handle()
        side = torch.cuda.Stream()
        for length in sorted(self.pieces.by_length, reverse=True):
            self.rows.fill_(int(self.pieces.by_length[length][0]))
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):
                for _ in range(2):  # a warm-up; the learning rate is still 0
                    self._step(length)
            torch.cuda.current_stream().wait_stream(side)
            graphs[length] = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graphs[length], pool):
                self._step(length)
        return graphs
