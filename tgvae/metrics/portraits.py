"""What a user wants to know of each topic of their own text: its size, its neighbours and its documents."""

from typing import Any

import numpy as np

from tgvae.corpus.counts import document_counts, usage
from tgvae.corpus.prepared import Corpus
from tgvae.decoding.readable import readable

DOCUMENTS = 5000  # of the training split, whose order is random
TYPICAL = 2
OPENING = 45  # tokens of a typical document
DOUBT = 10  # topic words. A document with fewer is not typical on their strength alone.


def portraits(corpus: Corpus, beta: np.ndarray) -> list[dict[str, Any]]:
    train = corpus.splits["train"].head(DOCUMENTS)
    counts = document_counts(train, corpus.lexicon)
    lengths = counts.sum(1)[:, None]
    explained = usage(counts, beta) * lengths  # [documents, T], in words
    ranked = np.argsort(-explained / (lengths + DOUBT), axis=0, kind="stable")[: 10 * TYPICAL].T
    documents = list(train.documents())

    def opening(number: int) -> str:
        text = readable(corpus.spell(documents[number][:OPENING])).replace("<unk>", "…").replace("<Unk>", "…")
        return text if len(documents[number]) <= OPENING else f"{text} …"

    return [
        {
            "size": round(float(size), 4),
            "place": place.round(4).tolist(),
            "documents": list(dict.fromkeys(map(opening, numbers)))[:TYPICAL],
        }
        for size, place, numbers in zip(
            explained.sum(0) / explained.sum(), _places(beta), ranked, strict=True
        )
    ]


def _places(beta: np.ndarray) -> np.ndarray:
    """[T, 2]: multidimensional scaling of the Hellinger distances between topics."""
    from sklearn.manifold import smacof
    from sklearn.metrics import euclidean_distances

    return smacof(euclidean_distances(np.sqrt(beta)), n_init=4, random_state=0)[0]
