"""Summaries of a split, and of tokenised text."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import torch

from tgvae.config.decoding import Decoding, Search
from tgvae.corpus.gallery import Gallery
from tgvae.corpus.prepared import END, Corpus, Split
from tgvae.decoding.beam import beam_search
from tgvae.models.summarisers.base import Summariser
from tgvae.progress import tracked

BATCH = {"cpu": 64, "cuda": 512}


def summarise_held_out(model: Summariser, corpus: Corpus, settings: Decoding) -> dict[str, Any]:
    summaries = {}
    chosen = {}
    for name, split in corpus.held_out(settings.valid_documents).items():
        found, pictures = search_split(model, split, settings)
        summaries[name] = [" ".join(corpus.spell(ids)) for ids in found]
        if pictures:
            chosen[name] = pictures
    about_topics = {"topics": model.topics(), "components": model.components()}
    return {"summaries": summaries, "chosen": chosen} | about_topics


def summary_ids(model: Summariser, split: Split, search: Search) -> list[list[int]]:
    return search_split(model, split, search)[0]


@torch.no_grad()
def search_split(model: Summariser, split: Split, search: Search) -> tuple[list[list[int]], list[int]]:
    """Each document's summary and, from a model that sees pictures, the place of the one that it picks."""
    if not len(split):
        return [], []
    pairs = model.eval().pieces(split)
    size = len(model.lexicon.words)
    found: dict[int, list[int]] = {}
    chosen: dict[int, int] = {}
    by_length = (pairs.table[:, 0] - pairs.source_starts).argsort(stable=True)  # so that little is padding
    for rows in tracked(by_length.split(BATCH[model.device.type])):
        batch = pairs.batch(rows, 0)  # without a word of the reference
        batch.source = batch.source[:, : int(batch.source_lengths.max())]
        best = beam_search(model.advance, *model.begin(batch), search)
        chosen.update(zip(rows.tolist(), model.choose_pictures(batch, best), strict=False))
        for row, slots, source in zip(rows.tolist(), best, batch.source.tolist(), strict=True):
            found[row] = [slot if slot < size else source[slot - size] for slot in slots]
    return [found[row] for row in sorted(found)], [chosen[row] for row in sorted(chosen)]


def summarise_tokens(
    model: Summariser, sources: list[list[str]], search: Search, gallery: Gallery | None = None
) -> tuple[list[list[str]], list[int]]:
    """Summaries of any tokenised sentences, and the pictures chosen. An empty source has an empty summary."""
    words = model.lexicon.words
    ids = defaultdict(count(len(words)).__next__, {word: i for i, word in enumerate(words) if i != END})
    mask = partial(re.sub, r"\d", "#") if model.lexicon.masks_digits else str
    split = Split.of(
        [np.array([*(ids[mask(word)] for word in source), END, END], np.int32) for source in sources]
    )
    spelling = {index: word for word, index in ids.items()}
    found, chosen = search_split(model, replace(split, gallery=gallery), search)
    summaries = []
    for source, summary in zip(sources, found, strict=True):
        # A masked number is the source's first like it.
        unmasked = {mask(word): word for word in reversed(source)}
        summaries.append(
            [unmasked.get(spelling[index], spelling[index]) for index in summary] if source else []
        )
    return summaries, chosen
