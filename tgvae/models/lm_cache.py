"""`lm-cache`: `lm` mixed with counts of the document's latest n-grams (Kuhn and De Mori 1990).

It is the cheap control for the pointer of `tgvae-plus`, and sees as many tokens. Its samples are `lm`'s.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.models.base import Evidence
from tgvae.models.batches import Batch, Pieces
from tgvae.models.likelihood import BATCH
from tgvae.models.lm import LanguageModel
from tgvae.models.parts.pointer import NOTHING, BatchWithHistory, PiecesWithHistory

ORDERS = 4
EM_STEPS = 100


class CachingLanguageModel(LanguageModel):
    # [1 + ORDERS, 1 + ORDERS]. Row n mixes the softmax and the caches where the first n orders have counts.
    shares: Tensor

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.plus
        self.span = architecture.plus.pointer
        self.register_buffer("shares", F.pad(torch.ones(1 + ORDERS, 1), (0, ORDERS)))

    def pieces(self, split: Split, as_trained: bool = False) -> Pieces:
        return PiecesWithHistory(split, self.lexicon, self.architecture, self.device)

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        probabilities, orders = self._experts(batch)
        return Evidence.exact((self.shares[orders] * probabilities).sum(2).log().sum(0).float())

    @torch.no_grad()
    def finish(self, valid: Split) -> None:
        """Fit the shares by EM. Held-out text is needed, since the softmax overrates its training text."""
        with self.decoder.output.scoring():
            found = [self._experts(b) for _, b in self.pieces(valid).in_order(BATCH[self.device.type])]
        probabilities = torch.cat([each.flatten(0, 1) for each, _ in found])
        orders = torch.cat([each.flatten() for _, each in found])
        allowed = torch.ones_like(self.shares, dtype=torch.double).tril()
        shares = allowed
        for _ in range(EM_STEPS):
            responsibilities = F.normalize(shares[orders] * probabilities, p=1, dim=1, eps=1e-300)
            # One imagined token for each expert keeps the softmax's share above zero.
            shares = F.normalize(allowed.index_add(0, orders, responsibilities), p=1, dim=1)
        self.shares.copy_(shares)

    def _experts(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """[L, B, 1 + ORDERS]: each target's probability by the softmax and by each cache; and the orders."""
        assert isinstance(batch, BatchWithHistory)
        code = self.code(batch)
        softmax = self.decoder.output.log_prob(self.states(batch, code), code, batch.targets).double().exp()
        cached, orders = ngram_cache(batch.history, batch.targets.T, self.span)
        return torch.cat([softmax[..., None], cached.transpose(0, 1)], 2), orders.T


def ngram_cache(history: Tensor, targets: Tensor, span: int) -> tuple[Tensor, Tensor]:
    """Each target's relative frequency after its n - 1 words, among the `span` tokens before it.

    History [B, C] and targets [B, L] -> frequencies [B, L, ORDERS], and [B, L]: how many orders have counts.
    """
    text = F.pad(torch.cat([history, targets], 1), (ORDERS, 0), value=NOTHING)
    windows = text.unfold(1, span + 1, 1)[:, -targets.shape[1] :]  # [B, L, span + 1]: each ends in a target
    is_target = windows[..., :-1] == windows[..., -1:]
    matches = windows[..., :-1] != NOTHING  # the places that follow the same n - 1 words as the target
    seen = []
    hits = []
    for back in range(1, ORDERS + 1):
        seen.append(matches.sum(2))
        hits.append((matches & is_target).sum(2))
        earlier = F.pad(windows[..., :-back], (back, 0), value=NOTHING)
        matches = matches & (earlier[..., :-1] == earlier[..., -1:]) & (earlier[..., :-1] != NOTHING)
    counts = torch.stack(seen, 2)
    return torch.stack(hits, 2) / counts.clamp(min=1), counts.count_nonzero(2)


MODEL = CachingLanguageModel
