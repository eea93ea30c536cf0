"""A cell's record: all that tables and figures need of it, small enough to keep in git."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from tgvae.config.scoring import Cell
from tgvae.errors import UserError
from tgvae.metrics.parts import FORMAT
from tgvae.metrics.score import Score


class Record(BaseModel):
    format: int
    cell: Cell
    scores: list[Score]
    corpus: dict[str, Any]
    topics: list[list[str]] = []
    examples: list[dict[str, Any]] = []
    components: dict[str, list[list[float]]] = {}
    portraits: list[dict[str, Any]] = []  # of each topic of a user's own text
    by_temperature: list[dict[str, float]] = []
    by_guidance: dict[float, list[Score]] = {}
    lead_words: dict[str, int] = {}
    training: dict[str, Any] = {}
    lineage: list[dict[str, Any]]
    withheld: bool = False  # it was published without the words of its corpus

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            record = cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            reason = error.errors()[0]["msg"]
            raise UserError(
                f"{path} is not a whole record ({reason}). Delete it and run its cell again."
            ) from error
        if record.format > FORMAT:
            raise UserError(f"{path} was written by a newer tgvae. Upgrade tgvae to read it.")
        return record

    def made_by(self, step: str) -> dict[str, Any]:
        """The lineage of one of the cell's own steps, which come after those of a cell that it builds on."""
        return next(entry for entry in reversed(self.lineage) if entry["step"] == step)

    @property
    def corpus_digest(self) -> str:
        """The fingerprint of its tokens. A record of the first release has only the digest of their file."""
        if "fingerprint" in self.corpus:
            return self.corpus["fingerprint"]
        inputs = (item for entry in self.lineage for item in entry["inputs"].items())
        return next(digest for name, digest in inputs if name.endswith("corpus.npz"))

    def score(self, metric: str, split: str = "test") -> Score | None:
        """A score on `split`, or one that uses no split."""
        return next((s for s in self.scores if s.metric == metric and s.split in (split, "")), None)

    def comparable(self, metric: str, split: str) -> Score | None:
        """The same, but an exact perplexity also stands for the ELBO's."""
        if metric == "ppl_elbo" and not self.score("kl", split):
            return self.score("ppl", split)
        return self.score(metric, split)
