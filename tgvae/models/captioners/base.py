"""What the beam search asks of a captioner."""

from abc import abstractmethod
from collections.abc import Sequence

from torch import Tensor

from tgvae.models.base import Model


class Captioner(Model):
    writes = "captions"
    command = "caption"

    @abstractmethod
    def tags(self, pictures: Tensor) -> Tensor:
        """[B, F] -> probabilities [B, K], with K = 0 for a model without tags."""

    @abstractmethod
    def begin(self, pictures: Tensor, tags: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        """The state after the picture, and what stays the same at every step."""

    @abstractmethod
    def advance(self, words: Tensor, state: Tensor, sources: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """log p of the next word [N, V], and the state."""
