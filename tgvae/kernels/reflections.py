"""A product of Householder reflections, without a pass over the matrix for each."""

import torch
import torch.nn.functional as F
from torch import Tensor


def product_of_reflections(vectors: Tensor) -> Tensor:
    """[B, K, Z] -> H_K ... H_1, [B, Z, Z], where H_k = I - 2 u_k u_k^T and u_k is vector k, normalised.

    The product is I - U^T W. Row k of W is 2 u_k^T H_(k-1) ... H_1 = 2 u_k^T - 2 sum_(j<k) (u_k . u_j) w_j,
    which is a triangular system.
    """
    units = F.normalize(vectors, dim=2)
    rows = torch.linalg.solve_triangular(2 * units @ units.mT, 2 * units, upper=False, unitriangular=True)
    return torch.eye(vectors.shape[2], device=vectors.device) - units.mT @ rows
