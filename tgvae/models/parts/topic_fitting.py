"""Topics fitted to whole documents before any gradient step."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from tgvae.corpus.prepared import Lexicon, Split

DOCUMENTS = 20_000  # at most; the time of a fit then stays the same however large the corpus is


def document_counts(split: Split, lexicon: Lexicon, limit: int | None = DOCUMENTS) -> csr_array:
    """[documents, D] counts of topic words."""
    split, size = split.head(limit), len(lexicon.topic_words)
    columns = lexicon.topic_index()[split.tokens[1:]]
    counts = csr_array((np.ones(len(columns)), columns, split.bounds - 1), (len(split), size + 1))
    counts.sum_duplicates()
    return counts[:, :size]


def usage(counts: csr_array, beta: np.ndarray) -> np.ndarray:
    """[documents, T]: EM for each document's shares of the fixed topics `beta`."""
    shares = np.full((counts.shape[0], len(beta)), 1 / len(beta))
    for start in range(0, len(shares), 256):
        part, own = counts[start : start + 256], shares[start : start + 256]
        rows, words = np.repeat(np.arange(len(own)), np.diff(part.indptr)), beta.T[part.indices]
        for _ in range(30):
            ratios = part.data / (np.einsum("nt,nt->n", own[rows], words) + 1e-30)
            own[:] = own * (csr_array((ratios, part.indices, part.indptr), part.shape) @ beta.T) + 0.01
            own /= own.sum(1, keepdims=True)
    return shares


def topics_by_em(split: Split, lexicon: Lexicon, topics: int, seed: int) -> np.ndarray:
    """[T, D]. NMF under the KL divergence is EM for pLSA; idf weights keep common words from blurring it."""
    weighted = TfidfTransformer(norm=None, sublinear_tf=True).fit_transform(document_counts(split, lexicon))
    start = "nndsvda" if topics <= min(weighted.shape) else "random"
    nmf = NMF(topics, init=start, solver="mu", beta_loss="kullback-leibler", max_iter=60, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the budget is deliberate
        weights = nmf.fit(weighted).components_ + 1e-12
    return weights / weights.sum(1, keepdims=True)


def fit_lda(split: Split, lexicon: Lexicon, topics: int, seed: int) -> LatentDirichletAllocation:
    """Variational Bayes with scikit-learn's priors, 1 / T on both sides."""
    return LatentDirichletAllocation(topics, max_iter=20, random_state=seed).fit(
        document_counts(split, lexicon)
    )
