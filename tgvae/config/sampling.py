"""Settings for generating sentences."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt

from tgvae.config.base import Settings

Temperature = Annotated[float, Field(ge=0.01, le=100)]
TopP = Annotated[float, Field(gt=0, le=1)]
Guidance = Annotated[float, Field(ge=0, le=20)]


class Drawing(Settings):
    """How each word is drawn. The defaults are the model's own distribution."""

    temperature: Temperature = 1
    top_p: TopP = 1
    """Draw only among the likeliest words, whose probabilities just reach this sum."""
    guidance: Guidance = 0
    """Under a topic, its main words get up to this much added to their logits."""
    unknown_words: bool = True


class Sampling(Settings):
    sentences: int = Field(ge=2)
    """Drawn from the prior at temperature 1, for test-BLEU and self-BLEU."""
    per_topic: PositiveInt
    """Drawn under each topic for steering, and under each of T / 2 pairs of topics for mixing."""
    guidances: list[Guidance] = Field(default_factory=list)
    """A model that samples with guidance also does so with these, for the curve of steering against BLEU."""
    temperatures: list[Temperature]
    per_temperature: int = Field(ge=2)
    """Drawn at each temperature, for the curve of test-BLEU against self-BLEU."""
    seed: NonNegativeInt = 0
