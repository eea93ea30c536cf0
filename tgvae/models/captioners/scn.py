"""`scn`: the Semantic Compositional Network of Gan et al. (2017), an LSTM whose weights the tags compose."""

import torch
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.errors import UserError
from tgvae.models.captioners.caption_lstm import CaptionLSTM

GATES = 4  # i, f, o and the candidate g


class Factorised(nn.Module):
    """For each gate, x -> Wc (Wa x * Wb s). That is sum_k s_k W_k x, with W_k = Wc diag(Wb[:, k]) Wa."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.a = nn.Linear(inputs, GATES * hidden, bias=False)  # as many factors as hidden units
        self.c = nn.Parameter(torch.eye(hidden).repeat(GATES, 1, 1))  # so that it starts near a plain LSTM

    def forward(self, inputs: Tensor, factors: Tensor) -> Tensor:
        """Inputs [..., B, I] and Wb s [B, 4H] -> [4, ... x B, H]."""
        return (self.a(inputs) * factors).reshape(-1, GATES, self.c.shape[1]).transpose(0, 1) @ self.c


class ComposedLSTM(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.w = Factorised(inputs, hidden)
        self.u = Factorised(hidden, hidden)
        self.bias = nn.Parameter(torch.zeros(GATES, 1, hidden))

    def forward(self, inputs: Tensor, guide: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        """`guide` [B, 8H] is Wb s, then Ub s."""
        for_input, for_state = guide.chunk(2, 1)
        h, c = (
            inputs.new_zeros(2, len(guide), self.bias.shape[2], dtype=torch.float) if state is None else state
        )
        states = []
        for given in (self.w(inputs, for_input) + self.bias).split(len(guide), 1):
            gates = given + self.u(h, for_state)
            i, f, o = gates[:3].sigmoid()
            c = f * c + i * gates[3].tanh()
            states.append(h := o * c.tanh())
        return torch.stack(states), torch.stack([h, c])


class SCN(CaptionLSTM):
    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        if not self.tagger:
            raise UserError("`scn` is composed from tags. Set its `vision.tags` to true.")
        self.decoder.rnn = ComposedLSTM(architecture.network.embedding, architecture.network.hidden)

    def make_tag_layer(self, tags: int) -> nn.Linear:
        """Wb and Ub. The bias is one more tag, always on, or the sum of s would scale every matrix."""
        layer = nn.Linear(tags, 2 * GATES * self.architecture.network.hidden)
        nn.init.normal_(layer.weight, std=0.2)
        nn.init.ones_(layer.bias)
        return layer

    def recur(self, inputs: Tensor, guide: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        return self.decoder.rnn(inputs, guide, state)


MODEL = SCN
