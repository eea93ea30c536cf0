"""Settings for scoring summaries."""

from pydantic import PositiveInt

from tgvae.config.base import Settings


class Rouge(Settings):
    ascii_only: bool
    """Count only a to z and digits, as the Perl script behind published tables does."""


class SummaryScoring(Rouge):
    recall_bytes: dict[str, PositiveInt]
    """For a test set that is scored by recall, the bytes that count. All others take full-length F1."""


class Lead(SummaryScoring):
    valid_documents: PositiveInt
