"""Settings for tables and figures."""

from tgvae.config.base import Name, Settings
from tgvae.config.scoring import Cell


class Report(Settings):
    study: Name
    cells: list[Cell]
    """All cells of the study, in the order of the tables. One without a record is shown as not run."""
