"""Topics fitted to whole documents before any gradient step."""

import warnings

import numpy as np
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer

from tgvae.corpus.counts import document_counts
from tgvae.corpus.prepared import Lexicon, Split

DOCUMENTS = 20_000  # at most; the time of a fit then stays the same however large the corpus is
PASSAGE = 20
LEADING_WORDS = 15
ROUNDS = 5


def topics_by_em(split: Split, lexicon: Lexicon, topics: int, seed: int) -> np.ndarray:
    """[T, D]. NMF under the KL divergence is EM for pLSA; idf weights keep common words from blurring it."""
    weighted = TfidfTransformer(norm=None, sublinear_tf=True).fit_transform(
        document_counts(split.head(DOCUMENTS), lexicon)
    )
    start = "nndsvda" if topics <= min(weighted.shape) else "random"
    nmf = NMF(topics, init=start, solver="mu", beta_loss="kullback-leibler", max_iter=60, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the budget is deliberate
        weights = nmf.fit(weighted).components_ + 1e-12
    return weights / weights.sum(1, keepdims=True)


def topics_by_nmf(split: Split, lexicon: Lexicon, topics: int, seed: int) -> np.ndarray:
    """[T, D] weights: scikit-learn's NMF on tf-idf, as one would run it."""
    weighted = TfidfTransformer().fit_transform(document_counts(split.head(DOCUMENTS), lexicon))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return NMF(topics, random_state=seed).fit(weighted).components_


def cohering(beta: np.ndarray, split: Split, lexicon: Lexicon, strength: float) -> np.ndarray:
    """Weight each topic's words by exp(strength x their mean NPMI with its leading words, in training text).

    A whole document also mixes in words that merely share its author or its date. A short passage does not.
    """
    tokens = split.head(DOCUMENTS).tokens
    bounds = np.append(np.arange(1, len(tokens), PASSAGE), len(tokens))
    holds = (document_counts(Split(tokens, bounds), lexicon) > 0).astype(np.float32).tocsc()
    alone = (holds.sum(0) + 1e-9) / len(bounds)
    found = beta
    for _ in range(ROUNDS):
        leading = np.argsort(-found, 1, kind="stable")[:, :LEADING_WORDS]
        joint = (holds[:, leading.ravel()].T @ holds).toarray().reshape(*leading.shape, -1) / len(
            bounds
        )  # [T, leading, D]
        npmi = np.log((joint + 1e-12) / alone[leading][..., None] / alone) / -np.log(joint + 1e-12)
        others = leading[..., None] != np.arange(len(alone))
        found = beta * np.exp(strength * (npmi * (joint > 0) * others).sum(1) / others.sum(1).clip(1))
    return found / found.sum(1, keepdims=True)


def fit_lda(split: Split, lexicon: Lexicon, topics: int, seed: int) -> LatentDirichletAllocation:
    """Variational Bayes with scikit-learn's priors, 1 / T on both sides."""
    return LatentDirichletAllocation(topics, max_iter=20, random_state=seed).fit(
        document_counts(split.head(DOCUMENTS), lexicon)
    )
