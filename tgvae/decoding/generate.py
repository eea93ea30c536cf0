"""All the sentences that a cell is judged by."""

from pathlib import Path
from typing import Any

import torch

from tgvae.config.sampling import Drawing, Sampling
from tgvae.decoding.choosing import topic_weights
from tgvae.decoding.sampler import sample
from tgvae.device import seeded
from tgvae.files import write_json
from tgvae.lineage.step import step
from tgvae.models import store
from tgvae.models.base import Model

# Sentences that are shown and never scored: cooler than the model's own distribution, and without <unk>.
EXAMPLES, EXAMPLE_TEMPERATURE, MIXTURES = 3, 0.7, 3


@step("samples")
def generate(settings: Sampling, model: list[Path], samples: Path) -> None:
    trained = store.load(model[0].parent)
    singles, pairs = _topic_sets(trained)
    guidances = sorted({0.0, trained.guidance, *settings.guidances}) if trained.guidance else [0.0]
    with seeded(settings.seed):
        content = {
            "topics": trained.topics(),
            "examples": _examples(trained),
            "guidance": trained.guidance,
            "by_guidance": {g: _under_each(trained, singles, settings.per_topic, g) for g in guidances},
            "by_pair": _under_each(trained, pairs, settings.per_topic, trained.guidance),
            "coherence": trained.architecture.plus.coherence if trained.architecture.plus else 0,
            "prior": sample(trained, settings.sentences),
            "by_temperature": {
                t: sample(trained, settings.per_temperature, None, Drawing(temperature=t))
                for t in settings.temperatures
            },
            "components": trained.components(),
            "beta": []
            if (beta := trained.beta()) is None
            else [[float(f"{p:.3g}") for p in row] for row in beta.tolist()],
        }
    write_json(samples, content, indent=None)


def _topic_sets(model: Model) -> tuple[list[list[int]], list[list[int]]]:
    """Each topic alone, and each with its neighbour."""
    topics = model.architecture.topics
    return [[topic] for topic in range(topics)], [[topic, topic + 1] for topic in range(0, topics - 1, 2)]


def _under_each(model: Model, sets: list[list[int]], count: int, guidance: float) -> list[list[str]]:
    if not sets:
        return []
    weights = torch.stack([topic_weights(model, topics) for topics in sets]).repeat_interleave(count, 0)
    sentences = sample(model, len(weights), weights, Drawing(guidance=guidance))
    return [sentences[start : start + count] for start in range(0, len(sentences), count)]


def _examples(model: Model) -> list[dict[str, Any]]:
    """From the prior, under each topic, and under the first few pairs of topics."""
    singles, pairs = _topic_sets(model)
    drawing = Drawing(temperature=EXAMPLE_TEMPERATURE, guidance=model.guidance, unknown_words=False)
    examples = []
    for topics in [[], *singles, *pairs[:MIXTURES]]:
        weights = topic_weights(model, topics) if topics else None
        sentences = sample(model, EXAMPLES, weights, drawing)
        examples.append({"topics": topics, "temperature": EXAMPLE_TEMPERATURE, "sentences": sentences})
    return examples
