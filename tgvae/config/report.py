"""Settings for tables and figures."""

from typing import Literal

from pydantic import Field

from tgvae.config.base import Name, Settings
from tgvae.config.scoring import Cell


class Report(Settings):
    cells: list[Cell]
    """All cells of the study, in the order of the tables. One without a record is shown as not run."""
    split: Literal["valid", "test"]
    as_printed: list[Name]
    """The variants that leave a fault of the paper in. They appear in a table of their own and no other."""
    published_tokens: list[Name]
    """The datasets that have the tokens and splits of the published work."""
    paired: list[Name]
    """The datasets for summarisation."""
    captioned: list[Name] = Field(default_factory=list)
    also_tested: dict[Name, Name]
    """For a dataset, a further test set that its models are scored on. It is reported as a dataset."""


class Page(Report):
    study: Name
