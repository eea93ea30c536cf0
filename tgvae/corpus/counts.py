"""Documents as counts of topic words, and the topics that explain them."""

import numpy as np
from scipy.sparse import csr_array

from tgvae.corpus.prepared import Lexicon, Split

SAMPLE = 5000  # documents
DOUBT = 10  # topic words. A document with fewer is not typical on their strength alone.


def document_counts(split: Split, lexicon: Lexicon) -> csr_array:
    """[documents, D] counts of topic words."""
    size = len(lexicon.topic_words)
    tokens = split.tokens[1 : split.bounds[-1]]
    columns = lexicon.topic_index(split.tokens.max() + 1)[tokens]
    counts = csr_array((np.ones(len(columns)), columns, split.bounds - 1), (len(split), size + 1))
    counts.sum_duplicates()
    return counts[:, :size]


def topic_sizes(train: Split, lexicon: Lexicon, beta: np.ndarray) -> list[float]:
    """Each topic's share of the topic words in the first documents, whose order is random."""
    counts = document_counts(train.head(SAMPLE), lexicon)
    explained = counts.sum(1) @ usage(counts, beta)
    return (explained / explained.sum()).round(4).tolist()


def typical_first(shares: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Shares [documents, T] and their numbers of topic words -> [T, documents]: each topic's, best first."""
    return np.argsort(-shares.T * lengths / (lengths + DOUBT), axis=1, kind="stable")


def usage(counts: csr_array, beta: np.ndarray) -> np.ndarray:
    """[documents, T]: EM for each document's shares of the fixed topics `beta`."""
    shares = np.full((counts.shape[0], len(beta)), 1 / len(beta))
    for start in range(0, len(shares), 256):
        part = counts[start : start + 256]
        own = shares[start : start + 256]
        rows = np.repeat(np.arange(len(own)), np.diff(part.indptr))
        words = beta.T[part.indices]
        for _ in range(30):
            ratios = part.data / (np.einsum("nt,nt->n", own[rows], words) + 1e-30)
            own[:] = own * (csr_array((ratios, part.indices, part.indptr), part.shape) @ beta.T) + 0.01
            own /= own.sum(1, keepdims=True)
    return shares
