"""Adam with clipped gradients, which in a table of words updates only the rows that a step touched.

The matrices of a transformer take Muon instead.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

from tgvae.device import fast_dtype

MAX_GRADIENT_NORM = 100.0  # of the loss per sentence: about 5 per token
BETA1 = 0.9
BETA2 = 0.99
ROW_BETA2 = 0.999  # a rare word's row must remember its last time as a target
OUTPUT_GAIN = 2.5  # on the learning rate of the output layer's rows, as validation text of IMDB chose
EPSILON = 1e-8
MUON_GAIN = 3.0  # on the learning rate
MUON_MOMENTUM = 0.95
MUON_DECAY = 0.1
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # five rounds of this quintic take singular values close to 1


class Optimiser:
    """It keeps Adam's state itself. PyTorch's class would spend a second on importing the compiler."""

    def __init__(
        self, weights: Sequence[Tensor], tables: Sequence[Tensor], matrices: Sequence[Tensor] = ()
    ) -> None:
        """`tables` are those of the `weights` whose gradients are sparse, the embeddings first."""
        others = [*tables, *matrices]
        self.weights = [weight for weight in weights if not any(weight is other for other in others)]
        shapes = dict.fromkeys(matrix.shape for matrix in matrices)
        self.muons = [Muon([matrix for matrix in matrices if matrix.shape == shape]) for shape in shapes]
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
        return [*self.first, *self.second, *self.steps, *of_tables, *(muon.momentum for muon in self.muons)]

    @torch.no_grad()
    def step(self, learning_rate: Tensor) -> None:
        gradients: Any = [weight.grad for weight in self.weights]
        touched = [table.gradient() for table in self.tables]
        stacked = [muon.gradient() for muon in self.muons]
        norm = torch.nn.utils.get_total_norm([*gradients, *stacked, *(gradient for _, gradient in touched)])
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
        for muon, gradient in zip(self.muons, stacked, strict=True):
            muon.step(gradient.div_(excess), MUON_GAIN * learning_rate)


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


class Muon:
    """Momentum, made nearly orthogonal (Jordan et al. 2024), for matrices of one shape at once.

    PyTorch's class reads the learning rate back from the device, and takes bfloat16 even where that is slow.
    """

    def __init__(self, matrices: list[Tensor]) -> None:
        self.matrices = matrices
        self.momentum = matrices[0].new_zeros(len(matrices), *matrices[0].shape)

    def gradient(self) -> Tensor:
        gradients: Any = [matrix.grad for matrix in self.matrices]
        return torch.stack(gradients)

    def step(self, gradient: Tensor, learning_rate: Tensor) -> None:
        self.momentum.lerp_(gradient, 1 - MUON_MOMENTUM)
        ahead = gradient.lerp_(self.momentum, MUON_MOMENTUM).to(fast_dtype(gradient.device))  # Nesterov's
        _, rows, columns = ahead.shape
        updates = _orthogonal(ahead.mT).mT * (rows / columns) ** 0.5 if rows > columns else _orthogonal(ahead)
        for matrix, update in zip(self.matrices, updates, strict=True):
            matrix.mul_(1 - MUON_DECAY * learning_rate).addcmul_(update, -learning_rate)


def _orthogonal(wide: Tensor) -> Tensor:
    a, b, c = NEWTON_SCHULZ
    wide = wide / wide.norm(dim=(1, 2), keepdim=True).clamp(min=EPSILON)
    for _ in range(5):
        gram = wide @ wide.mT
        wide = wide.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide
