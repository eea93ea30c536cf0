"""Whether topics cohere, whether they differ from each other, and whether they steer what is generated."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tgvae.corpus.counts import document_counts
from tgvae.corpus.prepared import Corpus, Split
from tgvae.metrics.npmi import npmi_of_ids
from tgvae.metrics.score import Score, rounded, signature

TOP = 20


def coherence(
    topics: Sequence[Sequence[str]], corpus: Corpus, held_out: dict[str, Split], reference: list[Path]
) -> list[Score]:
    """NPMI in each held-out split, or else in the whole of a reference corpus."""
    if not reference:
        return [npmi_of_ids(topics, corpus, [split])._replace(split=name) for name, split in held_out.items()]
    other = Corpus.load(reference[0])
    score = npmi_of_ids(topics, other, list(other.splits.values()))
    return [score._replace(signature=f"{score.signature}|reference:{reference[0].parent.name}")]


def nmf_topics(corpus: Corpus, count: int) -> list[list[str]]:
    """A peer for coherence: scikit-learn's NMF on tf-idf, as one would run it."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import TfidfTransformer

    counts = document_counts(corpus.splits["train"].head(20_000), corpus.lexicon)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights = NMF(count, random_state=0).fit(TfidfTransformer().fit_transform(counts)).components_
    return [corpus.spell(np.take(corpus.lexicon.topic_words, row)) for row in np.argsort(-weights)[:, :TOP]]


def topic_diversity(topics: Sequence[Sequence[str]]) -> Score:
    words = [word for topic in topics for word in topic[:TOP]]
    return Score("topic_diversity", len(set(words)) / len(words), signature(top=TOP))


def steering(topics: Sequence[Sequence[str]], samples: Sequence[Sequence[Sequence[str]]]) -> list[Score]:
    """The share of sentences that land in the topic asked for. `samples[i]` were drawn under topic i.

    `steering_shuffled` is the exact mean of that share over all ways to shuffle the topics' numbers.
    """
    tops = [set(topic[:TOP]) for topic in topics]
    asked = np.repeat(np.arange(len(samples)), [len(group) for group in samples])
    held = np.array([[len(top.intersection(words)) for top in tops] for group in samples for words in group])
    most = held.max(1, keepdims=True)
    assigned = (most[:, 0] > 0) & ((held == most).sum(1) == 1)
    recipe = signature(top=TOP, count="distinct", sentences=len(asked))
    shares = {"steering": assigned & (held.argmax(1) == asked), "steering_shuffled": assigned / len(topics)}
    return [
        Score(
            name, float(share.mean()), recipe, parts=rounded(np.bincount(asked, share) / np.bincount(asked))
        )
        for name, share in shares.items()
    ]
