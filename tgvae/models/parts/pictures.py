"""The features of a batch's pictures."""

import numpy as np
import torch
from torch import Tensor, nn

from tgvae.corpus.gallery import NONE
from tgvae.corpus.prepared import Split


class DeviceGallery:
    """A split's gallery on the device."""

    def __init__(self, split: Split, documents: np.ndarray, device: torch.device) -> None:
        assert split.gallery
        self.features = torch.as_tensor(split.gallery.features, device=device)
        self.shown = torch.as_tensor(split.gallery.shown[documents], device=device)

    def __getitem__(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Features [B, P, F], and which of them are no padding [B, P]."""
        shown = self.shown[rows]
        return self.features[shown.clamp(min=0)].float(), shown != NONE


class Standardise(nn.Module):
    """Centred on the training pictures, with a mean square of one, whatever the network."""

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(()))

    def fit(self, train: Split) -> None:
        assert train.gallery
        seen = np.setdiff1d(train.gallery.shown[:10_000], [NONE])
        features = torch.as_tensor(train.gallery.features[seen]).float()
        self.mean.copy_(features.mean(0))
        self.scale.fill_((features - features.mean(0)).std().clamp(min=1e-6))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.scale
