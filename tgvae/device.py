"""Choosing the device and the precision by what the machine can do."""

import ctypes
import logging
import platform
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import torch

from tgvae.gpus import unusable

M_TRIM_THRESHOLD = -1  # from glibc's malloc.h
M_MMAP_THRESHOLD = -3

_say_once = cache(logging.getLogger(__name__).warning)


def best_device() -> torch.device:
    if cause := unusable():
        _say_once(f"{cause}\nThis runs on the CPU.")
    elif torch.cuda.is_available():
        return torch.device("cuda")
    reuse_freed_memory()
    return torch.device("cpu")


@cache
def reuse_freed_memory() -> None:
    """By default glibc hands large blocks back to the system, and page faults take a third of a step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 32 << 20)  # the most that it takes
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)


@cache
def has_bfloat16(kind: str) -> bool:
    """Whether bfloat16 is native. Where it is emulated, it is several times slower than float32."""
    if kind == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def fast_arithmetic(device: torch.device) -> torch.autocast:
    """For training and sampling. Reported perplexities are computed without it."""
    # The cache of cast weights cannot live in a CUDA graph.
    return torch.autocast(device.type, torch.bfloat16, has_bfloat16(device.type), device.type == "cpu")


def fast_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16(device.type) else torch.float32


def full_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, enabled=False)


def true_float32() -> AbstractContextManager[object]:
    """cuDNN would round the products of a float32 GRU to TF32."""
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=False)


def autocast_dtype(device: torch.device) -> torch.dtype:
    """The type in which products are being computed."""
    return torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else torch.float32


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Draw from `seed`, and leave the caller's random numbers as they were."""
    has_gpu = torch.cuda.is_available() and not unusable()
    with torch.random.fork_rng([torch.cuda.current_device()] if has_gpu else []):
        torch.manual_seed(seed)
        yield
