"""A causal transformer (Vaswani et al. 2017), which stands where the other decoders have a GRU.

It has RMS norms without weights, also on queries and keys, rotary positions (Su et al. 2021) and squared
ReLUs. Shapes name L positions, B texts, the width E, and A heads of HEAD numbers each.
"""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import HEAD, Network, Transformer
from tgvae.device import autocast_dtype
from tgvae.kernels.attention import causal_attention
from tgvae.kernels.dropout import Dropout
from tgvae.kernels.gru import Distinct, joined
from tgvae.kernels.products import linear

ROTARY_BASE = 1000
ROOM = 16  # positions by which a cache grows


@dataclass
class Cache:
    """What a transformer keeps of the words so far. Like a GRU's state, it has the texts on axis 1."""

    keys_and_values: Tensor  # [layers, B, 2, A, room, HEAD]
    last_inputs: Tensor  # [layers, B, E]
    length: int = 0

    def __getitem__(self, index: tuple[slice, Tensor]) -> "Cache":
        return Cache(self.keys_and_values[index], self.last_inputs[index], self.length)


class Block(nn.Module):
    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        # A key that knows the word before it finds what followed that word earlier, which copies names.
        self.look_back = nn.Parameter(torch.full((width,), 0.2))
        self.to_heads = _matrix(3 * width, width, width**-0.5)
        self.from_heads = _matrix(width, width, 0)
        self.up = _matrix(hidden, width, width**-0.5)
        self.down = _matrix(width, hidden, 0)
        self.dropout = Dropout(dropout)

    def heads(self, inputs: Tensor, previous: Tensor, turns: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Inputs [B, L, E] and those one position before -> queries, keys and values, [B, A, L, HEAD]."""
        mixed = inputs.lerp(previous, self.look_back)
        queries, keys, values = linear(mixed, self.to_heads).unflatten(2, (3, -1, HEAD)).unbind(2)
        queries = _rotated(queries, turns)
        keys = _rotated(keys, turns)
        return queries.transpose(1, 2), keys.transpose(1, 2), values.transpose(1, 2)

    def forward(self, x: Tensor, attended: Tensor) -> Tensor:
        x = x + self.dropout(linear(attended.transpose(1, 2).flatten(2), self.from_heads))
        hidden = linear(_normed(x), self.up).relu()
        return x + self.dropout(linear(hidden * hidden, self.down))


class CausalTransformer(nn.Module):
    blocks: Any  # each is a Block
    angles: Tensor  # [span, HEAD / 2]

    def __init__(self, network: Network, settings: Transformer) -> None:
        super().__init__()
        blocks = (Block(network.embedding, network.hidden, network.dropout) for _ in range(settings.layers))
        self.blocks = nn.ModuleList(blocks)
        # Without it, tied embeddings would at first predict each word to follow itself.
        self.projection = _matrix(network.embedding, network.embedding, 0)
        rates = ROTARY_BASE ** -torch.linspace(0, 1, HEAD // 2)
        self.register_buffer("angles", torch.arange(settings.span)[:, None] * rates, persistent=False)

    def read(self, embedded: Tensor) -> Tensor:
        """[L, B, E] -> states [L, B, E], for all positions at once."""
        x = _normed(embedded.transpose(0, 1).contiguous())
        turns = self._turns(0, x.shape[1])
        for block in self.blocks:
            inputs = _normed(x)
            heads = block.heads(inputs, F.pad(inputs[:, :-1], (0, 0, 1, 0)), turns)
            x = block(x, causal_attention(*heads))
        return linear(_normed(x), self.projection).transpose(0, 1)

    def forward(
        self, embedded: Tensor | Distinct, cache: Cache | None, constant: None = None
    ) -> tuple[Tensor, Cache]:
        """The same for one more position, [1, B, E]. After a whole span it starts afresh, as scoring does."""
        x = _normed(joined(embedded, None).transpose(0, 1))
        if cache is None or cache.length == len(self.angles):
            cache = self._empty(x)
        place = cache.length
        if place == cache.keys_and_values.shape[4]:
            cache.keys_and_values = F.pad(cache.keys_and_values, (0, 0, 0, ROOM))
        turns = self._turns(place, place + 1)
        for block, kept, last in zip(self.blocks, cache.keys_and_values, cache.last_inputs, strict=True):
            inputs = _normed(x)
            queries, keys, values = block.heads(inputs, last[:, None], turns)
            last.copy_(inputs[:, 0])
            kept[:, :, :, place : place + 1] = torch.stack([keys, values], 1)
            x = block(x, F.scaled_dot_product_attention(queries, *kept[:, :, :, : place + 1].unbind(1)))
        cache.length += 1
        return linear(_normed(x), self.projection).transpose(0, 1), cache

    def _turns(self, start: int, stop: int) -> Tensor:
        """[L, 1, HEAD / 2] complex numbers of size 1."""
        angles = self.angles[start:stop, None]
        return torch.complex(angles.cos(), angles.sin())

    def _empty(self, x: Tensor) -> Cache:
        texts, _, width = x.shape
        shape = (len(self.blocks), texts, 2, width // HEAD, 0, HEAD)
        return Cache(x.new_zeros(shape, dtype=autocast_dtype(x.device)), x.new_zeros(*shape[:2], width))


def _matrix(rows: int, columns: int, deviation: float) -> nn.Parameter:
    return nn.Parameter(deviation * torch.randn(rows, columns))


def _normed(x: Tensor) -> Tensor:
    return F.rms_norm(x, x.shape[-1:], eps=1e-6)


def _rotated(heads: Tensor, turns: Tensor) -> Tensor:
    """[B, L, A, HEAD]: normed, and with each pair of numbers turned by its position's angle."""
    pairs = torch.view_as_complex(_normed(heads.float()).unflatten(3, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(3).to(heads.dtype)
