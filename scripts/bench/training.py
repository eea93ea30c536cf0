"""Steps of `tgvae` against the yardstick, and whole training jobs against a plain trainer."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from scripts.bench import inputs, plain
from scripts.bench.race import Job, Race, close
from scripts.bench.yardstick import Yardstick, padded_batch
from tgvae.config.training import Run
from tgvae.corpus.prepared import Corpus
from tgvae.device import best_device, has_bfloat16
from tgvae.models import store
from tgvae.training.stepper import Stepper
from tgvae.training.trainer import batches, fit

SIZES = {"paper": ("open", "imdb_tgvae_T50_K10_s1"), "quick": ("quick", "news_tgvae_T10_K10_s1")}
CASES = {
    "cpu": [("paper", 64, 3), ("quick", 64, 30)],
    "cuda": [("paper", 64, 300), ("paper", 256, 150)],
}  # batch, steps
JOBS = ("news_lm_s1", "news_tdlm_T10_s1", "news_tgvae_T10_K10_s1", "news-headlines_seq2seq_s1")  # of `quick`


def races(device: str) -> Iterator[Race]:
    for size, batch, steps in CASES[device]:
        run, dataset = plain.run_of(*SIZES[size], batch=batch, steps=steps), SIZES[size][1].partition("_")[0]
        # For context: the peer in bfloat16 too, and ours as on a machine without it.
        kinds = [("train", True, False)]
        kinds += [("train-context", True, True), ("train-context", False, False)] * has_bfloat16(device)
        for task, ours_fast, peer_fast in kinds:
            yield Race(
                task,
                f"{size} size on {dataset}, batch {batch}" + ", ours in float32" * (not ours_fast),
                "the yardstick" + " in bfloat16" * peer_fast,
                partial(our_steps, run, dataset, ours_fast),
                partial(yardstick_steps, run, dataset, peer_fast),
                agree=lambda ours, theirs: "see train-job",
                floor=partial(_floor, run, dataset, not ours_fast),
                work=float,
            )
    for cell in JOBS:
        ours, theirs = (partial(whole_job, cell, is_plain) for is_plain in (False, True))
        agree = partial(close, tolerance=0.02, what="validation perplexity")
        yield Race("train-job", cell, "a plain trainer", ours, theirs, agree)


def _floor(run: Run, dataset: str, exact: bool, tokens: int) -> float:
    return 3 * plain.products(run, len(inputs.corpus(dataset).lexicon.words), tokens, exact, grus=3)


def _model_and_pieces(run: Run, corpus: Corpus) -> Any:
    model = store.build(run.architecture, corpus.lexicon).to(best_device())
    return model, model.pieces(corpus.splits["train"].head(10_000))


def _warm(step: Job, steps: int) -> Job:
    """A job of `steps` steps, which counts its tokens."""
    for _ in range(1 + steps // 5):
        step()
    return lambda: sum(step() for _ in range(steps))


def our_steps(run: Run, dataset: str, fast: bool) -> Job:
    if not fast:
        plain.without_bfloat16()
    model, pieces = _model_and_pieces(run, inputs.corpus(dataset))
    stepper, stream = Stepper(model, pieces, run.batch, cuda_graphs=True), batches(pieces, run.batch, seed=0)

    def step() -> int:
        length, rows = next(stream)
        stepper(length, rows, learning_rate=1e-3, kl_weight=1)
        return length * run.batch

    return _warm(step, 3 * run.steps)  # its batches differ more in size, so it needs more for a fair mean


def yardstick_steps(run: Run, dataset: str, fast: bool) -> Job:
    corpus, device = inputs.corpus(dataset), best_device()
    pieces, model = _model_and_pieces(run, corpus)[1], Yardstick(run.architecture, corpus.lexicon).to(device)
    optimiser, random = torch.optim.Adam(model.parameters(), 1e-3), np.random.default_rng(0)
    ready = [padded_batch(pieces, rows) for rows in random.integers(len(pieces.lengths), size=(8, run.batch))]

    def step() -> int:
        batch = ready[random.integers(len(ready))]
        optimiser.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, fast):
            loss = model(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()
        return int(batch.lengths.sum())

    return _warm(step, run.steps)


def whole_job(cell: str, is_plain: bool) -> Job:
    """Loading, fitting, validating, checkpoints and saving, on the same batches."""
    run, folder = (
        plain.run_of("quick", cell, steps=300, cuda_graphs=not is_plain),
        tempfile.TemporaryDirectory(),
    )
    inputs.corpus(dataset := cell.partition("_")[0])
    if is_plain:
        plain.plain_arithmetic()

    def job() -> float:
        model, history = fit(
            run, inputs.corpus(dataset), checkpoint=None if is_plain else Path(folder.name, "c")
        )
        store.save(model, Path(folder.name))
        return min(point["valid_ppl"] for point in history["curve"])

    return job
