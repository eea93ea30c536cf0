"""Reading a source: a bidirectional GRU, and additive attention over its states (Bahdanau et al. 2015)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tgvae.kernels.gru import GRU, Distinct


class Memory(NamedTuple):
    states: Tensor  # [B, S, 2H]
    keys: Tensor  # [B, S, H]
    padding: Tensor  # [B, S]
    summary: Tensor  # [B, 2H], the last state of each direction


class Attention(nn.Module):
    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        # Two GRUs that both meet the padding last need no packing, which a CUDA graph could not replay.
        self.forwards, self.backwards = (GRU(embedding, hidden) for _ in range(2))
        self.to_keys = nn.Linear(2 * hidden, hidden)
        self.to_query = nn.Linear(hidden, hidden, bias=False)
        self.to_score = nn.Linear(hidden, 1, bias=False)

    def read(self, embedded: Tensor | Distinct, lengths: Tensor) -> Memory:
        """[S, B, E]. What stands beyond `lengths` changes nothing."""
        ahead = self.forwards(embedded)[0]
        places = torch.arange(len(ahead), device=lengths.device)
        rows = torch.arange(len(lengths), device=lengths.device)
        mirrored = (lengths - 1 - places[:, None]).clamp(min=0)  # [S, B]
        back = self.backwards(embedded[mirrored, rows])[0]
        back = back.flatten(0, 1).index_select(0, (mirrored * len(rows) + rows).T.flatten())
        states = torch.cat([ahead.transpose(0, 1), back.view(len(rows), len(places), -1)], 2)
        summary = torch.cat([ahead[lengths - 1, rows], back[:: len(places)]], 1)
        keys = self.to_keys(states)
        return Memory(states.to(keys.dtype), keys, places >= lengths[:, None], summary)

    def forward(self, memory: Memory, state: Tensor) -> tuple[Tensor, Tensor]:
        """The decoder's states [N, H] -> contexts [N, 2H] and weights [N, S]. N is a multiple of B."""
        query = self.to_query(state).view(len(memory.keys), -1, 1, state.shape[1])  # [B, N / B, 1, H]
        # tanh(x) = 2 sigmoid(2x) - 1. That is quicker, and the softmax ignores the constant.
        scores = 2 * self.to_score((2 * query).add(memory.keys[:, None], alpha=2).sigmoid_())[..., 0]
        weights = scores.masked_fill(memory.padding[:, None], -math.inf).softmax(2, torch.float32)
        return (weights @ memory.states).flatten(0, 1), weights.flatten(0, 1)
