"""Settings for perplexity."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from tgvae.config.base import Settings


class Likelihood(Settings):
    samples: PositiveInt
    """The most importance samples a sentence, for models with a latent code."""
    drift: NonNegativeFloat = 0
    """Fewer will do, once doubling them moves the perplexity of validation text by less than this share."""
    documents: PositiveInt | None
    """Score only this many documents of each held-out split, the same for every model."""
    valid_documents: PositiveInt | None = None
    """In place of `documents` for the validation split, which serves only to choose among cells."""
    shuffled_topics: bool = False
    """Score again with each sentence's topics inferred from another document."""
    seed: NonNegativeInt = 0

    def documents_of(self, split: str) -> int | None:
        return (self.valid_documents or self.documents) if split == "valid" else self.documents
