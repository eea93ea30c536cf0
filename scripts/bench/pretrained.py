"""The pretrained decoder's sampling, against transformers' `generate` with the same prefixes and guidance."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch

from scripts.bench import inputs, plain
from scripts.bench.race import Job, Race, close
from tgvae.config.sampling import Drawing
from tgvae.decoding.writing import SENTENCE, write
from tgvae.decoding.written import TEMPERATURE
from tgvae.models import store

SENTENCES = 100


def races() -> Iterator[Race]:
    agree = partial(close, tolerance=0.3, what="mean length")
    sides = partial(_side, ours), partial(_side, theirs)
    yield Race("write", f"{SENTENCES} sentences under 10 topics", "transformers' generate", *sides, agree)


def _side(function: Any) -> Job:
    """With the prefixes before training, which take as long to follow."""
    run = plain.run_of("pretrained", "bbc-text_tgvae-pretrained_T10_s1")
    corpus = inputs.corpus("bbc-text")
    model: Any = store.build(run.architecture, corpus.lexicon)
    model.initialise(corpus.splits["train"].head(300), run.seed)
    weights = torch.eye(run.architecture.topics).repeat(SENTENCES // run.architecture.topics, 1)
    model.prefix(weights, model.no_sources(SENTENCES))  # which loads the language model
    torch.manual_seed(0)
    return partial(function, model, weights)


def ours(model: Any, weights: torch.Tensor) -> float:
    texts = write(model, len(weights), weights, Drawing(temperature=TEMPERATURE, guidance=model.guidance))
    return len(" ".join(texts).split()) / len(texts)


@torch.no_grad()
def theirs(model: Any, weights: torch.Tensor) -> float:
    """A text ends at a token that ends in a stop or a line break."""
    spelt = model.subwords.batch_decode([[index] for index in range(len(model.subwords))])
    ends = [index for index, text in enumerate(spelt) if text.endswith((".", "?", "!", "\n"))]
    prefix, mask = model.prefix(weights, model.no_sources(len(weights)))
    written = model.lm.generate(
        inputs_embeds=prefix,
        attention_mask=mask,
        do_sample=True,
        temperature=TEMPERATURE,
        guidance_scale=1 + model.guidance,
        negative_prompt_ids=torch.tensor([model.opening_ids + model.ids(model.cue)] * len(weights)),
        top_k=0,
        max_new_tokens=SENTENCE,
        eos_token_id=[*ends, model.subwords.eos_token_id],
        pad_token_id=model.subwords.eos_token_id,
    )
    texts = model.subwords.batch_decode(written, skip_special_tokens=True)
    return len(" ".join(texts).split()) / len(texts)
