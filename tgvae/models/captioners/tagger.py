"""The tag detector of Gan et al. (2017). The tags are the corpus's frequent topic words."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.device import fast_arithmetic

HIDDEN = 512
DROPOUT = 0.5
BATCH = 128
EPOCHS = 8
FEWEST_STEPS = 100
LEARNING_RATE = 1e-3


class Tagger(nn.Module):
    def __init__(self, features: int, tags: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(features, HIDDEN)
        self.output = nn.Linear(HIDDEN, tags)
        self.requires_grad_(False)

    def forward(self, pictures: Tensor) -> Tensor:
        """[B, F] -> each tag's probability [B, K]."""
        return self._logits(pictures, 0).float().sigmoid()

    @torch.enable_grad()
    def fit(self, pictures: Tensor, tags: Tensor) -> None:
        """Beforehand, with binary cross-entropy. A tag is on if any caption of the picture holds it."""
        self.output.bias.copy_(tags.mean(0, dtype=torch.float).logit(1e-4))
        self.requires_grad_(True)
        optimiser = torch.optim.Adam(self.parameters(), LEARNING_RATE, fused=True)
        steps = max(FEWEST_STEPS, EPOCHS * len(pictures) // BATCH)
        for step, rows in enumerate(torch.randint(len(pictures), (steps, BATCH))):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - step / steps)
            with fast_arithmetic(pictures.device):
                logits = self._logits(pictures[rows], DROPOUT)
            F.binary_cross_entropy_with_logits(logits.float(), tags[rows].float(), reduction="sum").backward()
            optimiser.step()
            optimiser.zero_grad()
        self.requires_grad_(False)

    def _logits(self, pictures: Tensor, dropout: float) -> Tensor:
        return self.output(F.dropout(self.hidden(F.dropout(pictures, dropout)).relu(), dropout))
