"""The output layer, where most of the arithmetic is."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from tgvae.device import full_precision, linear

# Logits alive at once. A CPU is fastest while they fit its cache; a GPU wants few, large products.
CHUNK = {"cpu": 4_000_000, "cuda": 256_000_000}
MIN_ROWS = 512  # with fewer, adding up the weight's gradient costs more than the cache saves
LOG2_E = math.log2(math.e)  # exp2 is quicker than exp


class Softmax(nn.Module):
    """A full softmax over the vocabulary. Subclasses change the features that it sees, or its weights."""

    def __init__(self, features: int, words: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(words, features) * features**-0.5 / 2)
        self.bias = nn.Parameter(torch.zeros(words))

    def features(self, states: Tensor, code: Tensor) -> Tensor:
        """States [L, B, H] and code [B, C] -> [L, B, F]."""
        return states

    def weights(self) -> Tensor:
        """[V, F]"""
        return self.weight

    def logits(self, states: Tensor, code: Tensor, weights: Tensor | None = None) -> Tensor:
        """[L, B, V]. A caller that comes often passes `weights()`, which may take work to build."""
        return linear(self.features(states, code), self.weights() if weights is None else weights, self.bias)

    def forward(self, states: Tensor, code: Tensor) -> Tensor:
        """[L, B, V] log probabilities, in float32."""
        return self.logits(states, code).log_softmax(-1, torch.float32)

    def log_prob(self, states: Tensor, code: Tensor, targets: Tensor) -> Tensor:
        """[L, B] log probabilities of `targets`."""
        return log_likelihood(self.features(states, code), self.weights(), self.bias, targets)

    def loss(self, states: Tensor, code: Tensor, targets: Tensor) -> Tensor:
        return cross_entropy(self.features(states, code), self.weights(), self.bias, targets)[0]


@torch.no_grad()
def log_likelihood(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """Each target's log probability, going through the words in blocks so as to read each weight once."""
    rows, words = features.flatten(0, -2), max(MIN_ROWS, CHUNK[bias.device.type] // 2 // targets.numel())
    totals = []
    for weights, biases in zip(weight.split(words), bias.split(words), strict=True):
        logits = linear(rows, weights, biases).float()
        top = logits.amax(1, keepdim=True)
        totals.append(
            torch.add(-LOG2_E * top, logits, alpha=LOG2_E, out=logits).exp2_().sum(1).log() + top[:, 0]
        )
    own = (features.float() * weight[targets]).sum(-1) + bias[targets]
    return own - torch.stack(totals).logsumexp(0).view_as(own)


def cross_entropy(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """The summed cross-entropy of a linear layer, and without a gradient each target's probability."""
    kind = features.device.type
    dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else weight.dtype
    with full_precision(features.device):
        loss, probabilities = _CrossEntropy.apply(
            features.flatten(0, -2).to(dtype), weight, bias, targets.flatten()
        )
    return loss, probabilities.view_as(targets)


class _CrossEntropy(torch.autograd.Function):
    """Never holds all logits, and goes over them as seldom as it can.

    Their gradient is softmax minus one-hot, so the forward pass can finish with each chunk. The bias and the
    shift that keeps exp in range ride in the product as two more features. The softmax's divisor is applied
    to the small matrices on either side.
    """

    @staticmethod
    def forward(
        ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor
    ) -> tuple[Tensor, Tensor]:
        size = features.shape[1]
        width = (size + 9) // 8 * 8  # tensor cores want a multiple of 8
        rows, columns = features.new_zeros(len(features), width), features.new_empty(len(weight), width)
        columns[:, :size], columns[:, size], columns[:, size + 1 :] = weight, bias, 1
        rows[:, :size], rows[:, size] = features, 1
        rows[:, size + 1] = -(rows * columns[targets]).sum(1)  # the target's logit becomes about 0

        chunks = -(-len(rows) // _chunk_rows(bias))
        probabilities, d_rows, d_columns = [], [], None
        for part, words in zip(rows.chunk(chunks), targets.chunk(chunks), strict=True):
            odds = ((part * LOG2_E) @ columns.T).exp2_()  # [rows, V]
            # Indexing, because gather and scatter_ on a CPU convert the whole of a bfloat16 tensor.
            place, total = (torch.arange(len(words), device=words.device), words), odds.sum(1)
            own = odds[place]
            probabilities.append(own.float() / total)
            odds[place] = own - total
            d_rows.append(odds @ columns / total[:, None])
            shrunk = part / total[:, None]
            d_columns = odds.T @ shrunk if d_columns is None else d_columns.addmm_(odds.T, shrunk)
        ctx.save_for_backward(torch.cat(d_rows), d_columns)
        ctx.size, likelihood = size, torch.cat(probabilities)
        ctx.mark_non_differentiable(likelihood)
        return -likelihood.log().sum(), likelihood

    @staticmethod
    def backward(ctx: Any, scale: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        (d_rows, d_columns), size = ctx.saved_tensors, ctx.size
        return d_rows[:, :size] * scale, d_columns[:, :size] * scale, d_columns[:, size] * scale, None


def _chunk_rows(bias: Tensor) -> int:
    return max(MIN_ROWS, CHUNK[bias.device.type] // len(bias))
