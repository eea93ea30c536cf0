"""The topics that `tgvae-plus` and `lm-steered` share, and the bias on words that follows from them."""

import torch
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split

SMOOTHING = 0.1  # the share of the average topic in each topic, so that no single word rules a topic out
GUIDANCE = 3.0  # the default bonus for a topic's main words in sampling


def fitted_topics(train: Split, lexicon: Lexicon, architecture: Architecture, seed: int) -> Tensor:
    """[T, D]"""
    from tgvae.corpus.topics import cohering, topics_by_em  # scikit-learn is slow to import

    assert architecture.plus
    beta = topics_by_em(train, lexicon, architecture.topics, seed)
    return torch.as_tensor(cohering(beta, train, lexicon, architecture.plus.coherence)).float()


def affinity(beta: Tensor) -> Tensor:
    """[D, T]: the log of a word's probability in a topic over its mean in all."""
    return ((1 - SMOOTHING) * beta / beta.mean(0) + SMOOTHING).log().T
