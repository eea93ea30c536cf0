"""The log probability of each target under a linear layer and a softmax, without ever holding all logits."""

import math
from typing import Any

import torch
from torch import Tensor

from tgvae.device import autocast_dtype, full_precision
from tgvae.kernels.products import COARSE, linear, padded, product

# Logits computed at once. A CPU is fastest while they fit its cache; a GPU wants few, large products.
CHUNK = {"cpu": 4_000_000, "cuda": 256_000_000}
MIN_ROWS = 1024  # with fewer, adding up the weight's gradient costs more than the cache saves
KEPT_CHUNKS = 10  # this many chunks' worth of logits wait for the backward pass, which recomputes the rest
NO_WORD = -1e30  # the bias of the words that pad the vocabulary


def target_log_probs(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """Features [..., F], weight [V, F] and targets [...] -> log probabilities [...], with their gradient."""
    rows = features.flatten(0, -2).to(autocast_dtype(features.device))
    with full_precision(features.device):
        return _TargetLogProbs.apply(rows, weight, bias, targets.flatten()).view_as(targets)


class _TargetLogProbs(torch.autograd.Function):
    """The bias rides in the product as one more feature. The gradient of the logits is one-hot less softmax,
    and each row's factor on that is applied to the small matrices on either side.
    """

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
        words, size = ctx.shape = weight.shape
        rows = features.new_zeros(len(features), padded(size + 1))
        rows[:, :size] = features
        rows[:, size] = 1
        columns = features.new_zeros(padded(words, COARSE), padded(size + 1))
        columns[:words, :size] = weight
        columns[:words, size] = bias
        columns[words:, size] = NO_WORD

        chunk = _chunk_size(features.device)
        ctx.chunks = math.ceil(len(rows) / max(MIN_ROWS, chunk // words))
        ctx.kept = []
        room = KEPT_CHUNKS * chunk
        found = []
        for part, own in zip(rows.chunk(ctx.chunks), targets.chunk(ctx.chunks), strict=True):
            log_probs = _log_softmax(part, columns)  # [rows, V]
            found.append(log_probs[_places(own)])
            room -= log_probs.numel()
            if room >= 0:
                ctx.kept.append(log_probs)
        ctx.save_for_backward(rows, columns, targets)
        return torch.cat(found).float()

    @staticmethod
    def backward(ctx: Any, d_log_probs: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        rows, columns, targets = ctx.saved_tensors
        factors = -d_log_probs.to(rows.dtype)[:, None]
        d_rows = []
        d_columns = None
        for part, own, factor in zip(*(t.chunk(ctx.chunks) for t in (rows, targets, factors)), strict=True):
            log_probs = ctx.kept.pop(0) if ctx.kept else _log_softmax(part, columns)
            shortfall = log_probs[_places(own)].expm1()  # p - 1, exact also where p is nearly 1
            errors = log_probs.exp_()
            errors[_places(own)] = shortfall
            d_rows.append(product(errors, columns) * factor)
            d_part = product(errors.T, part * factor)
            d_columns = d_part if d_columns is None else d_columns.add_(d_part)
        assert d_columns is not None
        words, size = ctx.shape
        return torch.cat(d_rows)[:, :size], d_columns[:words, :size], d_columns[:words, size], None


def _log_softmax(rows: Tensor, columns: Tensor) -> Tensor:
    logits = linear(rows, columns)
    return torch.log_softmax(logits, 1, out=logits)


def _places(targets: Tensor) -> tuple[Tensor, Tensor]:
    """For indexing, because gather and scatter_ on a CPU convert the whole of a bfloat16 tensor."""
    return torch.arange(len(targets), device=targets.device), targets


def _chunk_size(device: torch.device) -> int:
    return CHUNK["cpu" if device.type == "cpu" else "cuda"]
