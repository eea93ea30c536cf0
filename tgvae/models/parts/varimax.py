"""The rotation under which each factor has a few large loadings and many small ones (Kaiser 1958)."""

import torch
from torch import Tensor

ITERATIONS = 100


def varimax(loadings: Tensor) -> Tensor:
    """Loadings [D, T] -> an orthogonal [T, T]. The large loadings of `loadings @ rotation` are positive."""
    rotation = torch.eye(loadings.shape[1], device=loadings.device)
    for _ in range(ITERATIONS):
        rotated = loadings @ rotation
        gradient = loadings.T @ (rotated**3 - rotated * rotated.square().mean(0))
        left, _, right = torch.linalg.svd(gradient)
        rotation = left @ right
    skew = ((loadings @ rotation) ** 3).sum(0)
    return rotation.where(skew >= 0, -rotation)
