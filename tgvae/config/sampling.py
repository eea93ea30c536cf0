"""Settings for generating sentences."""

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from tgvae.config.base import Settings


class Sampling(Settings):
    sentences: int = Field(ge=2)
    """Drawn from the prior at temperature 1, for test-BLEU and self-BLEU."""
    per_topic: PositiveInt
    """Drawn under each topic, for steering."""
    temperatures: list[PositiveFloat]
    per_temperature: int = Field(ge=2)
    """Drawn at each temperature, for the curve of test-BLEU against self-BLEU."""
    seed: NonNegativeInt = 0
