"""The encoder of a neural topic model, from a bag of words to a Gaussian (Miao et al. 2017)."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def feed_forward(*sizes: int) -> nn.Sequential:
    layers = [module for a, b in pairwise(sizes) for module in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class GaussianEncoder(nn.Module):
    """q(theta | d), against the prior N(0, I)."""

    def __init__(self, words: int, hidden: int, size: int) -> None:
        super().__init__()
        self.network = feed_forward(words, hidden, hidden, 2 * size)

    def forward(self, bag: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Counts [B, D] -> mean [B, T], standard deviation [B, T] and the summed KL."""
        mean, log_var = self.network(bag.log1p()).float().chunk(2, 1)
        return mean, (log_var / 2).exp(), (mean**2 + log_var.exp() - log_var - 1).sum() / 2

    @torch.no_grad()
    def rotate_mean(self, rotation: Tensor) -> None:
        """From now on the mean is `mean @ rotation`. This leaves the deviation unfit for training."""
        for weights in self.network[-1].parameters():
            mean = weights[: len(rotation)]
            mean.copy_(rotation.T @ mean)
