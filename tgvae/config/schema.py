"""The shape of config.yaml."""

from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from tgvae.config.base import Name, Settings
from tgvae.config.corpus import CorpusEntry
from tgvae.config.decoding import Decoding
from tgvae.config.external import ExternalModel
from tgvae.config.likelihood import Likelihood
from tgvae.config.model import Latent, Network, Plus, Pretrained, Summary, TopicSettings, Transformer, Vision
from tgvae.config.rouge import Rouge
from tgvae.config.sampling import Sampling
from tgvae.config.scoring import Judge, Scoring
from tgvae.config.training import Training

DEFAULTS = Path(__file__).with_name("defaults.yaml")

Overlay = dict[str, dict[str, Any]]  # part of a CellSettings, checked once it is merged


class CellSettings(Settings):
    network: Network
    latent: Latent
    topic_model: TopicSettings
    plus: Plus
    transformer: Transformer
    pretrained: Pretrained
    judge: Judge
    training: Training
    likelihood: Likelihood
    sampling: Sampling
    scoring: Scoring
    summary: Summary
    vision: Vision
    decoding: Decoding
    rouge: Rouge


class RowEntry(Settings):
    """A row of the tables: one cell for each dataset and seed. A list stands for one row each."""

    model: Name
    variant: Name | list[Name] = "default"
    topics: NonNegativeInt | list[NonNegativeInt] = 0
    flows: NonNegativeInt | list[NonNegativeInt] = 0
    seeds: list[NonNegativeInt] | None = None
    """In place of the study's."""
    settings: Overlay = Field(default_factory=dict)

    def shapes(self) -> list[tuple[str, int, int]]:
        """Each combination of variant, topics and flows."""
        given = (self.variant, self.topics, self.flows)
        lists: list[Any] = [value if isinstance(value, list) else [value] for value in given]
        return list(product(*lists))

    @field_validator("variant", "topics", "flows")
    @classmethod
    def _not_empty(cls, value: Any) -> Any:
        if value == []:
            raise ValueError("a list needs at least one value")
        return value


class Grid(Settings):
    datasets: list[Name] = Field(default_factory=list)
    rows: list[RowEntry] = Field(default_factory=list)
    settings: Overlay = Field(default_factory=dict)
    models: dict[Name, Overlay] = Field(default_factory=dict)


class StudyEntry(Grid):
    """Its own grid is for text generation."""

    summaries: Grid = Grid()
    captions: Grid = Grid()
    seeds: list[NonNegativeInt] = Field(min_length=1)
    read_from: dict[Name, Name] = Field(default_factory=dict)
    """For a dataset, the entry of `corpora` to read, if it is not the one of the same name."""
    split: Literal["valid", "test"] = "test"
    """The split whose scores the tables show."""
    threads: PositiveInt = 1
    """CPU threads for each job that runs a model."""
    cpu_hours: PositiveFloat = 4
    """Without a GPU, a cell that would train for longer than this on one core needs `allow_slow`."""


class Config(Settings):
    study: Name
    datasets: list[Name] | None = None
    """Run only these datasets of the study."""
    allow_slow: bool = False
    """Train on a CPU even where that would take many hours."""
    skip_published: bool = False
    """Leave out the cells that have a published record."""
    jobs_per_gpu: PositiveInt = 1
    """How many jobs share a GPU of this machine."""
    results: str = "results"
    """The folder that holds one folder for each study."""
    corpora: dict[Name, CorpusEntry]
    defaults: CellSettings
    models: dict[Name, Overlay] = Field(default_factory=dict)
    variants: dict[Name, Overlay] = Field(default_factory=dict)
    external: dict[Name, ExternalModel] = Field(default_factory=dict)
    studies: dict[Name, StudyEntry]

    @field_validator("datasets", mode="before")
    @classmethod
    def _split_at_commas(cls, value: Any) -> Any:
        """`--config datasets=a,b` arrives as one string."""
        return value.split(",") if isinstance(value, str) else value
