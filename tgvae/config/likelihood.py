"""Settings for perplexity."""

from pydantic import NonNegativeInt, PositiveInt

from tgvae.config.base import Settings


class Likelihood(Settings):
    samples: PositiveInt
    """Importance samples a sentence, for models with a latent code."""
    documents: PositiveInt | None
    """Score only this many documents of each held-out split, the same for every model."""
    shuffled_topics: bool = False
    """Score again with each sentence's topics inferred from another document."""
    seed: NonNegativeInt = 0
