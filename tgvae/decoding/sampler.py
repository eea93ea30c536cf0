"""The one sampler that every model shares."""

import math

import torch
from torch import Tensor

from tgvae.config.sampling import Drawing
from tgvae.corpus.prepared import END, UNKNOWN
from tgvae.device import fast_arithmetic
from tgvae.models.base import Model
from tgvae.progress import bar

MAX_WORDS = 100
AS_TRAINED = Drawing()
BATCH = {"cpu": 500, "cuda": 5000}


@torch.no_grad()
def sample(
    model: Model, count: int, topics: Tensor | None = None, drawing: Drawing = AS_TRAINED
) -> list[str]:
    """Draw sentences from the prior, or under `topics`: weights [T] for all, or [count, T]."""
    model.eval()
    width = min(BATCH[model.device.type], -(-count // model.sentences_in_a_row))
    sentences: list[str] = []
    with fast_arithmetic(model.device), bar("sentences", count) as progress:
        for turn in range(-(-count // max(width, 1))):
            size = min(width, count - len(sentences))
            code = model.draw_code(
                size, None if topics is None else topics.expand(count, -1)[turn * width :][:size]
            )
            if turn % model.sentences_in_a_row == 0:
                state = None
            words, state = _decode(model, code, state, drawing)
            sentences += [model.lexicon.spell(row[: row.index(END)]) for row in words.tolist()]
            progress.update(size)
    return sentences


def _decode(model: Model, code: Tensor, state: Tensor | None, drawing: Drawing) -> tuple[Tensor, Tensor]:
    """Words [B, MAX_WORDS + 1] padded with END, and the last states. Ended sentences leave the batch."""
    sentences = torch.full((len(code), MAX_WORDS + 1), END, device=code.device)
    alive, words = torch.arange(len(code), device=code.device), sentences[:, 0].clone()
    state = None if state is None else state[:, : len(code)]
    for position in range(MAX_WORDS):
        states, state = model.decoder(words[None], code, state)
        log_probs = model.decoder.output(states, code)[0]  # [alive, V]
        if position == 0:
            last_states = torch.empty_like(state)
            log_probs[:, END] = -math.inf  # no sentence of a corpus is empty
        if not drawing.unknown_words:
            log_probs[:, UNKNOWN] = -math.inf
        sentences[alive, position] = words = _draw(log_probs, drawing)
        last_states[:, alive] = state
        going = (words != END).nonzero()[:, 0]
        if not len(going):
            break
        alive, words, code, state = alive[going], words[going], code[going], state[:, going]
    return sentences, last_states


def _draw(log_probs: Tensor, drawing: Drawing) -> Tensor:
    """Invert the cumulative distribution: one random number a row, where multinomial takes one a word."""
    probs = (log_probs if drawing.temperature == 1 else log_probs / drawing.temperature).softmax(1)
    if drawing.top_p < 1:
        ranked = probs.sort(1, descending=True).values
        kept = (ranked.cumsum(1)[:, :-1] < drawing.top_p).sum(1, keepdim=True)
        probs.masked_fill_(probs < ranked.gather(1, kept), 0)
    cumulative = probs.cumsum_(1)
    level = (1 - torch.rand(len(cumulative), 1, device=cumulative.device)) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, level)[:, 0]
