"""The GRU on a CPU, for which PyTorch has no fused kernel. On a GPU it is cuDNN's."""

from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.device import full_precision
from tgvae.kernels.products import COARSE, linear, padded, product


@dataclass(frozen=True)
class Distinct:
    """A sequence [L, B, E] in which vectors repeat, as those of words do. Each is multiplied only once."""

    vectors: Tensor  # [U, E]
    places: Tensor  # [L, B]: which of them stands where

    def __getitem__(self, index: tuple[Tensor, Tensor]) -> "Distinct":
        return Distinct(self.vectors, self.places[index])

    def flip(self, dim: int) -> "Distinct":
        return Distinct(self.vectors, self.places.flip(dim))

    def dense(self) -> Tensor:
        return _Lookup.apply(self.vectors, self.places)


class GRU(nn.GRU):
    """One layer, in one direction or both, with the weights of nn.GRU."""

    @property
    def is_fused(self) -> bool:
        """Whether PyTorch has a kernel of its own where the weights are."""
        return next(self.parameters()).device.type != "cpu"

    def forward(  # type: ignore[override]
        self, inputs: Tensor | Distinct, state: Tensor | None = None, constant: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """As nn.GRU. `constant` [B, C] is joined to the end of every step's input."""
        if self.is_fused:
            return super().forward(joined(inputs, constant), state)
        ahead = self._direction(0, inputs, state, constant)
        if not self.bidirectional:
            return ahead, ahead[-1:]
        back = self._direction(1, inputs.flip(0), state, constant)
        return torch.cat([ahead, back.flip(0)], 2), torch.stack([ahead[-1], back[-1]])

    def last_states(self, inputs: Tensor | Distinct) -> Tensor:
        """[B, 2H], of both directions. On a CPU this saves joining the other states."""
        if self.is_fused:
            return torch.cat(tuple(self(inputs)[1]), 1)
        return torch.cat([self._direction(0, inputs)[-1], self._direction(1, inputs.flip(0))[-1]], 1)

    def _direction(
        self,
        which: int,
        inputs: Tensor | Distinct,
        state: Tensor | None = None,
        constant: Tensor | None = None,
    ) -> Tensor:
        """The states [L, B, H], in the order of `inputs`."""
        input_weight, state_weight, input_bias, state_bias = self.all_weights[which]
        if isinstance(inputs, Distinct):
            given = _distinct_linear(inputs, constant, input_weight, input_bias)
        else:
            given = linear(joined(inputs, constant), input_weight, input_bias)
        first = given.new_zeros(given.shape[1], self.hidden_size) if state is None else state[which]
        with full_precision(given.device):
            return _Recurrence.apply(given, *(t.to(given.dtype) for t in (first, state_weight, state_bias)))


def joined(inputs: Tensor | Distinct, constant: Tensor | None = None) -> Tensor:
    """[L, B, E + C]: what a plain recurrent layer reads."""
    dense = inputs.dense() if isinstance(inputs, Distinct) else inputs
    return dense if constant is None else torch.cat([dense, constant.expand(len(dense), -1, -1)], 2)


def _distinct_linear(inputs: Distinct, constant: Tensor | None, weight: Tensor, bias: Tensor) -> Tensor:
    """A linear layer on `joined(inputs, constant)`, which multiplies each vector and each constant once."""
    count, size = inputs.vectors.shape
    vectors = F.pad(inputs.vectors, (0, 0, 0, padded(count, COARSE) - count))
    if constant is None:
        return _Lookup.apply(linear(vectors, weight, bias), inputs.places)
    for_vectors, for_constant = weight.split([size, constant.shape[1]], 1)
    given = _Lookup.apply(linear(vectors, for_vectors, bias), inputs.places)
    return given.add_(linear(constant, for_constant))


class _Lookup(torch.autograd.Function):
    """table[places]. PyTorch's own gradient adds row by row, in bfloat16 if the table is."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, places: Tensor) -> Tensor:
        ctx.save_for_backward(places)
        ctx.rows = len(table)
        found = table.new_empty(*places.shape, table.shape[1])  # no view, so that it may be changed in place
        torch.index_select(table, 0, places.flatten(), out=found.flatten(0, 1))
        return found

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        rows, order = ctx.saved_tensors[0].flatten().sort(stable=True)
        starts = torch.searchsorted(rows, torch.arange(ctx.rows))
        return F.embedding_bag(order, gradient.flatten(0, 1).contiguous(), starts, mode="sum"), None


class _Recurrence(torch.autograd.Function):
    """With `given` the input's part of each gate and `own` = W h + b the state's, a step is

        r, z = sigmoid(given + own)
        n = tanh(given + r * own)
        h = (1 - z) * n + z * h

    Only what depends on the step before stands in the two loops. The rest is done for all steps at once.
    """

    @staticmethod
    def forward(ctx: Any, given: Tensor, first: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        """`given` [L, B, 3H] and the first state [B, H] -> the states [L, B, H]."""
        length = len(given)
        batch, size = first.shape
        gates = given.new_empty(length, batch, 2 * size)  # r and z
        news = given.new_empty(length, batch, size)  # n
        recalled = given.new_empty(length, batch, size)  # r * own
        states = given.new_empty(length, batch, size)
        state = first
        columns = (*given.split(2 * size, 2), gates, *gates.chunk(2, 2), recalled, news, states)
        for given_gates, given_new, both, reset, update, recall, new, out in zip(*columns, strict=True):
            own_gates, own_new = linear(state, weight, bias).split_with_sizes([2 * size, size], 1)
            torch.add(given_gates, own_gates, out=both).sigmoid_()
            torch.mul(reset, own_new, out=recall)
            torch.add(given_new, recall, out=new).tanh_()
            state = torch.lerp(new, state, update, out=out)
        ctx.save_for_backward(first, weight, gates, recalled, news, states)
        return states

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        first, weight, gates, recalled, news, states = ctx.saved_tensors
        resets, updates = gates.chunk(2, 2)
        length, batch, size = states.shape

        # How each state moves with the argument of tanh, and with the three parts of `own`.
        renewed = 1 - updates
        by_new = torch.addcmul(renewed, renewed, news * news, value=-1)
        d_own = states.new_empty(length, batch, 3, size)
        torch.mul(by_new, torch.addcmul(recalled, recalled, resets, value=-1), out=d_own[:, :, 0])
        torch.mul(states - news, renewed, out=d_own[:, :, 1])
        torch.mul(by_new, resets, out=d_own[:, :, 2])

        d_states = d_outputs.clone(memory_format=torch.contiguous_format)
        d_before = torch.zeros_like(first)
        transposed = weight.T.contiguous()
        steps = zip(d_states, d_states[:, :, None], d_own, d_own.flatten(2), updates, strict=True)
        for d_state, d_each, slopes, d_step, update in reversed(list(steps)):
            d_state += d_before
            slopes *= d_each
            d_before = linear(d_step, transposed).addcmul_(d_state, update)

        flat = d_own.view(length * batch, 3 * size)
        d_weight = product(flat.T, torch.cat([first[None], states[:-1]]).flatten(0, 1))
        d_bias = flat.sum(0)
        torch.mul(by_new, d_states, out=d_own[:, :, 2])  # `given` differs from `own` in this part alone
        return d_own.flatten(2), d_before, d_weight, d_bias
