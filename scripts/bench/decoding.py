"""Sampling, beam search and perplexity, against plain batched loops over the same weights."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from scripts.bench import inputs, plain
from scripts.bench.race import Job, Race, close
from tgvae.config.decoding import Search
from tgvae.config.training import Run
from tgvae.corpus.prepared import END, Split
from tgvae.decoding.beam import rule_out
from tgvae.decoding.sampler import AS_TRAINED, MAX_WORDS, paragraphs
from tgvae.decoding.summarise import summary_ids
from tgvae.models import store
from tgvae.models.likelihood import measure
from tgvae.training.trainer import fit

# The study and cell that give the shape, the corpus, and how long to train first: time depends on the
# lengths of what a model writes, and not on its quality.
MODELS = {
    "quick lm": ("quick", "news_lm_s1", "news", 200),
    "paper lm": ("open", "imdb_lm_s1", "imdb", 10),
    "transformer": ("desktop", "imdb_tgvae-plus_control_s1", "imdb", 60),
    "quick seq2seq": ("quick", "news-headlines_seq2seq_s1", "reuters", 200),
    "paper seq2seq": ("paper", "gigaword_seq2seq_s1", "reuters", 60),
}
BATCH = {"cpu": 128, "cuda": 1024}
SAMPLES = {"quick lm": 2000, "paper lm": 256, "transformer": 256}
SEARCH = Search()


def races(device: str) -> Iterator[Race]:
    tasks = {
        "generate": (our_samples, plain_samples, 0.15, "mean length", SAMPLES),
        "ppl": (our_perplexity, plain_perplexity, 5e-4, "perplexity", {"quick lm": 100, "paper lm": 40}),
        "beam": (our_summaries, plain_summaries, 0, "", {"quick seq2seq": 512, "paper seq2seq": 256}),
    }
    for task, (ours, theirs, tolerance, what, counts) in tasks.items():
        for name, count in counts.items():
            count *= 20 if device == "cuda" else 1
            unit = "sentences" if task == "generate" else "documents"
            yield Race(
                task,
                f"{name} on {MODELS[name][2]}, {count:,} {unit}",
                "a plain loop",
                partial(_side, ours, name, count),
                partial(_side, theirs, name, count),
                agree=partial(_agree, tolerance, what),
                floor=partial(_floor, name, task == "beam"),
            )


def _run(name: str) -> Run:
    study, cell, _, steps = MODELS[name]
    return plain.run_of(study, cell, steps=steps, batch=64, validations=1, validation_documents=1)


def _side(function: Any, name: str, count: int) -> Job:
    """A job gives its result, and how many tokens it had to predict."""
    corpus = inputs.corpus(MODELS[name][2])
    folder = inputs.FOLDER / name
    if not (folder / store.WEIGHTS).exists():
        folder.mkdir(exist_ok=True)
        store.save(fit(_run(name), corpus)[0], folder)
    model = store.load(folder)
    job = torch.no_grad()(function)
    job(model, corpus.splits["valid"].head(1), 2)
    torch.manual_seed(0)
    return partial(job, model, corpus.splits["test"].head(count), count)


def _agree(tolerance: float, what: str, ours: Any, theirs: Any) -> str:
    if what:
        return close(ours[0], theirs[0], tolerance, what)
    return close(
        sum(a == b for a, b in zip(ours[0], theirs[0], strict=True)), len(theirs[0]), 0.01, "equal, of all:"
    )


def _floor(name: str, exact: bool, result: Any) -> float:
    return plain.products(_run(name), len(inputs.corpus(MODELS[name][2]).lexicon.words), result[1], exact)


def our_samples(model: Any, split: Split, count: int) -> tuple[float, int]:
    words = sum(len(sentence.split()) for (sentence,) in paragraphs(model, count, 1, None, AS_TRAINED))
    return words / count, words + count


def plain_samples(model: Any, split: Split, count: int) -> tuple[float, int]:
    """A transformer has its cache of keys and values here too."""
    plain.plain_arithmetic()
    decoder = model.decoder
    total = 0
    for rows in torch.arange(count).split(BATCH[model.device.type]):
        words = torch.full((len(rows),), END, device=model.device)
        state = None
        code = model.draw_code(len(rows))
        ended = torch.zeros_like(words, dtype=torch.bool)
        for position in range(MAX_WORDS):
            states, state = decoder(words[None], code, state)
            logits = F.linear(states[0], decoder.output.weight, decoder.output.bias)
            if position == 0:
                logits[:, END] = -math.inf
            words = torch.multinomial(logits.softmax(1), 1)[:, 0]
            ended |= words == END
            total += int((~ended).sum())
            if ended.all():
                break
    return total / count, total + count


def our_perplexity(model: Any, split: Split, count: int) -> tuple[float, int]:
    totals = measure(model, model.pieces(split), 1, 0)
    return totals.perplexity(totals.log_likelihood), totals.tokens.sum()


def plain_perplexity(model: Any, split: Split, count: int) -> tuple[float, int]:
    """Padded batches in the corpus's order, with logits for real tokens only."""
    plain.plain_arithmetic()
    pieces = model.pieces(split)
    decoder = model.decoder
    nats = 0.0
    spans = zip(pieces.table[:, 0].tolist(), pieces.lengths, strict=True)
    texts = [pieces.tokens[start - 1 : start + n].long() for start, n in spans]
    size = BATCH[model.device.type]
    for first in range(0, len(texts), size):
        words = nn.utils.rnn.pad_sequence(texts[first : first + size], padding_value=-1)
        states = decoder(words[:-1].clamp(min=0), model.draw_code(words.shape[1]))[0]
        real = words[1:] >= 0
        logits = F.linear(states[real], decoder.output.weight, decoder.output.bias)
        nats += F.cross_entropy(logits, words[1:][real], reduction="sum").item()
    return math.exp(nats / pieces.lengths.sum()), pieces.lengths.sum()


