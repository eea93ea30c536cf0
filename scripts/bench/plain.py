"""Our models with none of our tricks, and the speed of this machine's best matrix product."""

from collections.abc import Callable
from functools import cache, partial
from unittest.mock import patch

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from scripts.bench import inputs
from scripts.bench.race import seconds_of
from tgvae.config.training import Run
from tgvae.device import best_device, fast_dtype
from tgvae.kernels.products import linear
from tgvae.models.parts.decoder import Decoder
from tgvae.pipeline.resolving import resolve
from tgvae.training.optimiser import BETA1, BETA2, EPSILON, MAX_GRADIENT_NORM


def run_of(study: str, cell: str, **changes: object) -> Run:
    """Where trials would choose the learning rate, it is the middle one of theirs."""
    plan = resolve(inputs.config(), study).plans[cell]
    trials = list(plan.trials.values()) or [plan.run]
    rate = trials[len(trials) // 2].learning_rate
    return plan.run.model_copy(update={"learning_rate": rate} | changes)


def without_bfloat16() -> None:
    patch("tgvae.device.has_bfloat16", lambda kind: False).start()


class PlainAdam:
    def __init__(self, weights: list[Tensor], *of_other_optimisers: list[Tensor]) -> None:
        self.weights = weights
        self.adam = torch.optim.Adam(weights, betas=(BETA1, BETA2), eps=EPSILON)

    def state(self) -> list[Tensor]:
        return []

    def step(self, learning_rate: Tensor) -> None:
        nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT_NORM)
        self.adam.param_groups[0]["lr"] = learning_rate.item()
        self.adam.step()


def plain_arithmetic() -> None:
    """Float32, and PyTorch's own GRU, dropout, linear layer, loss and Adam, for the rest of this process."""

    def target_log_probs(features: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
        logits = F.linear(features, weight, bias).flatten(0, 1)
        return -F.cross_entropy(logits, targets.flatten(), reduction="none").view_as(targets)

    def scorer(weight: Tensor, bias: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
        return lambda features, targets: target_log_probs(features, weight, bias, targets)

    without_bfloat16()
    replacements = {
        "kernels.gru.GRU.is_fused": True,
        "kernels.dropout.Dropout.forward": nn.Dropout.forward,
        "models.parts.decoder.Decoder.embed_distinct": Decoder.embed,
        "models.parts.softmax.target_log_probs": target_log_probs,
        "models.parts.softmax.Scorer": scorer,
        "models.parts.softmax.linear": F.linear,
        "models.parts.transformer.linear": F.linear,
        "training.stepper.Optimiser": PlainAdam,
    }
    for name, replacement in replacements.items():
        patch(f"tgvae.{name}", replacement).start()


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
    """The seconds that one pass of `tokens` through the decoder and the output layer takes at that speed."""
    network = run.architecture.network
    weights = network.hidden * (words + 3 * grus * (network.embedding + network.hidden))
    if transformer := run.architecture.transformer:
        layer = 4 * network.embedding + 2 * network.hidden
        weights = network.embedding * (words + transformer.layers * layer)
    return 2 * weights * tokens / peak(exact)
