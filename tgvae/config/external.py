"""Settings for models from outside the package."""

from collections.abc import Collection
from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from tgvae.config.base import Settings
from tgvae.config.rouge import SummaryScoring
from tgvae.config.scoring import Scoring

KINDS = ("log_probs", "samples", "summaries")


class ExternalModel(Settings):
    python: str | None = Field(None, pattern=r"^[\w.]+:[\w.]+$")
    """module:function"""
    log_probs: str | None = None
    samples: str | None = None
    summaries: str | None = None

    @model_validator(mode="after")
    def _code_or_files(self) -> Self:
        if bool(self.python) == any(getattr(self, kind) for kind in KINDS):
            raise ValueError("give either `python`, or files under `log_probs`, `samples` or `summaries`")
        return self

    def files(self, kinds: Collection[str]) -> dict[str, str]:
        return {kind: path for kind in kinds if (path := getattr(self, kind))}


class ExternalScoring(Settings):
    """What scoring one reads. The sizes are those of the study's own models."""

    python: str | None
    kinds: list[str]
    seed: NonNegativeInt
    documents: dict[str, PositiveInt | None]  # by held-out split
    sentences: PositiveInt
    scoring: Scoring
    valid_documents: PositiveInt
    rouge: SummaryScoring
