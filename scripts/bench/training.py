"""Steps of `tgvae` against the yardstick, and whole training jobs against a plain trainer."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from scripts.bench import inputs, plain
from scripts.bench.race import Job, Race, no_worse
from scripts.bench.yardstick import Yardstick, padded_batch
from tgvae.config.training import Run
from tgvae.corpus.prepared import Corpus
from tgvae.device import best_device, has_bfloat16
from tgvae.models import store
from tgvae.models.catalogue import entry_of
from tgvae.pipeline.resolving import resolve
from tgvae.training.stepper import Stepper
from tgvae.training.trainer import batches, fit

SIZES = {"paper": ("desktop", "imdb_tgvae_T50_K10_s1"), "quick": ("quick", "news_tgvae_T10_K10_s1")}
# The size, the batch, and the yardstick's steps.
CASES = {
    "cpu": [("paper", 256, 2), ("paper", 64, 3), ("quick", 64, 30)],
    "cuda": [("paper", 64, 100), ("paper", 256, 60)],
}
OUR_STEPS = 8  # for each of the yardstick's. Our batches differ more in size, so a fair mean needs more.
JOB_STEPS = 300
# The cells of `laptop` that are trained with the sampled softmax and with the whole one.
SAMPLED = (
    "news_lm_s1",
    "news_tgvae_T10_K10_s1",
    "news_topic-rnn_T50_s1",
    "news_tgvae-plus_T50_s1",
    "reuters_seq2seq_s1",
)


def races(device: str) -> Iterator[Race]:
    for size, batch, steps in CASES[device]:
        run = plain.run_of(*SIZES[size], batch=batch, steps=steps)
        dataset = SIZES[size][1].partition("_")[0]
        race = partial(_step_race, run, dataset, f"{size} size on {dataset}, batch {batch}")
        yield race("train", our_bfloat16=True, their_bfloat16=False)
        if has_bfloat16(device) and (size, batch) != ("paper", 64):
            yield race("train-context", our_bfloat16=True, their_bfloat16=True)
            yield race("train-context", our_bfloat16=False, their_bfloat16=False)
    for name, plan in resolve(inputs.config(), "quick").plans.items():
        if plan.cell.variant == "default" and not entry_of(plan.cell.model).builds_on:
            ours, theirs = (partial(whole_job, name, is_plain) for is_plain in (False, True))
            agree = partial(no_worse, tolerance=0.02, what="validation perplexity")
            yield Race("train-job", name, "a plain trainer", ours, theirs, agree)
    for name in SAMPLED if device == "cpu" else ():
        ours = partial(softmax_job, name)
        theirs = partial(softmax_job, name, sampled_words=0)
        agree = partial(no_worse, tolerance=0.01, what="validation perplexity")
        yield Race("sampled-softmax", name, "our whole softmax", ours, theirs, agree)


def _step_race(
    run: Run, dataset: str, case: str, task: str, our_bfloat16: bool, their_bfloat16: bool
) -> Race:
    return Race(
        task,
        case if our_bfloat16 else f"{case}, ours in float32",
        "the yardstick in bfloat16" if their_bfloat16 else "the yardstick",
        partial(our_steps, run, dataset, our_bfloat16),
        partial(yardstick_steps, run, dataset, their_bfloat16),
        agree=lambda ours, theirs: "see sampled-softmax",
        floor=partial(_floor, run, dataset, not our_bfloat16),
        work=float,
    )


def _floor(run: Run, dataset: str, exact: bool, tokens: int) -> float:
    words = len(inputs.corpus(dataset).lexicon.words)
    return 3 * plain.products(run, run.words_to_sample(words, best_device().type) or words, tokens, exact, 3)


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
    sampled_words = run.words_to_sample(len(model.lexicon.words), model.device.type)
    stepper = Stepper(model, pieces, run.batch, cuda_graphs=True, sampled_words=sampled_words)
    stream = batches(pieces, run.batch, seed=0)

    def step() -> int:
        length, rows = next(stream)
        stepper(length, rows, learning_rate=1e-3, kl_weight=1)
        return length * run.batch

    return _warm(step, OUR_STEPS * run.steps)


def yardstick_steps(run: Run, dataset: str, fast: bool) -> Job:
    corpus = inputs.corpus(dataset)
    device = best_device()
    pieces = _model_and_pieces(run, corpus)[1]
    model = Yardstick(run.architecture, corpus.lexicon).to(device)
    optimiser = torch.optim.Adam(model.parameters(), 1e-3)
    random = np.random.default_rng(0)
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
    changes = {"sampled_words": 0} if is_plain else {"cuda_graphs": True}
    run = plain.run_of("quick", cell, steps=JOB_STEPS, **changes)
    folder = tempfile.TemporaryDirectory()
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


def softmax_job(cell: str, **changes: int) -> Job:
    """Training for the cell's own steps, and one validation on the whole of that split."""
    corpus = inputs.corpus(cell.partition("_")[0])
    documents = len(corpus.splits["valid"])
    run = plain.run_of("laptop", cell, validations=1, validation_documents=documents, **changes)
    return lambda: fit(run, corpus)[1]["curve"][-1]["valid_ppl"]
