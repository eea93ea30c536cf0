"""The output layer as it scores held-out text: over the whole vocabulary, with no gradient."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from tgvae.device import fast_dtype, full_precision
from tgvae.kernels.products import linear, padded, product

# A vocabulary lists its words by falling frequency, and these first ones hold most of the probability.
COMMON_WORDS = 1024
LOG2_E = math.log2(math.e)  # in float32, exp2 is four times as quick as exp
# Logits are computed in tiles of rows by words. A CPU is fastest while they fit its cache.
TILE = {"cpu": (1024, 1024), "cuda": (16_384, 8192)}


class Scorer:
    """All is in float32 but one sum: that of the odds of rare words other than the target.

    A device with bfloat16 takes that sum in it. It has many small terms, so their rounding errors cancel.
    """

    @torch.no_grad()
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.weight = weight
        self.bias = bias
        self.tile_rows, self.tile_words = TILE[weight.device.type]
        rounds = fast_dtype(weight.device) == torch.bfloat16
        self.common = min(COMMON_WORDS, len(bias)) if rounds else len(bias)
        self.rare = _side_by_side(weight[self.common :], bias[self.common :])

    @torch.no_grad()
    def __call__(self, features: Tensor, targets: Tensor) -> Tensor:
        """Features [..., F] and targets [...] -> their log probabilities [...]."""
        rows = features.flatten(0, -2).float()
        words = targets.flatten()
        parts = math.ceil(len(rows) / self.tile_rows)
        with full_precision(rows.device):
            found = [
                self._log_probs(*part) for part in zip(rows.chunk(parts), words.chunk(parts), strict=True)
            ]
        return torch.cat(found).view_as(targets)

    def _log_probs(self, rows: Tensor, targets: Tensor) -> Tensor:
        own = torch.linalg.vecdot(rows, self.weight[targets]) + self.bias[targets]
        total = self._log_total(rows, self.common)
        if len(self.rare):
            total = total.logaddexp(self._rare_log_total(rows, targets, own))
            if not (total.abs() < 80).all():  # beyond that, odds leave the range of a float
                total = self._log_total(rows, len(self.bias))
        return own - total

    def _log_total(self, rows: Tensor, words: int) -> Tensor:
        """[N]: the log of the summed odds of the first `words`."""
        totals = []
        weights, biases = (part[:words].split(self.tile_words) for part in (self.weight, self.bias))
        for weight, bias in zip(weights, biases, strict=True):
            logits = linear(rows, weight, bias)
            top = logits.amax(1, keepdim=True)
            totals.append(logits.sub_(top).mul_(LOG2_E).exp2_().sum(1).log() + top[:, 0])
        return torch.stack(totals).logsumexp(0)

    def _rare_log_total(self, rows: Tensor, targets: Tensor, own: Tensor) -> Tensor:
        """[N]: the same for the rare words. The target's logit is `own`."""
        count = len(rows)
        features = _side_by_side(rows, rows.new_ones(count))
        columns = F.pad(features, (0, 0, 0, padded(count) - count)).T.contiguous()
        block = self.tile_words * (self.tile_rows // count)
        total = own.exp().masked_fill(targets < self.common, 0)
        each = torch.arange(count, device=rows.device)
        for number, weight in enumerate(self.rare.split(block)):
            odds = (weight @ columns).exp_()  # [block, N]
            place = targets - self.common - number * block
            nearest = place.clamp(0, len(weight) - 1)
            odds[nearest, each] = odds[nearest, each].masked_fill(nearest == place, 0)
            total += odds.sum(0)[:count]
        return total.log()


@torch.no_grad()
def biased_log_probs(features: Tensor, weight: Tensor, bias: Tensor, more: Tensor, targets: Tensor) -> Tensor:
    """[..., C]: the targets' log probabilities, with each column of `more` [V, C] as a further bias.

    A bias multiplies the odds, so one more product gives the totals of all C softmaxes.
    """
    tile_rows, tile_words = TILE[weight.device.type]
    rows = features.flatten(0, -2).float()
    words = targets.flatten()
    tiles = list(zip(*(part.split(tile_words) for part in (weight, bias, more.exp())), strict=True))

    def log_totals(part: Tensor) -> Tensor:
        totals = []
        for own_weight, own_bias, factors in tiles:
            logits = linear(part, own_weight, own_bias)
            top = logits.amax(1, keepdim=True)
            totals.append(product(logits.sub_(top).mul_(LOG2_E).exp2_(), factors).log() + top)
        return torch.stack(totals).logsumexp(0)

    with full_precision(rows.device):
        own = torch.linalg.vecdot(rows, weight[words]) + bias[words]
        found = own[:, None] + more[words] - torch.cat(list(map(log_totals, rows.split(tile_rows))))
    return found.unflatten(0, targets.shape)


def _side_by_side(matrix: Tensor, column: Tensor) -> Tensor:
    """In bfloat16, and padded with zeros. The bias then rides in the product as one more feature."""
    size = matrix.shape[1]
    joined = matrix.new_zeros(len(matrix), padded(size + 1), dtype=torch.bfloat16)
    joined[:, :size] = matrix
    joined[:, size] = column
    return joined
