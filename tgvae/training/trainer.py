"""The training loop: schedules, validation, early stopping and progress."""

import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tgvae.config.training import Run
from tgvae.corpus.counts import topic_sizes
from tgvae.corpus.prepared import Corpus
from tgvae.device import best_device, fast_arithmetic, has_bfloat16, seeded
from tgvae.errors import UserError
from tgvae.models import store
from tgvae.models.base import Model
from tgvae.models.batches import Pieces
from tgvae.models.likelihood import measure
from tgvae.progress import bar
from tgvae.training.checkpoint import Checkpoints
from tgvae.training.stepper import Stepper

WARM_UP = 0.03  # the share of training over which the learning rate rises
COOL_DOWN = 0.6  # and that over which it falls to 0
WHOLE_SOFTMAX = 0.01  # the last share of training, in which the softmax is not sampled
TRUE_SAMPLES = 8  # importance samples for the true perplexity, beside a printed bound
CHECK_EVERY = 20  # steps between looks at the loss, each of which makes a GPU wait
REPORT_EVERY = 30  # seconds

log = logging.getLogger(__name__)


class Diverged(UserError):
    pass


def fit(
    run: Run, corpus: Corpus, device: torch.device | None = None, checkpoint: Path | None = None
) -> tuple[Model, dict[str, Any]]:
    """The model at its best validation, and the history of the run."""
    deadline = time.perf_counter() + (run.seconds or math.inf)
    with seeded(run.seed):
        model = store.build(run.architecture, corpus.lexicon).to(device or best_device())
        with Checkpoints(checkpoint) as checkpoints:
            if not checkpoints.saved:
                model.initialise(corpus.splits["train"], run.seed)
            history = Trainer(model, run, corpus).train(deadline, checkpoints)
        finish(model, run, corpus)
    return model, history


def built_on(lm: Model, run: Run, corpus: Corpus) -> Model:
    """What `fit` would give, with its gradient steps replaced by their result."""
    with seeded(run.seed):
        model = store.build(run.architecture, corpus.lexicon).to(lm.device)
        model.initialise(corpus.splits["train"], run.seed)
        model.load_state_dict(model.state_dict() | lm.state_dict())
        finish(model, run, corpus)
    return model


def finish(model: Model, run: Run, corpus: Corpus) -> None:
    model.eval().finish(corpus.splits["valid"].head(run.validation_documents))
    if (beta := model.beta()) is not None:
        model.sizes = topic_sizes(
            corpus.splits["train"], corpus.lexicon, beta.detach().double().cpu().numpy()
        )


def learning_rate_factor(progress: float) -> float:
    return min(progress / WARM_UP, 1, (1 - progress) / COOL_DOWN)


def batches(pieces: Pieces, size: int, seed: int) -> Iterator[tuple[int, Tensor]]:
    """Epoch after epoch. Each one's rows go to the device in one piece."""
    random = np.random.default_rng(seed)
    while True:
        if epoch := pieces.epoch(size, random):
            lengths, rows = zip(*epoch, strict=True)
            on_device = torch.as_tensor(np.concatenate(rows), device=pieces.device)
            yield from zip(lengths, on_device.split(list(map(len, rows))), strict=True)


@dataclass
class History:
    steps: int = 0
    sampled_steps: int = 0
    tokens: int = 0
    loss: float = 0  # summed since the last validation
    curve: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, float] = field(default_factory=lambda: {"valid_ppl": math.inf})
    stale: int = 0  # validations since the best


