"""Each kind of model takes a few steps eagerly and from a CUDA graph, on made-up text."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import torch

from tgvae.config.model import Architecture
from tgvae.config.schema import DEFAULTS
from tgvae.config.validation import read_yaml
from tgvae.corpus.gallery import Gallery
from tgvae.corpus.prepared import END, SPECIAL_WORDS, Lexicon, Split
from tgvae.device import seeded
from tgvae.models import store
from tgvae.models.catalogue import CAPTIONERS, SUMMARISERS, TEXT_MODELS
from tgvae.training.stepper import Stepper
from tgvae.training.trainer import batches

STEPS = 30
BATCH = 256
WORDS = 8000
LENGTH = 19  # of every sentence, so that one graph serves
TOLERANCE = 0.03  # the two draw different noise
SWITCH = "defaults: {training: {cuda_graphs: false}}"


def compared(device: torch.device) -> Iterator[tuple[bool, str]]:
    all_agree = True
    for name, architecture in kinds():
        try:
            (eager_loss, eager), (graph_loss, graph) = (
                trained(architecture, device, on) for on in (False, True)
            )
        except RuntimeError as error:  # after a failed capture CUDA may not work at all
            yield False, f"{name} fails: {str(error).strip().splitlines()[0]}."
            all_agree = False
            break
        agree = abs(graph_loss - eager_loss) <= TOLERANCE * abs(eager_loss)
        all_agree = all_agree and agree
        speeds = f"{eager:,.0f} tokens a second eagerly, and {graph:,.0f} from a graph"
        yield agree, f"{name}: {speeds}. The losses are {eager_loss:.3f} and {graph_loss:.3f}."
    if not all_agree:
        yield False, f"To turn CUDA graphs off, add this to config.yaml: {SWITCH}"


def kinds() -> Iterator[tuple[str, Architecture]]:
    """At the paper's sizes. The controls are left out, since they train as `lm` does."""
    defaults: dict[str, Any] = read_yaml(DEFAULTS)["defaults"]
    defaults |= {"vision": {"tags": True}, "summary": defaults["summary"] | {"copy_words": True}}
    for catalogue, suffix in ((TEXT_MODELS, ""), (SUMMARISERS, " for summaries"), (CAPTIONERS, "")):
        for model, entry in catalogue.items():
            if not entry.builds_on:
                groups = {group: defaults[group] for group in ("network", *entry.groups)}
                topics = 10 if entry.has_topics else 0
                yield (
                    model + suffix,
                    Architecture(model=model, topics=topics, flows=entry.usual_flows, **groups),
                )
    groups = {group: defaults[group] for group in ("topic_model", "plus", "transformer")}
    groups["network"] = defaults["network"] | {"embedding": 256, "cell": "transformer"}
    yield "tgvae-plus as a transformer", Architecture(model="tgvae-plus", topics=10, flows=0, **groups)


def trained(architecture: Architecture, device: torch.device, graphs: bool) -> tuple[float, float]:
    """The loss for each token in the later half of the steps, and their tokens a second."""
    lexicon, split = _text()
    half = STEPS // 2
    with seeded(0):
        model = store.build(architecture, lexicon).to(device).train()
        stepper = Stepper(model, model.pieces(split), BATCH, graphs)
        tokens = 0
        for step, (length, rows) in enumerate(islice(batches(stepper.pieces, BATCH, 0), STEPS)):
            if step == half:
                stepper.take_loss()
                tokens = 0
                start = time.perf_counter()
            stepper(length, rows, learning_rate=0.002 * step / STEPS, kl_weight=step / STEPS)
            tokens += stepper.pieces.tokens_in(len(rows), length)
        return stepper.take_loss() / tokens, tokens / (time.perf_counter() - start)


def _text() -> tuple[Lexicon, Split]:
    """Documents of two sentences and a picture, which serve as text, as pairs and as captions."""
    random = np.random.default_rng(0)
    count = 4 * BATCH
    first = len(SPECIAL_WORDS)
    sentences = first + random.zipf(1.5, (count, 2, LENGTH)) % (WORDS - first)
    sentences[..., -1] = END
    split = Split.of(list(sentences.reshape(count, -1).astype(np.int32)))
    shown = np.arange(count)[:, None]
    gallery = Gallery(
        list(map(str, range(count))), random.random((count, 64)).astype(np.float16), shown, shown < 0
    )
    words = [*SPECIAL_WORDS, *(f"w{number}" for number in range(first, WORDS))]
    return Lexicon(words, list(range(10, WORDS // 4)), picture_size=64), Split(
        split.tokens, split.bounds, gallery
    )
