"""Choosing the device and the precision by what the machine can do."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    # Once glibc has freed a block this large, it reuses smaller ones. Otherwise it maps fresh pages
    # for the logits of every step, and page faults take a sixth of the time.
    torch.empty(31 << 20, dtype=torch.uint8)
    return torch.device("cpu")


@cache
def has_bfloat16(kind: str) -> bool:
    """Whether bfloat16 is native. Where it is emulated, it is several times slower than float32."""
    if kind == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def fast_arithmetic(device: torch.device) -> torch.autocast:
    """For training and sampling. Reported perplexities are computed in float32."""
    # The cache of cast weights cannot live in a CUDA graph.
    return torch.autocast(device.type, torch.bfloat16, has_bfloat16(device.type), device.type == "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16(device.type) else torch.float32


def full_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, enabled=False)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """F.linear, for a large layer. In float32 PyTorch calls MKL, which on AMD is half as fast as oneDNN."""
    plain = torch.is_grad_enabled() or not inputs.is_cpu or torch.is_autocast_enabled("cpu")
    if plain or not (torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()):
        return F.linear(inputs, weight, bias)
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw from `seed`, and leave the caller's random numbers as they were."""
    with torch.random.fork_rng([torch.cuda.current_device()] if torch.cuda.is_available() else []):
        torch.manual_seed(seed)
        yield
