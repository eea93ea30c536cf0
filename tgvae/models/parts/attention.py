"""Reading a source: a bidirectional GRU, and additive attention over its states (Bahdanau et al. 2015)."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn


class Memory(NamedTuple):
    states: Tensor  # [B, S, 2H]
    keys: Tensor  # [B, S, H]
    padding: Tensor  # [B, S]
    summary: Tensor  # [B, 2H], the last state of each direction


class Attention(nn.Module):
    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        # Two GRUs that both meet the padding last need no packing, which a CUDA graph could not replay.
        self.forwards, self.backwards = (nn.GRU(embedding, hidden, batch_first=True) for _ in range(2))
        self.to_keys, self.to_query = nn.Linear(2 * hidden, hidden), nn.Linear(hidden, hidden, bias=False)
        self.to_score = nn.Linear(hidden, 1, bias=False)

    def read(self, embedded: Tensor, lengths: Tensor) -> Memory:
        """[B, S, E]. What stands beyond `lengths` changes nothing."""
        rows, places = (torch.arange(size, device=lengths.device) for size in embedded.shape[:2])
        mirror = rows[:, None], (lengths[:, None] - 1 - places).clamp(min=0)
        ahead, back = self.forwards(embedded)[0], self.backwards(embedded[mirror])[0][mirror]
        states, summary = torch.cat([ahead, back], 2), torch.cat([ahead[rows, lengths - 1], back[:, 0]], 1)
        keys = self.to_keys(states)
        return Memory(states.to(keys.dtype), keys, places >= lengths[:, None], summary)

    def forward(self, memory: Memory, state: Tensor) -> tuple[Tensor, Tensor]:
        """The decoder's states [N, H] -> contexts [N, 2H] and weights [N, S]. N is a multiple of B."""
        query = self.to_query(state).view(len(memory.keys), -1, 1, state.shape[1])  # [B, N / B, 1, H]
        # tanh(x) = 2 sigmoid(2x) - 1. That is quicker, and the softmax ignores the constant.
        scores = 2 * self.to_score((2 * query).add(memory.keys[:, None], alpha=2).sigmoid_())[..., 0]
        weights = scores.masked_fill(memory.padding[:, None], -math.inf).softmax(2, torch.float32)
        return (weights @ memory.states).flatten(0, 1), weights.flatten(0, 1)
