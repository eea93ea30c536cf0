"""What a user wants to know of each topic of their own text: its size, its neighbours and its documents."""

from textwrap import shorten
from typing import Any

import numpy as np

from tgvae.corpus.counts import SAMPLE, document_counts, topic_sizes, typical_first, usage
from tgvae.corpus.prepared import Corpus
from tgvae.decoding.readable import readable

TYPICAL = 2
OPENING = 45  # tokens of a typical document
CHARACTERS = 260  # likewise, where its raw text was kept


def portraits(corpus: Corpus, beta: np.ndarray) -> list[dict[str, Any]]:
    train = corpus.splits["train"].head(SAMPLE)
    counts = document_counts(train, corpus.lexicon)
    ranked = typical_first(usage(counts, beta), counts.sum(1))[:, : 10 * TYPICAL]
    sizes = topic_sizes(train, corpus.lexicon, beta)
    documents = list(train.documents())

    def opening(number: int) -> str:
        if train.raw:
            return shorten(" ".join(train.raw[number][:OPENING]), CHARACTERS, placeholder=" …")
        text = readable(corpus.spell(documents[number][:OPENING])).replace("<unk>", "…").replace("<Unk>", "…")
        return text if len(documents[number]) <= OPENING else f"{text} …"

    return [
        {
            "size": size,
            "place": place.round(4).tolist(),
            "documents": list(dict.fromkeys(map(opening, numbers)))[:TYPICAL],
        }
        for size, place, numbers in zip(sizes, _places(beta), ranked, strict=True)
    ]


def _places(beta: np.ndarray) -> np.ndarray:
    """[T, 2]: multidimensional scaling of the Hellinger distances between topics."""
    from sklearn.manifold import smacof
    from sklearn.metrics import euclidean_distances

    return smacof(euclidean_distances(np.sqrt(beta)), n_init=4, random_state=0)[0]
