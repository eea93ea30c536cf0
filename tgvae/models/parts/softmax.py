"""The output layer, where most of the arithmetic is."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# Logits alive at once. A CPU is fastest while they fit its cache; a GPU wants few, large products.
CHUNK = {"cpu": 4_000_000, "cuda": 256_000_000}
MIN_ROWS = 512  # with fewer, adding up the weight's gradient costs more than the cache saves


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

    def forward(self, states: Tensor, code: Tensor) -> Tensor:
        """[L, B, V] log probabilities, in float32."""
        return F.linear(self.features(states, code), self.weights(), self.bias).log_softmax(-1, torch.float32)

    def log_prob(self, states: Tensor, code: Tensor, targets: Tensor) -> Tensor:
        """[L, B] log probabilities of `targets`."""
        steps = max(1, _chunk_rows(self.bias) // len(code))
        parts = zip(states.split(steps), targets.split(steps), strict=True)
        return torch.cat([self(part, code).gather(2, words[..., None])[..., 0] for part, words in parts])

    def loss(self, states: Tensor, code: Tensor, targets: Tensor) -> Tensor:
        return cross_entropy(self.features(states, code), self.weights(), self.bias, targets)


def cross_entropy(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """The summed cross-entropy of a linear layer, without ever holding all logits."""
    kind = features.device.type
    dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else weight.dtype
    return _CrossEntropy.apply(features.flatten(0, -2).to(dtype), weight, bias, targets.flatten())


class _CrossEntropy(torch.autograd.Function):
    """The gradient of the logits is softmax minus one-hot, so the forward pass can finish with each chunk."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
        weight, bias = weight.to(features.dtype), bias.to(features.dtype)
        losses, d_features = [], []
        d_weight, d_bias = torch.zeros_like(weight), torch.zeros_like(bias)
        chunks = -(-len(features) // _chunk_rows(bias))
        for rows, words in zip(features.chunk(chunks), targets.chunk(chunks), strict=True):
            d_logits = torch.addmm(bias, rows, weight.T).softmax(1, features.dtype)  # [rows, V]
            # Indexing, because gather and scatter_ on a CPU convert the whole of a bfloat16 tensor.
            place = torch.arange(len(words), device=words.device), words
            probability = d_logits[place]
            losses.append(-probability.float().log().sum())
            d_logits[place] = probability - 1
            d_features.append(d_logits @ weight)
            d_weight.addmm_(d_logits.T, rows)
            d_bias += d_logits.sum(0, dtype=features.dtype)
        ctx.save_for_backward(torch.cat(d_features), d_weight, d_bias)
        return torch.stack(losses).sum()

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * scale for gradient in ctx.saved_tensors), None


def _chunk_rows(bias: Tensor) -> int:
    return max(MIN_ROWS, CHUNK[bias.device.type] // len(bias))
