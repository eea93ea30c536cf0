"""Settings for tables and figures."""

from typing import Literal

from pydantic import Field

from tgvae.config.base import Name, Settings
from tgvae.config.scoring import Cell


class Dataset(Settings):
    """What tables must know of a corpus."""

    task: str
    metric: str
    """The score by which validation data chooses a model's best row."""
    has_published_tokens: bool = False
    """It has the tokens and splits of the published work."""
    has_pictures: bool = False
    is_users: bool = False
    """It is the user's own text."""
    further_test: Name | None = None
    """A further test set that its models are scored on. It is reported as a dataset."""
    note: str = ""


class Report(Settings):
    cells: list[Cell]
    """All cells of the study, in the order of the tables. One without a record is shown as not run."""
    datasets: dict[Name, Dataset]
    split: Literal["valid", "test"]
    as_printed: list[Name] = Field(default_factory=list)
    """The variants that leave a fault of the paper in. They appear in a table of their own and no other."""
    has_trials: bool = False
    transformers: list[str] = Field(default_factory=list)
    """The cells whose decoder is one. They have no Gaussian code."""


class Page(Report):
    study: Name
