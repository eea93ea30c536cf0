"""The number of topics, chosen on held-out text."""

import logging

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Corpus
from tgvae.metrics.topics import coherence, topic_diversity
from tgvae.models.topics import Topics

CANDIDATES = (3, 5, 8, 12, 18, 27, 40, 60)
DOCUMENTS_FOR_A_TOPIC = 10  # at least
PATIENCE = 2  # larger numbers that bring no gain

log = logging.getLogger(__name__)


def best_count(corpus: Corpus, architecture: Architecture, seed: int) -> int:
    """By the topics' coherence in validation text times their diversity (Dieng et al. 2020)."""
    most = min(len(corpus.splits["train"]) // DOCUMENTS_FOR_A_TOPIC, len(corpus.lexicon.topic_words))
    qualities: dict[int, float] = {}
    best = 2
    for count in (count for count in CANDIDATES if count <= most):
        model = Topics(architecture.model_copy(update={"topics": count}), corpus.lexicon)
        model.initialise(corpus.splits["train"], seed)
        (npmi,) = coherence(model.topics(), corpus, {"valid": corpus.splits["valid"]}, [])
        qualities[count] = npmi.value * topic_diversity(model.topics()).value
        best = max(qualities, key=qualities.__getitem__)
        if len([tried for tried in qualities if tried > best]) == PATIENCE:
            break
    tried = ", ".join(f"{count}: {quality:.3f}" for count, quality in qualities.items())
    log.warning(f"Chose {best} topics. Their coherence in validation text times their diversity is {tried}.")
    return best
