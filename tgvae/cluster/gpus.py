"""The GPUs of this machine. Snakemake counts them, but leaves it to a job to choose one."""

import logging
import os
import re
import shutil
import subprocess
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import count, takewhile
from pathlib import Path

from filelock import FileLock, Timeout

log = logging.getLogger(__name__)


def gpus() -> list[str]:
    """Asked of the driver, since importing torch would slow down every start."""
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    present = re.findall(r"^GPU .*UUID: ([\w-]+)", listing, re.MULTILINE)
    if not present or (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return present
    # CUDA reads the list up to its first invalid entry, such as -1.
    return list(takewhile(re.compile(r"\w").match, map(str.strip, chosen.split(","))))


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
