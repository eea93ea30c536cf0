"""The GPUs of this machine. Snakemake counts them, but leaves it to a job to choose one."""

import logging
import os
import re
import shutil
import subprocess
import warnings
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from itertools import count, takewhile
from pathlib import Path

from filelock import FileLock, Timeout

INSTALL = "pip install --force-reinstall 'torch<2.17' --index-url https://download.pytorch.org/whl/{}"
# From PyTorch's and NVIDIA's tables. The last build for CUDA 12.6 is that of torch 2.14.
DRIVER_FOR_CUDA_12 = 525
DRIVER_FOR_CUDA_13 = 580
CAPABILITIES_OF_CUDA_12 = (5.0, 9.0)
OLDEST_FOR_CUDA_13 = 7.5

log = logging.getLogger(__name__)


def gpus() -> list[str]:
    """Asked of the driver, since importing torch would slow down every start."""
    listing = _ask_driver("-L")
    present = re.findall(r"^GPU .*UUID: ([\w-]+)", listing, re.MULTILINE)
    if not present or (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return present
    # CUDA reads the list up to its first invalid entry, such as -1.
    return list(takewhile(re.compile(r"\w").match, map(str.strip, chosen.split(","))))


@cache
def unusable() -> str | None:
    """If the driver lists a card that torch cannot use: the cause, and what mends it."""
    if not gpus():
        return None
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device="cuda").add(
                1
            ).item()  # too old a card counts as available until a kernel runs
    except (AssertionError, RuntimeError) as error:
        card = _ask_driver("--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader")
        return diagnosis(card, torch.version.cuda, str(error).strip().partition("\n")[0])
    return None


def diagnosis(card: str, cuda: str | None, error: str) -> str:
    """`card` has the name, the driver's version and the compute capability. `cuda` is torch's version."""
    if not (found := re.match(r"(.*), (\d+)[\d.]*, ([\d.]+)", card)):
        return f"PyTorch cannot use the GPU ({error}). It needs driver {DRIVER_FOR_CUDA_12} or later."
    name, driver, capability = found[1], int(found[2]), float(found[3])
    oldest, newest = CAPABILITIES_OF_CUDA_12
    fits_cuda_13 = driver >= DRIVER_FOR_CUDA_13 and capability >= OLDEST_FOR_CUDA_13
    fits_cuda_12 = driver >= DRIVER_FOR_CUDA_12 and oldest <= capability <= newest
    if not (fits_cuda_12 or fits_cuda_13):
        return f"No build of PyTorch runs on {name} with driver {driver}. It takes a newer driver or card."
    build = "cu130" if fits_cuda_13 else "cu126"
    if not cuda:
        cause = "this build of PyTorch is for CPUs only"
    elif cuda.startswith("12") != fits_cuda_13 or (fits_cuda_12 and fits_cuda_13):
        return f"PyTorch cannot use {name}, although its build suits the card: {error}"
    elif driver < DRIVER_FOR_CUDA_13:
        cause = f"its build for CUDA {cuda} needs driver {DRIVER_FOR_CUDA_13}, and this is {driver}"
    else:
        cause = f"its build for CUDA {cuda} has no code for compute capability {capability}"
    mend = f"{INSTALL.format(build)}  (in a clone: make TORCH={build})"
    return f"PyTorch cannot use {name}, since {cause}. Install another: {mend}"


def _ask_driver(*arguments: str) -> str:
    if not shutil.which("nvidia-smi"):
        return ""
    return subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True).stdout


def least_used_gpu(locks: Path) -> AbstractContextManager[object]:
    """Show this process one GPU, and hold a slot on it. The process must not have started CUDA yet."""
    if len(found := gpus()) < 2:  # as under Slurm, which has chosen already
        return nullcontext()
    for slot in count():
        with suppress(Timeout):
            held = FileLock(locks / str(slot)).acquire(blocking=False)
            break
    os.environ["CUDA_VISIBLE_DEVICES"] = gpu = found[slot % len(found)]
    log.info(f"on GPU {gpu}")
    return held
