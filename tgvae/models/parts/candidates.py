"""The words that one step of a sampled softmax chooses among (Bengio and Senécal 2008; Jean et al. 2015)."""

from typing import NamedTuple

import torch
from torch import Tensor

POWER = 0.75  # on a word's count, which gives rare words more than their share of the draws


class Candidates(NamedTuple):
    words: Tensor  # [C], ascending
    log_chances: Tensor  # [C]: of being among the candidates, as a target or by the draw
    targets: Tensor  # the step's targets, as places in `words`


class Proposal:
    """A step's candidates are its own targets, and each other word with a chance of its own."""

    def __init__(self, counts: Tensor, drawn: int) -> None:
        """`counts` [V] says how often each word is a target. A draw takes `drawn` words on average."""
        counts = counts.double() + 1
        self.log_absent = (-counts / counts.sum()).log1p()  # that one target is not this word
        weights = counts**POWER
        # If the k likeliest words are certain, the rest share drawn - k. The right k has the largest factor.
        ranked = weights.sort(descending=True).values
        tails = ranked.flip(0).cumsum(0).flip(0)[:drawn]
        factor = ((drawn - torch.arange(len(tails))) / tails).max()
        self.chances = (factor * weights).clamp(max=1)

    def draw(self, targets: Tensor) -> Candidates:
        chosen = torch.rand(len(self.chances)) < self.chances
        chosen[targets] = True
        words = chosen.nonzero()[:, 0]
        missed = (1 - self.chances[words]) * (targets.numel() * self.log_absent[words]).exp()
        return Candidates(words, (-missed).log1p().float(), torch.searchsorted(words, targets.contiguous()))
