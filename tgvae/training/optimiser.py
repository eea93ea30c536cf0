"""Adam with clipped gradients, which in a table of words updates only the rows that a step touched."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

MAX_GRADIENT_NORM = 100.0  # of the loss per sentence: about 5 per token
BETA1 = 0.9
BETA2 = 0.99
ROW_BETA2 = 0.999  # a rare word's row must remember its last time as a target
OUTPUT_GAIN = 2.5  # on the learning rate of the output layer's rows, as validation text of IMDB chose
EPSILON = 1e-8


class Optimiser:
    """It keeps Adam's state itself. PyTorch's class would spend a second on importing the compiler."""

    def __init__(self, weights: Sequence[Tensor], tables: Sequence[Tensor]) -> None:
        """`tables` are those of the `weights` whose gradients are sparse, the embeddings first."""
        self.weights = [weight for weight in weights if not any(weight is table for table in tables)]
        self.tables = [
            RowAdam(weight, 1 if weight is tables[0] else OUTPUT_GAIN)
            for weight in weights
            if any(weight is table for table in tables)
        ]
        self.first = [torch.zeros_like(weight) for weight in self.weights]
        self.second = [torch.zeros_like(weight) for weight in self.weights]
        self.steps = [weight.new_zeros(()) for weight in self.weights]

    def state(self) -> list[Tensor]:
        of_tables = [tensor for table in self.tables for tensor in (table.second, table.touched)]
        return [*self.first, *self.second, *self.steps, *of_tables]

    @torch.no_grad()
    def step(self, learning_rate: Tensor) -> None:
        gradients: Any = [weight.grad for weight in self.weights]
        touched = [table.gradient() for table in self.tables]
        norm = torch.nn.utils.get_total_norm([*gradients, *(gradient for _, gradient in touched)])
        excess = (norm / MAX_GRADIENT_NORM).clamp(min=1)
        adam(
            self.weights,
            gradients,
            self.first,
            self.second,
            [],
            self.steps,
            fused=True,
            grad_scale=excess,  # divides the gradients within the same pass
            lr=learning_rate,
            beta1=BETA1,
            beta2=BETA2,
            eps=EPSILON,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
        )
        for table, (rows, gradient) in zip(self.tables, touched, strict=True):
            table.step(rows, gradient.div_(excess), learning_rate, self.steps[0])


class RowAdam:
    """Adam without momentum, and with one second moment for a whole row.

    That moment catches up on the decay that it missed. With one for each weight and a short memory, the many
    faint gradients of a rare word as a wrong candidate would each get a full step, and drown it in noise.
    """

    def __init__(self, table: Tensor, gain: float) -> None:
        self.table = table
        self.gain = gain
        self.second = table.new_zeros(len(table), 1)
        self.touched = table.new_zeros(len(table), 1)  # the step at which each row last was

    def gradient(self) -> tuple[Tensor, Tensor]:
        """The rows that have one, and theirs. A step over the whole vocabulary gives one to all."""
        gradient = self.table.grad
        assert gradient is not None
        if not gradient.is_sparse:
            return torch.arange(len(gradient)), gradient
        gradient = gradient.coalesce()
        return gradient.indices()[0], gradient.values()

    def step(self, rows: Tensor, gradient: Tensor, learning_rate: Tensor, step: Tensor) -> None:
        squares = torch.linalg.vector_norm(gradient, dim=1, keepdim=True).square() / gradient.shape[1]
        second = self.second[rows] * ROW_BETA2 ** (step - self.touched[rows]) + (1 - ROW_BETA2) * squares
        self.second[rows] = second
        self.touched[rows] = step
        rates = self.gain * learning_rate * ((1 - ROW_BETA2**step) / (second + EPSILON**2)).sqrt()
        self.table.index_add_(0, rows, gradient.mul_(-rates))
