"""Matrix products. In float32 PyTorch calls MKL, which leaves the AVX-512 of AMD processors unused."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

# With AVX-512, oneDNN is up to twice as fast as MKL. Without, it is slower.
PREFERS_ONEDNN = (
    torch.backends.mkl.is_available()
    and torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
)

# Tensor cores want every side of a product to be a multiple of 8. On a CPU oneDNN compiles a kernel for each
# new shape, so a side that changes from step to step is rounded much further.
ALIGNMENT = 8
COARSE = 64


def padded(size: int, multiple: int = ALIGNMENT) -> int:
    return multiple * math.ceil(size / multiple)


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """F.linear, for a large layer. oneDNN's has no gradient, so it serves only where none is needed."""
    float32_on_cpu = inputs.is_cpu and inputs.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if float32_on_cpu and PREFERS_ONEDNN and not torch.is_grad_enabled():
        if not weight.T.is_contiguous():  # on a slice of columns oneDNN is a hundred times slower
            weight = weight.contiguous()
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
    return F.linear(inputs, weight, bias)


def product(left: Tensor, right: Tensor) -> Tensor:
    """left @ right"""
    return linear(left, right.T)
