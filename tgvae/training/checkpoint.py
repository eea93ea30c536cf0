"""Saving a run as it goes and when it is told to stop, so that it can end as if it had never stopped."""

import json
import logging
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

FIRST_WAIT, LONGEST_WAIT = 2, 120  # seconds between checkpoints; the wait doubles from one to the other

log = logging.getLogger(__name__)


class Checkpoints:
    """Without a path it saves nothing, and leaves signals alone."""

    def __init__(self, path: Path | None) -> None:
        self.path, self.stopping = path, False
        self.wait, self.last = FIRST_WAIT, time.monotonic()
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
        saved, self.saved = self.saved, {}
        if not saved:
            return {}
        for name, tensor in tensors.items():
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
        state = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
        state["history"] = torch.frombuffer(bytearray(json.dumps(history).encode()), dtype=torch.uint8)
        state["random.cpu"] = torch.get_rng_state()
        if torch.cuda.is_initialized():
            state["random.cuda"] = torch.cuda.get_rng_state()
        with staging(self.path.parent) as draft:
            draft(self.path).write_bytes(safetensors.torch.save(state))
        self.wait, self.last = min(2 * self.wait, LONGEST_WAIT), time.monotonic()
        if stopping:
            raise UserError(
                f"Training was stopped, and saved at step {history['steps']:,}. The same command carries on."
            )

    def _stop(self, *details: object) -> None:
        self.stopping = True
