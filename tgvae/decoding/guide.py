"""Guidance: a bonus for a topic's main words while sampling, which fades as the sentence uses them."""

import torch
import torch.nn.functional as F
from torch import Tensor

from tgvae.corpus.prepared import END, UNKNOWN
from tgvae.models.base import Model

MAIN_WORDS = 20  # get the whole bonus. That of the others falls with the cube of their probability.
FADING = 0.5  # the share of the bonus that a main word uses up, which keeps a sentence from being stuffed
REPEATING = 2.0  # what a topic word loses once it stands in the sentence, or samples would stutter


class Guide:
    def __init__(self, model: Model, topics: Tensor, strength: float) -> None:
        beta = model.beta()
        assert beta is not None
        least = beta.topk(min(MAIN_WORDS, beta.shape[1])).values[:, -1:]
        self.relevance = torch.zeros(len(beta), len(model.lexicon.words), device=beta.device)  # [T, V]
        self.relevance[:, model.lexicon.topic_words] = (beta / least).clamp(max=1).float() ** 3
        self.relevance[:, END] = -1  # a sentence should not end before it has come to its topic
        self.on_repeating = torch.zeros_like(self.relevance[0])  # [V]
        self.on_repeating[model.lexicon.topic_words] = -REPEATING
        self.whole = strength * topics / topics.amax(1, keepdim=True)  # [B, T]
        self.left = self.whole.clone()
        self.said = torch.empty(len(topics), 0, dtype=torch.long, device=beta.device)  # in this sentence

    def bonus(self, rows: Tensor, words: Tensor | None) -> Tensor:
        """[rows, V], after those rows have drawn `words`."""
        if words is not None:
            self.left[rows] *= 1 - FADING * self.relevance.T[words]
            self.said = F.pad(self.said, (0, 1), value=UNKNOWN)
            self.said[rows, -1] = words
            afresh = rows[words == END]
            self.left[afresh] = self.whole[afresh]
            self.said[afresh] = UNKNOWN
        said = self.said[rows]
        bonus = self.left[rows] @ self.relevance
        return bonus.scatter_(1, said, self.on_repeating[said].to(bonus.dtype))
