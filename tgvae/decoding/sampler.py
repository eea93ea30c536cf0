"""The one sampler that every model shares."""

import math
from collections.abc import Sequence
from itertools import groupby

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


def sample(
    model: TextModel, count: int, topics: Tensor | None = None, drawing: Drawing = AS_TRAINED
) -> list[str]:
    """Draw sentences from the prior, or under `topics`: weights [T] for all, or [count, T]."""
    in_a_row = model.sentences_in_a_row if topics is None else 1
    texts = paragraphs(model, math.ceil(count / in_a_row), in_a_row, topics, drawing)
    return [sentence for text in texts for sentence in text][:count]


@torch.no_grad()
def paragraphs(
    model: TextModel,
    count: int,
    sentences: int,
    topics: Tensor | None,
    drawing: Drawing,
    prompt: Sequence[int] = (),
) -> list[list[str]]:
    """Texts of several sentences each. With a `prompt`, these are what follows it."""
    model.eval()
    width = BATCH[model.device.type]
    texts: list[list[str]] = []
    with fast_arithmetic(model.device), bar("sentences", count * sentences) as progress:
        for start in range(0, count, width):
            size = min(width, count - start)
            asked = None if topics is None else topics.expand(count, -1)[start : start + size]
            guide = Guide(model, asked, drawing.guidance) if asked is not None and drawing.guidance else None
            code = model.draw_code(size, asked)
            texts += _written(model, code, drawing, guide, prompt, sentences, from_prior=asked is None)
            progress.update(size * sentences)
    return texts


@torch.no_grad()
def decode(model: TextModel, codes: Tensor, drawing: Drawing) -> list[str]:
    """One sentence for each of the codes [count, code]."""
    model.eval()
    with fast_arithmetic(model.device):
        parts = codes.split(BATCH[model.device.type])
        return [sentence for part in parts for (sentence,) in _written(model, part, drawing)]


def _written(
    model: TextModel,
    code: Tensor,
    drawing: Drawing,
    guide: Guide | None = None,
    prompt: Sequence[int] = (),
    sentences: int = 1,
    from_prior: bool = False,
) -> list[list[str]]:
    """One text for each code. Ended texts leave the batch."""
    longest = sentences * (MAX_WORDS + 1)
    texts = torch.full((len(code), longest), END, device=code.device)
    alive = torch.arange(len(code), device=code.device)
    words = texts[:, 0].clone()
    lengths = torch.zeros_like(words)  # of the sentence that each is at
    left = torch.full_like(words, sentences)
    state = None
    weights = model.decoder.output.weights().to(fast_dtype(code.device))
    for position in range(-len(prompt), longest - 1):
        states, state = model.decoder(words[None], code, state)
        if from_prior:
            code = model.next_code(code, words, states, state)
        if position < 0:
            words = torch.full_like(words, prompt[position])
            continue
        logits = model.decoder.output.logits(states, code, weights)[0]  # [alive, V]
        if guide:
            logits += guide.bonus(alive, words if position else None)
        # No sentence of a corpus is empty, and a prompt is to be continued.
        logits[:, END].masked_fill_(lengths == 0, -math.inf)
        if not drawing.unknown_words:
            logits[:, UNKNOWN] = -math.inf
        words = draw(logits, drawing).masked_fill(lengths == MAX_WORDS, END)
        texts[alive, position] = words
        lengths = torch.where(words == END, 0, lengths + 1)
        left = torch.where(words == END, left - 1, left)
        going = left.nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < len(alive):
            alive, words, lengths, left, code = (each[going] for each in (alive, words, lengths, left, code))
            state = state[:, going]
    return [_sentences(model, row) for row in texts[:, : position + 1].tolist()]


def _sentences(model: TextModel, words: list[int]) -> list[str]:
    runs = groupby(words, lambda word: word == END)
    return [model.lexicon.spell(list(run)) for is_end, run in runs if not is_end]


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
