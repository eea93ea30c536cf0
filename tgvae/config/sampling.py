"""Settings for generating sentences."""

from pydantic import Field, NonNegativeInt, PositiveInt

from tgvae.config.base import Settings


class Sampling(Settings):
    sentences: int = Field(ge=2)
    """Drawn from the prior at temperature 1, for test-BLEU and self-BLEU."""
    per_topic: PositiveInt
    """Drawn under each topic, for steering."""
    seed: NonNegativeInt = 0
