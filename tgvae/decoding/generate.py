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
    with seeded(settings.seed):
        content = {
            "topics": trained.topics(),
            "examples": _examples(trained),
            "by_topic": _by_topic(trained, settings.per_topic, trained.guidance),
            "guidance": trained.guidance,
            "by_topic_unguided": _by_topic(trained, settings.per_topic, 0) if trained.guidance else [],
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


def _by_topic(model: Model, count: int, guidance: float) -> list[list[str]]:
    topics = model.architecture.topics
    weights = torch.eye(topics, device=model.device).repeat_interleave(count, 0)
    sentences = sample(model, topics * count, weights, Drawing(guidance=guidance))
    return [sentences[topic * count : (topic + 1) * count] for topic in range(topics)]


def _examples(model: Model) -> list[dict[str, Any]]:
    """From the prior, under each topic, and under the first few pairs of topics."""
    singles = [[topic] for topic in range(model.architecture.topics)]
    pairs = [[2 * pair, 2 * pair + 1] for pair in range(min(MIXTURES, len(singles) // 2))]
    drawing = Drawing(temperature=EXAMPLE_TEMPERATURE, guidance=model.guidance, unknown_words=False)
    examples = []
    for topics in [[], *singles, *pairs]:
        weights = topic_weights(model, topics) if topics else None
        sentences = sample(model, EXAMPLES, weights, drawing)
        examples.append({"topics": topics, "temperature": EXAMPLE_TEMPERATURE, "sentences": sentences})
    return examples
