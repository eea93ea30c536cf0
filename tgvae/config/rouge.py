"""Settings for scoring summaries."""

from pydantic import PositiveInt

from tgvae.config.base import Settings


class Rouge(Settings):
    ascii_only: bool
    """Count only a to z and digits, as the Perl script behind published tables does."""


class Lead(Rouge):
    valid_documents: PositiveInt

    @property
    def rouge(self) -> Rouge:
        return Rouge(ascii_only=self.ascii_only)
