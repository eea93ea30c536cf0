"""What the beam search asks of a summariser."""

from abc import abstractmethod
from collections.abc import Sequence

from torch import Tensor

from tgvae.corpus.prepared import Split
from tgvae.models.base import Model
from tgvae.models.summarisers.pairs import PairBatch, Pairs


class Summariser(Model):
    writes = "summaries"
    command = "summarize"

    def pieces(self, split: Split, as_trained: bool = False) -> Pairs:
        return Pairs(split, self.lexicon, self.architecture, self.device)

    @abstractmethod
    def begin(self, batch: PairBatch) -> tuple[Tensor, Sequence[Tensor]]:
        """The first state [B, H], and what stays the same at every step."""

    @abstractmethod
    def advance(self, words: Tensor, state: Tensor, sources: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """log p of the next word, [N, V] or with copying [N, V + S], and the state."""

    def choose_pictures(self, batch: PairBatch, summaries: list[list[int]]) -> list[int]:
        """For each summary, the place of the article's picture that goes with it. Empty for text alone."""
        return []
