"""Settings for models from outside the package."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from tgvae.config.base import Settings
from tgvae.config.rouge import Rouge
from tgvae.config.scoring import Cell, Scoring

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

    def files(self, paired: bool) -> dict[str, str]:
        return {
            kind: path for kind in KINDS if (path := getattr(self, kind)) and (kind == "summaries") == paired
        }


class Outside(Settings):
    """What scoring one reads. The sizes are those of the study's own models."""

    python: str | None
    kinds: list[str]
    seed: NonNegativeInt
    documents: dict[str, PositiveInt | None]  # by held-out split
    sentences: PositiveInt
    scoring: Scoring
    valid_documents: PositiveInt
    rouge: Rouge


@dataclass(frozen=True)
class ExternalPlan:
    cell: Cell
    outside: Outside
    paths: list[str]

    def given(self) -> list[Path]:
        """Its files, or that of its module. Call this from the project's folder."""
        if not self.outside.python:
            return [Path(path).expanduser().absolute() for path in self.paths]
        module = self.outside.python.partition(":")[0].replace(".", "/")  # found without importing it
        places = [Path(root, module + end) for root in (".", *sys.path) for end in (".py", "/__init__.py")]
        return [next(filter(Path.is_file, places), places[0]).absolute()]
