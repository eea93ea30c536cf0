"""Sampling from a pretrained decoder: cased sentences, paragraphs and summaries."""

import math
import re
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from tgvae.config.sampling import Drawing
from tgvae.decoding.sampler import draw
from tgvae.models.parts.passages import left_padded
from tgvae.models.summarisers.tgvae_pretrained import PretrainedSummariser
from tgvae.models.tgvae_pretrained import TGVAEPretrained
from tgvae.progress import tracked

BATCH = 100
SUMMARY_BATCH = 24
SENTENCE = 80  # subwords, at most
SHORTEST = 4  # subwords, before a text may end
AFTER_A_STOP = re.compile(r"[.!?…。।؟][\"'”’)]*\s+\S+$")
OPEN_QUOTATION = re.compile(r'(?<!\S)"[^"]+$')


@torch.no_grad()
def write(
    model: TGVAEPretrained,
    count: int,
    topics: Tensor | None,
    drawing: Drawing,
    prompt: str = "",
    sentences: int = 1,
) -> list[str]:
    """Under `topics`, weights [T] or [count, T]. Without them, each text draws a topic by its size."""
    from tgvae.corpus.scripts import tokeniser  # NLTK is slow to import

    if not count:
        return []
    if topics is None:
        sizes = torch.tensor(model.sizes, device=model.device)
        topics = F.one_hot(sizes.multinomial(count, replacement=True), len(sizes)).float()
    splitter = tokeniser(any_script=True)
    prompt = " ".join(["", *prompt.split()])  # a passage starts with a space
    wanted = sentences + max(0, len(list(splitter.sentences(f"{prompt} And"))) - 1)
    begun = torch.tensor(model.ids(prompt), dtype=torch.long, device=model.device)

    def ended(text: str) -> str | None:
        """The next sentence must have begun, or Punkt could not tell a stop from an abbreviation."""
        if text.endswith("\n") or AFTER_A_STOP.search(text):
            found = list(splitter.sentences(prompt + text))
            if len(found) > wanted or (len(found) == wanted and text.endswith("\n")):
                return _closed(" ".join(found[:wanted]))
        return None

    texts = []
    for weights in tracked(topics.expand(count, -1).split(BATCH)):
        distinct, rows = weights.unique(dim=0, return_inverse=True)  # each prefix is read only once
        rows = rows[None]
        if drawing.guidance:  # each text also follows a prefix without a topic
            rows = F.pad(rows, (0, 0, 0, 1), value=len(distinct))
            distinct = F.pad(distinct, (0, 0, 0, 1))
        prefix, mask = model.prefix(distinct, model.no_sources(len(distinct)))
        prefix = torch.cat([prefix, model.embed(begun).expand(len(distinct), -1, -1)], 1)
        mask = F.pad(mask, (0, len(begun)), value=True)
        texts += _continued(model, prefix, mask, rows, drawing, SENTENCE * sentences, ended, prompt)
    return texts


@torch.no_grad()
def summarise(model: PretrainedSummariser, sources: list[str], topics: list[int], longest: int) -> list[str]:
    """Greedily. An empty source has an empty summary."""
    found = [""] * len(sources)
    ids = list(map(model.source_ids, sources))
    order = sorted((row for row, text in enumerate(sources) if text), key=lambda row: len(ids[row]))
    for start in tracked(range(0, len(order), SUMMARY_BATCH)):
        rows = order[start : start + SUMMARY_BATCH]
        weights = torch.eye(len(model.slots), device=model.device)[[topics[row] for row in rows]]
        prefix, mask = model.prefix(weights, left_padded([ids[row] for row in rows], model.device))
        everyone = torch.arange(len(rows), device=model.device)[None]
        texts = _continued(model, prefix, mask, everyone, None, longest, _first_line)
        for row, text in zip(rows, texts, strict=True):
            found[row] = text
    return found


def _closed(text: str) -> str:
    """A text may end where its last quotation has not."""
    if OPEN_QUOTATION.search(text) and text.count('"') % 2:
        return f'{text}"'
    is_open = text.rfind("“") > text.rfind("”") and "„" not in text  # after „ the sign “ closes
    return f"{text}”" if is_open else text


def _first_line(text: str) -> str | None:
    line, end, _ = text.lstrip().partition("\n")
    return line if end else None


def _continued(
    model: TGVAEPretrained,
    prefix: Tensor,
    mask: Tensor,
    rows: Tensor,
    drawing: Drawing | None,
    longest: int,
    ended: Callable[[str], str | None],
    prompt: str = "",
) -> list[str]:
    """One text for each column of `rows` [1 or 2, N], which say whose prefixes it follows.

    With two, a word is drawn by how much likelier the first prefix makes it than the second (classifier-free
    guidance; Sanchez et al. 2023). Ended texts leave the batch.
    """
    step = model.lm(
        inputs_embeds=prefix,
        attention_mask=mask,
        position_ids=mask.cumsum(1) - 1,
        logits_to_keep=model.last(1),
    )
    cache: Any = step.cache
    last = model.subwords.eos_token_id
    branches, count = rows.shape
    written: list[list[int]] = [[] for _ in range(count)]
    found = [""] * count
    alive = list(range(count))
    for length in range(1, longest + 1):
        logits = step.logits[rows[0], -1]  # [alive, V]
        if drawing and branches == 2:
            logits.lerp_(step.logits[rows[1], -1], -drawing.guidance)
        if length <= SHORTEST:
            logits[:, last] = -math.inf
        words = draw(logits, drawing) if drawing else logits.argmax(1)
        going = []
        for place, (row, word) in enumerate(zip(alive, words.tolist(), strict=True)):
            written[row].append(word)
            text = model.subwords.decode(written[row], skip_special_tokens=True)
            whole = ended(text)
            if whole is None and word != last and length < longest:
                going.append(place)
            else:
                found[row] = " ".join((whole or prompt + text).split())
        if not going:
            break
        kept = rows[:, going].flatten()
        if length == 1 or len(going) < len(alive):
            cache.batch_select_indices(kept)
        alive = [alive[place] for place in going]
        mask = F.pad(mask[kept], (0, 1), value=True)
        rows = torch.arange(len(kept), device=rows.device).view(branches, -1)
        places = mask.sum(1, keepdim=True) - 1
        inputs = words[going].repeat(branches)[:, None]
        step = model.lm(inputs, attention_mask=mask, position_ids=places, cache=cache)
    return found
