"""The one sampler that every model shares."""

import math

import torch
from torch import Tensor

from tgvae.corpus.prepared import END, UNKNOWN
from tgvae.device import fast_arithmetic
from tgvae.errors import UserError
from tgvae.models.base import Model

MAX_WORDS = 100
BATCH = {"cpu": 500, "cuda": 5000}


def topic_weights(model: Model, topics: list[int]) -> Tensor:
    """[T]: equal shares for `topics`. One that is named twice counts twice."""
    count = model.architecture.topics
    if not count:
        raise UserError(f"The model `{model.architecture.model}` has no topics. Generate without any.")
    for topic in topics:
        if not 0 <= topic < count:
            raise UserError(f"There is no topic {topic}: this model has the topics 0 to {count - 1}.")
    return torch.tensor(topics, device=model.device).bincount(minlength=count) / len(topics)


@torch.no_grad()
def sample(
    model: Model, count: int, topics: Tensor | None = None, temperature: float = 1, unknown_words: bool = True
) -> list[str]:
    """Draw sentences from the prior, or under `topics`: weights [T] for all, or [count, T]."""
    model.eval()
    width = min(BATCH[model.device.type], -(-count // model.sentences_in_a_row))
    sentences: list[str] = []
    with fast_arithmetic(model.device):
        for turn in range(-(-count // max(width, 1))):
            size = min(width, count - len(sentences))
            code = model.draw_code(
                size, None if topics is None else topics.expand(count, -1)[turn * width :][:size]
            )
            if turn % model.sentences_in_a_row == 0:
                state = None
            words, state = _decode(model, code, state, temperature, unknown_words)
            sentences += [model.lexicon.spell(row[: row.index(END)]) for row in words.tolist()]
    return sentences


def _decode(
    model: Model, code: Tensor, state: Tensor | None, temperature: float, unknown_words: bool
) -> tuple[Tensor, Tensor]:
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
        if not unknown_words:
            log_probs[:, UNKNOWN] = -math.inf
        sentences[alive, position] = words = _draw(log_probs, temperature)
        last_states[:, alive] = state
        going = (words != END).nonzero()[:, 0]
        if not len(going):
            break
        alive, words, code, state = alive[going], words[going], code[going], state[:, going]
    return sentences, last_states


def _draw(log_probs: Tensor, temperature: float) -> Tensor:
    """Invert the cumulative distribution: one random number a row, where multinomial takes one a word."""
    cumulative = (log_probs if temperature == 1 else log_probs / temperature).softmax(1).cumsum_(1)
    level = (1 - torch.rand(len(cumulative), 1, device=cumulative.device)) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, level)[:, 0]
