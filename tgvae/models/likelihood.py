"""The likelihood of a split: add up nats and tokens, and divide once."""

import math
from dataclasses import dataclass

import numpy as np
import torch

from tgvae.device import seeded, true_float32
from tgvae.models.base import Model
from tgvae.models.batches import Pieces
from tgvae.progress import tracked

BATCH = {"cpu": 128, "cuda": 1024}


@dataclass(frozen=True)
class Totals:
    """Sums for each document of a split."""

    tokens: np.ndarray
    log_likelihood: np.ndarray
    elbo: np.ndarray
    kl: np.ndarray
    objective: np.ndarray
    halved: np.ndarray

    def perplexity(self, nats: np.ndarray) -> float:
        per_token = -nats.sum() / self.tokens.sum()
        return math.inf if per_token > 700 else math.exp(per_token)

    @property
    def drift(self) -> float:
        """The share by which the perplexity fell when the importance samples were last doubled."""
        return -math.expm1((self.halved - self.log_likelihood).sum() / self.tokens.sum())


@torch.no_grad()
def measure(model: Model, pieces: Pieces, samples: int, seed: int) -> Totals:
    model.eval()
    with seeded(seed), true_float32(), model.scoring():
        batches = pieces.in_order(BATCH[model.device.type])
        scored = [(rows, torch.stack(model.evidence(batch, samples))) for rows, batch in tracked(batches)]
    rows = np.concatenate([rows for rows, _ in scored])
    columns = torch.cat([evidence for _, evidence in scored], 1).cpu().double().numpy()
    return Totals(
        *(np.bincount(pieces.document[rows], column) for column in (pieces.lengths[rows], *columns))
    )
