"""The one sampler that every model shares."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from tgvae.config.sampling import Drawing
from tgvae.corpus.prepared import END, UNKNOWN
from tgvae.decoding.guide import Guide
from tgvae.device import fast_arithmetic, fast_dtype
from tgvae.kernels.scoring import LOG2_E
from tgvae.models.base import TextModel
from tgvae.progress import bar

MAX_WORDS = 100
BLOCK = 64
AS_TRAINED = Drawing()
BATCH = {"cpu": 500, "cuda": 5000}


@torch.no_grad()
def sample(
    model: TextModel,
    count: int,
    topics: Tensor | None = None,
    drawing: Drawing = AS_TRAINED,
    prompt: Sequence[int] = (),
) -> list[str]:
    """Draw sentences from the prior, or under `topics`: weights [T] for all, or [count, T].

    With a `prompt`, these are what follows it.
    """
    model.eval()
    width = min(BATCH[model.device.type], -(-count // model.sentences_in_a_row))
    sentences: list[str] = []
    with fast_arithmetic(model.device), bar("sentences", count) as progress:
        for turn in range(-(-count // max(width, 1))):
            size = min(width, count - len(sentences))
            asked = None if topics is None else topics.expand(count, -1)[turn * width :][:size]
            if turn % model.sentences_in_a_row == 0:
                state = None
            guide = Guide(model, asked, drawing.guidance) if asked is not None and drawing.guidance else None
            words, state = _decode(model, model.draw_code(size, asked), state, drawing, guide, prompt)
            sentences += [model.lexicon.spell(row[: row.index(END)]) for row in words.tolist()]
            progress.update(size)
    return sentences


@torch.no_grad()
def decode(model: TextModel, codes: Tensor, drawing: Drawing) -> list[str]:
    """One sentence for each of the codes [count, code]."""
    model.eval()
    with fast_arithmetic(model.device):
        parts = (
            _decode(model, part, None, drawing, None)[0] for part in codes.split(BATCH[model.device.type])
        )
        return [model.lexicon.spell(row[: row.index(END)]) for part in parts for row in part.tolist()]


def _decode(
    model: TextModel,
    code: Tensor,
    state: Tensor | None,
    drawing: Drawing,
    guide: Guide | None,
    prompt: Sequence[int] = (),
) -> tuple[Tensor, Tensor]:
    """Words [B, MAX_WORDS + 1] padded with END, and the last states. Ended sentences leave the batch."""
    sentences = torch.full((len(code), MAX_WORDS + 1), END, device=code.device)
    alive = torch.arange(len(code), device=code.device)
    words = sentences[:, 0].clone()
    state = None if state is None else state[:, : len(code)]
    for word in prompt:
        state = model.decoder(words[None], code, state)[1]
        words = torch.full_like(words, word)
    weights = model.decoder.output.weights().to(fast_dtype(code.device))
    for position in range(MAX_WORDS):
        states, state = model.decoder(words[None], code, state)
        logits = model.decoder.output.logits(states, code, weights)[0]  # [alive, V]
        if guide:
            logits += guide.bonus(alive, words if position else None)
        if position == 0:
            last_states = torch.empty_like(state)
            logits[:, END] = -math.inf  # no sentence of a corpus is empty, and a prompt is to be continued
        if not drawing.unknown_words:
            logits[:, UNKNOWN] = -math.inf
        sentences[alive, position] = words = draw(logits, drawing)
        last_states[:, alive] = state
        going = (words != END).nonzero()[:, 0]
        if not len(going):
            break
        alive = alive[going]
        words = words[going]
        code = code[going]
        state = state[:, going]
    return sentences, last_states


def draw(logits: Tensor, drawing: Drawing) -> Tensor:
    """First a block of words, then a word in it: two random numbers a row, where multinomial takes V."""
    odds = F.pad(logits, (0, -logits.shape[1] % BLOCK), value=-math.inf).float()
    odds = odds.sub_(odds.amax(1, keepdim=True)).mul_(LOG2_E / drawing.temperature).exp2_()
    if drawing.top_p < 1:
        ranked = odds.sort(1, descending=True).values
        cumulative = ranked.cumsum(1)
        kept = (cumulative < drawing.top_p * cumulative[:, -1:]).sum(1, keepdim=True)
        odds.masked_fill_(odds < ranked.gather(1, kept), 0)
    blocks = odds.unflatten(1, (-1, BLOCK))
    block = _invert(blocks.sum(2))
    return BLOCK * block + _invert(blocks[torch.arange(len(block), device=block.device), block])


def _invert(odds: Tensor) -> Tensor:
    cumulative = odds.cumsum(1)
    level = (1 - torch.rand(len(odds), 1, device=odds.device)) * cumulative[:, -1:]
    return torch.searchsorted(cumulative, level)[:, 0]
