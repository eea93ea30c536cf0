"""One optimisation step, run eagerly or replayed from a CUDA graph."""

from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from tgvae.device import fast_arithmetic
from tgvae.models.base import Model
from tgvae.models.batches import Pieces

MAX_GRADIENT_NORM = 100.0  # of the loss per sentence: about 5 per token
ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.99,
    "eps": 1e-8,
    "weight_decay": 0,
    "amsgrad": False,
    "maximize": False,
}


class Stepper:
    """All that varies between steps is kept in device tensors, since a graph freezes Python numbers."""

    def __init__(self, model: Model, pieces: Pieces, batch: int, cuda_graphs: bool) -> None:
        self.model, self.pieces, device = model, pieces, model.device
        self.rows = torch.zeros(batch, dtype=torch.long, device=device)
        self.learning_rate, self.kl_weight, self.loss = (torch.zeros((), device=device) for _ in range(3))
        self.weights = [weight for weight in model.parameters() if weight.requires_grad]
        # Adam's two moments and its count. Its class would spend a second on importing PyTorch's compiler.
        self.adam = [[torch.zeros_like(weight) for weight in self.weights] for _ in range(2)]
        self.adam.append([torch.zeros((), device=device) for _ in self.weights])
        self.graphs = self._capture() if cuda_graphs and device.type == "cuda" else {}
        for tensor in self.tensors().values():  # which warming up has filled
            tensor.zero_()

    def __call__(self, length: int, rows: Tensor, learning_rate: float, kl_weight: float) -> None:
        self.rows.copy_(rows)
        self.learning_rate.fill_(learning_rate)
        self.kl_weight.fill_(kl_weight)
        if self.graphs:
            self.graphs[length].replay()
        else:
            self._step(length)

    def tensors(self) -> dict[str, Tensor]:
        """All that one step leaves for the next, apart from the model."""
        return {"loss": self.loss} | {str(number): tensor for number, tensor in enumerate(chain(*self.adam))}

    def take_loss(self) -> float:
        """The loss summed since the last call. This waits for the device."""
        loss = self.loss.item()
        self.loss.zero_()
        return loss

    def _step(self, length: int) -> None:
        self.model.zero_grad()
        with fast_arithmetic(self.model.device):
            loss = self.model.loss(self.pieces.batch(self.rows, length), self.kl_weight)
        # Per sentence and not per token: every token then weighs the same, whatever its batch's length,
        # and gradients stay in range where autocast runs cuDNN's GRU in float16.
        (loss / len(self.rows)).backward()
        nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT_NORM)
        first, second, counts = self.adam
        gradients: Any = [weight.grad for weight in self.weights]
        with torch.no_grad():
            adam(
                [*self.weights],
                gradients,
                first,
                second,
                [],
                counts,
                lr=self.learning_rate,
                fused=True,
                **ADAM,
            )
        self.loss += loss.detach()

    def _capture(self) -> dict[int, torch.cuda.CUDAGraph]:
        """One graph for each length. They share memory, which the longest, captured first, sizes."""
        self.model.train()
        graphs, pool, side = {}, torch.cuda.graph_pool_handle(), torch.cuda.Stream()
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
