"""Settings for writing summaries."""

from pydantic import NonNegativeFloat, PositiveInt

from tgvae.config.base import Settings


class Search(Settings):
    beam: PositiveInt = 5
    max_words: PositiveInt = 30
    length_penalty: NonNegativeFloat = 1.0
    """Finished hypotheses are ranked by log probability over length to this power."""
    no_repeats: bool = True
    """No word follows itself, and no pair of words occurs twice."""


class Decoding(Search):
    valid_documents: PositiveInt
    """Summarise only this many validation documents. Test sets are summarised whole."""
