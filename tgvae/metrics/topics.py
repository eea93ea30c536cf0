"""Whether topics cohere, and whether they differ from each other in their words and in the latent space."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tgvae.corpus.prepared import Corpus, Split
from tgvae.metrics.npmi import npmi_of_ids
from tgvae.metrics.score import Score, rounded, signature

TOP = 20  # words of a topic
DRAWS = 200  # from each of the prior's Gaussians


def coherence(
    topics: Sequence[Sequence[str]],
    corpus: Corpus,
    held_out: dict[str, Split],
    reference: list[Path],
    metric: str = "npmi",
) -> list[Score]:
    """NPMI in each held-out split. Where there is a reference corpus, NPMI in that takes the plain name."""
    inside = f"{metric}_held_out" if reference else metric
    scores = [
        npmi_of_ids(topics, corpus, [split])._replace(metric=inside, split=name)
        for name, split in held_out.items()
    ]
    if reference:
        other = Corpus.load(reference[0])
        outside = npmi_of_ids(topics, other, list(other.splits.values()))
        recipe = f"{outside.signature}|reference:{reference[0].parent.name}"
        scores.append(outside._replace(metric=metric, signature=recipe))
    return scores


def topic_diversity(topics: Sequence[Sequence[str]]) -> Score:
    """A topic's part of it counts each of its words as shared among the topics that have it."""
    counts = Counter(word for topic in topics for word in topic[:TOP])
    parts = [float(np.mean([1 / counts[word] for word in topic[:TOP]])) for topic in topics]
    return Score("topic_diversity", len(counts) / counts.total(), signature(top=TOP), parts=rounded(parts))


def separation(components: dict[str, list[list[float]]]) -> Score:
    """The share of draws from a topic's Gaussian that are likelier under it than under any other."""
    mean = np.array(components["mean"])
    deviation = np.array(components["deviation"]).clip(1e-4)
    random = np.random.default_rng(0)
    shares = []
    for topic in range(len(mean)):
        z = random.normal(mean[topic], deviation[topic], (DRAWS, 1, mean.shape[1]))
        log_densities = -(((z - mean) / deviation) ** 2 / 2 + np.log(deviation)).sum(2)  # [DRAWS, T]
        shares.append(np.mean(log_densities.argmax(1) == topic))
    return Score("separation", float(np.mean(shares)), signature(draws=DRAWS), parts=rounded(shares))
