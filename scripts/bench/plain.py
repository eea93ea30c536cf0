"""Our models with none of our tricks, and the speed of this machine's best matrix product."""

from functools import cache, partial
from unittest.mock import patch

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.optim.adam import adam

from scripts.bench import inputs
from scripts.bench.race import seconds_of
from tgvae.config.study import resolve
from tgvae.config.training import Run
from tgvae.device import best_device, fast_dtype, linear


def run_of(study: str, cell: str, **changes: object) -> Run:
    return resolve(inputs.config(), study).plans[cell].run.model_copy(update=changes)


def without_bfloat16() -> None:
    patch("tgvae.device.has_bfloat16", lambda kind: False).start()


def plain_arithmetic() -> None:
    """Float32, and PyTorch's own linear layer, cross-entropy and Adam, for the rest of this process."""

    def cross_entropy(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> tuple[Tensor, None]:
        logits = F.linear(features, weight, bias).flatten(0, 1)
        return F.cross_entropy(logits, targets.flatten(), reduction="sum"), None

    without_bfloat16()
    patch("tgvae.models.parts.softmax.cross_entropy", cross_entropy).start()
    patch("tgvae.models.parts.softmax.linear", F.linear).start()
    patch("tgvae.training.stepper.adam", lambda *a, lr, fused, **k: adam(*a, lr=lr.item(), **k)).start()


@cache
@torch.no_grad()
def peak(exact: bool) -> float:
    """Operations a second, in float32 or in the precision of training."""
    device = best_device()
    size = 8192 if device.type == "cuda" else 2048
    square = torch.randn(size, size, device=device, dtype=torch.float32 if exact else fast_dtype(device))
    product = partial(linear if exact else F.linear, square, square, square[0])
    return 2 * size**3 / min(seconds_of(lambda: product()[0, 0].item()) for _ in range(5))


def products(run: Run, words: int, tokens: float, exact: bool, grus: int = 1) -> float:
    """The seconds that one pass of `tokens` through the GRUs and the output layer takes at that speed."""
    network = run.architecture.network
    weights = network.hidden * (words + 3 * grus * (network.embedding + network.hidden))
    return 2 * weights * tokens / peak(exact)
