"""The topics of the usual tools, as controls for the coherence of ours."""

from collections.abc import Iterator

import numpy as np

from tgvae.config.scoring import Scoring
from tgvae.corpus.prepared import Corpus
from tgvae.corpus.topics import cohering, fit_lda, topics_by_em, topics_by_nmf
from tgvae.metrics.topics import TOP

FITS = {
    "plsa": topics_by_em,  # ours, before cohering
    "nmf": topics_by_nmf,
    "lda": lambda *arguments: fit_lda(*arguments).components_,
}


def peer_topics(
    settings: Scoring, corpus: Corpus, count: int, strength: float
) -> Iterator[tuple[str, list[list[str]]]]:
    """Each peer that `settings` asks for by its name: as it comes, and after cohering of that `strength`."""
    train = corpus.splits["train"]
    lexicon = corpus.lexicon
    for name, fit in FITS.items():
        if getattr(settings, name):
            weights = fit(train, lexicon, count, settings.seed) + 1e-12
            beta = weights / weights.sum(1, keepdims=True)
            yield name, _top_words(beta, corpus)
            if strength:
                yield f"{name}_cohered", _top_words(cohering(beta, train, lexicon, strength), corpus)


def _top_words(beta: np.ndarray, corpus: Corpus) -> list[list[str]]:
    ranked = np.argsort(-beta, kind="stable")[:, :TOP]
    return [corpus.spell(np.take(corpus.lexicon.topic_words, row)) for row in ranked]
