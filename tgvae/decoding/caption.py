"""Captions of pictures, from their own tags or from edited ones."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from tgvae.config.decoding import Decoding, Search
from tgvae.corpus.prepared import Corpus
from tgvae.decoding.beam import beam_search
from tgvae.errors import UserError
from tgvae.models.captioners.base import Captioner

BATCH = 128
TAGS_SHOWN = 8
EXAMPLES = 8


def caption_held_out(model: Captioner, corpus: Corpus, settings: Decoding) -> dict[str, Any]:
    written = {}
    examples = []
    for name, split in corpus.held_out(settings.valid_documents).items():
        assert split.gallery
        shown = split.gallery.shown[: len(split), 0]
        pictures = torch.as_tensor(split.gallery.features[shown], device=model.device).float()
        written[name] = [text for part in pictures.split(BATCH) for text in _search(model, part, settings)]
        if name == "test":
            found = _examples(model, pictures[:EXAMPLES], settings)
            examples = [{"picture": split.gallery.names[n]} | e for n, e in zip(shown, found, strict=False)]
    return {"summaries": written, "examples": examples}


@torch.no_grad()
def describe(
    model: Captioner,
    picture: Tensor,
    search: Search,
    values: Mapping[str, float],
    swaps: Sequence[tuple[str, str]] = (),
) -> dict[str, Any]:
    """The tags and the caption of one picture [F], after `swaps` of tags and new `values` for them."""
    names = [model.lexicon.words[index] for index in model.lexicon.topic_words]
    tags = model.tags(picture[None])
    if (values or swaps) and not tags.numel():
        raise UserError("This model has no tags to change. Name an `scn`.")
    for pair in swaps:
        places = [_place(tag, names) for tag in pair]
        tags[0, places] = tags[0, places[::-1]]
    for tag, value in values.items():
        if not 0 <= value <= 1:
            raise UserError(f"The probability of `{tag}` must lie between 0 and 1, and cannot be {value}.")
        tags[0, _place(tag, names)] = value
    top = tags[0].argsort(descending=True, stable=True)[:TAGS_SHOWN].tolist()
    text = _search(model, picture[None], search, tags)[0]
    return {"tags": {names[place]: round(tags[0, place].item(), 3) for place in top}, "caption": text}


@torch.no_grad()
def _search(model: Captioner, pictures: Tensor, search: Search, tags: Tensor | None = None) -> list[str]:
    start = model.begin(pictures, model.tags(pictures) if tags is None else tags)
    return list(map(model.lexicon.spell, beam_search(model.advance, *start, search)))


def _place(tag: str, names: list[str]) -> int:
    if tag.lower() not in names:
        close = difflib.get_close_matches(tag.lower(), names)
        hint = f" Did you mean {' or '.join(close)}?" if close else ""
        raise UserError(f"There is no tag `{tag}`.{hint}")
    return names.index(tag.lower())


def _examples(model: Captioner, pictures: Tensor, search: Search) -> list[dict[str, Any]]:
    """Edits by rule, not by eye: drop the first tag, swap it for the next picture's, and set that one too."""
    found = [describe(model, picture, search, {}) for picture in pictures]
    for picture, example, following in zip(pictures, found, [*found[1:], found[0]], strict=True):
        foreign = next((tag for tag in following["tags"] if tag not in example["tags"]), None)
        own = next(iter(example["tags"]), None)
        example["edits"] = {}
        if own and foreign:
            edits: Any = {f"drop {own}": [{own: 0}], f"swap {own} for {foreign}": [{}, [(own, foreign)]]}
            for name, edit in (edits | {f"set {foreign}": [{foreign: 1}]}).items():
                example["edits"][name] = describe(model, picture, search, *edit)["caption"]
    return found