class Trainer:
    def __init__(self, model: Model, run: Run, corpus: Corpus) -> None:
        self.model = model
        self.run = run
        self.history = History()
        self.anneal = run.architecture.latent.anneal if run.architecture.latent else 0
        self.pieces = model.pieces(corpus.splits["train"], as_trained=True)
        valid = corpus.splits["valid"].head(run.validation_documents)
        self.valid = model.pieces(valid, as_trained=True)
        self.sound_valid = model.pieces(valid)  # never with the leak
        self.sampled_words = run.words_to_sample(len(model.lexicon.words), model.device.type)
        self.stepper = Stepper(model, self.pieces, run.batch, run.cuda_graphs, self.sampled_words)
        self.best_weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}

    def tensors(self) -> dict[str, Tensor]:
        """With the history and the random state, these decide the rest of a run."""
        groups = {"model": self.model.state_dict(), "best": self.best_weights}
        groups |= {"stepper": self.stepper.tensors(), "pieces": self.pieces.carried(self.run.batch)}
        return {f"{group}.{name}": t for group, tensors in groups.items() for name, t in tensors.items()}

    def train(self, deadline: float, checkpoints: Checkpoints) -> dict[str, Any]:
        run = self.run
        tensors = self.tensors()
        history = self.history = History(**checkpoints.restore(tensors))
        stream = islice(batches(self.pieces, run.batch, run.seed), history.steps, None)
        start = reported = time.perf_counter()
        progress = resumed = history.steps / run.steps
        shown = bar("steps", run.steps - history.steps)
        self.model.train()
        while progress < 1 and history.stale < run.patience:
            self._step(*next(stream), min(progress + 0.5 / run.steps, 1))
            now = time.perf_counter()
            before = progress
            progress = max(history.steps / run.steps, (now - start) / max(deadline - start, 1e-9))
            if int(progress * run.validations) > int(before * run.validations):
                self._validate(annealed=progress >= self.anneal)
            checkpoints.offer(tensors, vars(history))
            shown.update()
            if shown.disable and now - reported > REPORT_EVERY:
                reported = now
                left = (now - start) * max(0, 1 - progress) / (progress - resumed)
                log.info(f"step {history.steps:,} of {run.steps:,}, {left:.0f} s left")
        shown.close()
        self.model.load_state_dict(self.best_weights)
        self.model.eval()
        return {
            "budget": {"steps": run.steps, "batch": run.batch},
            "steps": history.steps,
            "tokens": history.tokens,
            "ended": "budget"
            if history.steps == run.steps
            else "time limit"
            if progress >= 1
            else "early stop",
            "best_step": history.best["step"],
            "precision": "bfloat16" if has_bfloat16(self.model.device.type) else "float32",
            "softmax": {"sampled_words": self.sampled_words, "sampled_steps": history.sampled_steps},
            "cuda_graphs": bool(self.stepper.graphs),
            "curve": history.curve,
        }

    def _step(self, length: int, rows: Tensor, progress: float) -> None:
        kl_weight = min(1, progress / self.anneal) if self.anneal else 1
        assert self.run.learning_rate, "trials must choose it first"
        learning_rate = self.run.learning_rate * learning_rate_factor(progress)
        whole_softmax = not self.sampled_words or progress > 1 - WHOLE_SOFTMAX
        self.stepper(length, rows, learning_rate, kl_weight, whole_softmax)
        if not whole_softmax:
            self.history.sampled_steps += 1
        self.history.steps += 1
        self.history.tokens += self.pieces.tokens_in(len(rows), length)
        if self.history.steps % CHECK_EVERY == 0:
            self.history.loss += self._finite(self.stepper.take_loss(), "training loss")

    def _validate(self, annealed: bool) -> None:
        history = self.history
        loss = history.loss + self._finite(self.stepper.take_loss(), "training loss")
        history.loss = 0
        with fast_arithmetic(self.model.device):
            totals = measure(self.model, self.valid, samples=1, seed=0)
        point = {
            "step": history.steps,
            "tokens": history.tokens,
            "train_loss": loss / (history.tokens - (history.curve[-1]["tokens"] if history.curve else 0)),
            "valid_ppl": self._finite(totals.perplexity(totals.objective), "validation perplexity"),
            "valid_kl": totals.kl.sum() / self.valid.sentences,
        }
        if self.run.architecture.as_printed:
            sound = measure(self.model, self.sound_valid, TRUE_SAMPLES, seed=0)
            point["true_ppl"] = self._finite(sound.perplexity(sound.log_likelihood), "true perplexity")
        self.model.train()
        history.curve.append(point)
        log.info("step {step:,}: validation perplexity {valid_ppl:.1f}, KL {valid_kl:.2f}".format(**point))
        if point["valid_ppl"] < history.best["valid_ppl"]:
            history.best = point
            history.stale = 0
            for name, tensor in self.model.state_dict().items():
                self.best_weights[name].copy_(tensor)
        elif annealed:  # until then the model is not yet trained on the bound that judges it
            history.stale += 1

    def _finite(self, value: float, what: str) -> float:
        if not math.isfinite(value):
            raise Diverged(
                f"Training diverged: the {what} is {value} by step {self.history.steps}. No model was saved. "
                f"Lower `training.learning_rate`, now {self.run.learning_rate}."
            )
        return value
