"""All the sentences that a cell is judged by."""

from collections.abc import Callable
from functools import partial
from itertools import batched
from typing import Any

import torch
from torch import Tensor

from tgvae.config.sampling import Drawing, Sampling
from tgvae.decoding.choosing import topic_weights
from tgvae.decoding.sampler import sample
from tgvae.device import seeded
from tgvae.models.base import Model, TextModel

# Sentences that are shown and never scored: cooler than the model's own distribution, and without <unk>.
EXAMPLES = 3
EXAMPLE_TEMPERATURE = 0.7
MIXTURES = 3


def draw_samples(model: TextModel, settings: Sampling) -> dict[str, Any]:
    singles, pairs = topic_sets(model)
    guidances = sorted({0.0, model.guidance, *settings.guidances}) if model.guidance else [0.0]

    def under(sets: list[list[int]], guidance: float) -> list[list[str]]:
        draw = partial(sample, model, drawing=Drawing(guidance=guidance))
        return under_each(model, sets, settings.per_topic, draw)

    with seeded(settings.seed):
        return {
            "topics": model.topics(),
            "examples": _examples(model),
            "guidance": model.guidance,
            "by_guidance": {g: under(singles, g) for g in guidances},
            "by_pair": under(pairs, model.guidance),
            "coherence": model.architecture.plus.coherence if model.architecture.plus else 0,
            "prior": sample(model, settings.sentences),
            "by_temperature": {
                t: sample(model, settings.per_temperature, None, Drawing(temperature=t))
                for t in settings.temperatures
            },
            "components": model.components(),
            "beta": rounded_beta(model),
        }


def topic_sets(model: Model) -> tuple[list[list[int]], list[list[int]]]:
    """Each topic alone, and each with its neighbour."""
    topics = model.architecture.topics
    return [[topic] for topic in range(topics)], [[topic, topic + 1] for topic in range(0, topics - 1, 2)]


def under_each(
    model: Model, sets: list[list[int]], count: int, draw: Callable[[int, Tensor], list[str]]
) -> list[list[str]]:
    """`count` sentences under each set of topics. `draw` takes their number and their topics' weights."""
    if not sets:
        return []
    weights = torch.stack([topic_weights(model, topics) for topics in sets]).repeat_interleave(count, 0)
    return list(map(list, batched(draw(len(weights), weights), count)))


def rounded_beta(model: Model) -> list[list[float]]:
    beta = model.beta()
    return [] if beta is None else [[float(f"{p:.3g}") for p in row] for row in beta.tolist()]


def _examples(model: TextModel) -> list[dict[str, Any]]:
    """From the prior, under each topic, and under the first few pairs of topics."""
    singles, pairs = topic_sets(model)
    drawing = Drawing(temperature=EXAMPLE_TEMPERATURE, guidance=model.guidance, unknown_words=False)
    examples = []
    for topics in [[], *singles, *pairs[:MIXTURES]]:
        weights = topic_weights(model, topics) if topics else None
        sentences = sample(model, EXAMPLES, weights, drawing)
        examples.append({"topics": topics, "temperature": EXAMPLE_TEMPERATURE, "sentences": sentences})
    return examples
