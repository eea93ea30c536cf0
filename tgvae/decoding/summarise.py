"""Summaries of a split, and of tokenised text."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import torch

from tgvae.config.decoding import Decoding, Search
from tgvae.corpus.gallery import Gallery
from tgvae.corpus.prepared import END, Corpus, Split
from tgvae.decoding.beam import beam_search
from tgvae.errors import UserError
from tgvae.files import write_json
from tgvae.lineage.step import step
from tgvae.models import store
from tgvae.models.base import Model
from tgvae.models.seq2seq import Seq2Seq
from tgvae.progress import tracked

BATCH = {"cpu": 64, "cuda": 512}


@step("summaries")
def summarise(settings: Decoding, corpus: Path, model: list[Path], summaries: Path) -> None:
    trained, prepared = store.load(model[0].parent), Corpus.load(corpus)
    held_out = prepared.held_out(settings.valid_documents)
    found = {name: search_split(trained, split, settings) for name, split in held_out.items()}
    content = {
        "summaries": {
            name: [" ".join(prepared.spell(ids)) for ids in each] for name, (each, _) in found.items()
        },
        "chosen": {name: chosen for name, (_, chosen) in found.items() if chosen},
    }
    write_json(summaries, content | {"topics": trained.topics(), "components": trained.components()})


def summary_ids(model: Model, split: Split, search: Search) -> list[list[int]]:
    return search_split(model, split, search)[0]


@torch.no_grad()
def search_split(model: Model, split: Split, search: Search) -> tuple[list[list[int]], list[int]]:
    """Each document's summary and, from a model that sees pictures, the place of the one that it picks."""
    if not isinstance(model, Seq2Seq):
        raise UserError(
            "This model was not trained on summaries. Name a summariser, or use `tgvae generate`."
        )
    if not len(split):
        return [], []
    pairs, size = model.eval().pieces(split), len(model.lexicon.words)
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
    model: Model, sources: list[list[str]], search: Search, gallery: Gallery | None = None
) -> tuple[list[list[str]], list[int]]:
    """Summaries of any tokenised sentences, and the pictures chosen. An empty source has an empty summary."""
    words = model.lexicon.words
    ids = defaultdict(count(len(words)).__next__, {word: i for i, word in enumerate(words) if i != END})
    mask = partial(re.sub, r"\d", "#") if model.lexicon.masks_digits else str
    split = Split.of(
        [np.array([*(ids[mask(word)] for word in source), END, END], np.int32) for source in sources]
    )
    spelling = {index: word for word, index in ids.items()}
    summaries, (found, chosen) = [], search_split(model, replace(split, gallery=gallery), search)
    for source, summary in zip(sources, found, strict=True):
        # A masked number is the source's first like it.
        unmasked = {mask(word): word for word in reversed(source)}
        summaries.append(
            [unmasked.get(spelling[index], spelling[index]) for index in summary] if source else []
        )
    return summaries, chosen