def our_summaries(model: Any, split: Split, count: int) -> tuple[list[list[int]], int]:
    found = summary_ids(model, split, SEARCH)
    return found, SEARCH.beam * sum(len(words) + 1 for words in found)


def plain_summaries(model: Any, split: Split, count: int) -> tuple[list[list[int]], int]:
    """Every hypothesis has its own copy of the source, and a batch runs until its last one is finished."""
    plain.plain_arithmetic()
    pairs = model.pieces(split)
    size = len(model.lexicon.words)
    beam = SEARCH.beam
    found = []
    for rows in torch.arange(len(split), device=model.device).split(BATCH[model.device.type] // 2):
        batch = pairs.batch(rows, 0)
        first_row = beam * (rows - rows[0])[:, None]
        state, sources = model.begin(batch)
        state, *sources = (part.repeat_interleave(beam, 0) for part in (state, *sources))
        words = torch.full((len(state), 1), END).to(rows)
        scores = torch.zeros(len(rows), beam).to(state)
        scores[:, 1:] = -math.inf
        finished = torch.zeros_like(words[:, 0], dtype=torch.bool)
        while words.shape[1] <= SEARCH.max_words and not finished.all():
            log_probs, state = model.advance(words[:, -1], state, sources)
            rule_out(log_probs, words, SEARCH)
            log_probs[finished] = -math.inf
            log_probs[finished, END] = 0
            scores, best = (scores.view(-1, 1) + log_probs).view(len(rows), -1).topk(beam)
            origin = (first_row + best // log_probs.shape[1]).flatten()
            chosen = best.flatten() % log_probs.shape[1]
            words = torch.cat([words[origin], chosen[:, None]], 1)
            state = state[origin]
            finished = chosen == END
        winners = first_row[:, 0] + (scores / ((words != END).sum(1).view(-1, beam) + 1)).argmax(1)
        for slots, source in zip(words[winners].tolist(), batch.source.tolist(), strict=True):
            found.append([slot if slot < size else source[slot - size] for slot in slots if slot != END])
    return found, int(np.sum(list(map(len, found))))
