"""Saving a run as it goes and when it is told to stop, so that it can end as if it had never stopped."""

import json
import logging
import re
import signal
import time
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from tgvae.errors import UserError
from tgvae.files import staging

FIRST_WAIT = 2  # seconds between checkpoints. The wait doubles each time.
LONGEST_WAIT = 120
PATIENCE = 30  # it is also this many times as long as saving took, which counts for a large model

log = logging.getLogger(__name__)


class Checkpoints:
    """Without a path it saves nothing, and leaves signals alone."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.stopping = False
        self.wait: float = FIRST_WAIT
        self.last = time.monotonic()
        self.saved: dict[str, Tensor] = {}
        if path and path.exists():
            try:
                self.saved = safetensors.torch.load_file(path)
            except SafetensorError:
                log.warning("the checkpoint is damaged, so training starts again")

    def __enter__(self) -> Self:
        signals = (signal.SIGTERM, signal.SIGINT) if self.path else ()
        self.handlers = {number: signal.signal(number, self._stop) for number in signals}
        return self

    def __exit__(self, *failure: object) -> None:
        for number, handler in self.handlers.items():
            signal.signal(number, handler)

    def restore(self, tensors: dict[str, Tensor]) -> dict[str, Any]:
        """Fill `tensors` in place, since a CUDA graph holds their addresses. Returns the saved history."""
        saved = self.saved
        self.saved = {}
        if not saved:
            return {}
        for name, tensor in _distinct(tensors).items():
            tensor.copy_(saved[name])
        torch.set_rng_state(saved["random.cpu"])
        if "random.cuda" in saved and torch.cuda.is_available():
            torch.cuda.set_rng_state(saved["random.cuda"])
        history = json.loads(saved["history"].numpy().tobytes())
        log.info(f"carrying on from step {history['steps']:,}")
        return history

    def offer(self, tensors: dict[str, Tensor], history: dict[str, Any]) -> None:
        """Called between steps. Saves if it is time, and raises once saved if a signal came."""
        stopping = self.stopping
        if not self.path or not (stopping or time.monotonic() - self.last > self.wait):
            return
        start = time.monotonic()
        state = {name: tensor.cpu() for name, tensor in _distinct(tensors).items()}
        state["history"] = torch.frombuffer(bytearray(json.dumps(history).encode()), dtype=torch.uint8)
        state["random.cpu"] = torch.get_rng_state()
        if torch.cuda.is_initialized():
            state["random.cuda"] = torch.cuda.get_rng_state()
        with staging(self.path.parent) as draft:
            _save(state, draft(self.path))
        self.last = time.monotonic()
        self.wait = min(max(2 * self.wait, PATIENCE * (self.last - start)), LONGEST_WAIT)
        if stopping:
            raise UserError(
                f"Training was stopped, and saved at step {history['steps']:,}. The same command carries on."
            )

    def _stop(self, *details: object) -> None:
        self.stopping = True


def _distinct(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """With tied weights under one name, since safetensors refuses shared memory."""
    by_address = {tensor.data_ptr() or name: name for name, tensor in tensors.items()}
    return {name: tensors[name] for name in by_address.values()}


def _save(state: dict[str, Tensor], path: Path) -> None:
    """Straight from the tensors' memory. A full disk is an OSError here as everywhere else."""
    try:
        safetensors.torch.save_file(state, path)
    except SafetensorError as error:
        if number := re.search(r"os error (\d+)", str(error)):
            raise OSError(int(number[1]), str(error)) from error
        raise
