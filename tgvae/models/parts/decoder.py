"""The recurrent decoder, equation 5."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from tgvae.config.model import Network
from tgvae.kernels.dropout import Dropout
from tgvae.kernels.gru import GRU, Distinct, joined
from tgvae.models.batches import Batch
from tgvae.models.parts.candidates import Proposal
from tgvae.models.parts.softmax import Softmax

# Small weights, scaled up, move faster under Adam and can double as an output layer. Much more gain than
# this costs a GRU about 5% in perplexity.
EMBEDDING_GAIN = 3.0


class LSTM(nn.Module):
    """With its two states stacked in one tensor, so that it can stand in for a GRU."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden)

    def forward(
        self, inputs: Tensor | Distinct, state: Tensor | None, constant: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        if state is not None and len(state) == 1:  # a start state, with an empty memory cell
            state = torch.cat([state, torch.zeros_like(state)])
        first = None if state is None else state.float().contiguous().chunk(2)
        states, last = self.lstm(joined(inputs, constant), first)
        return states, torch.cat(last)


CELLS: dict[str, type[nn.Module]] = {"gru": GRU, "lstm": LSTM}


class Decoder(nn.Module):
    """A code's first `latent` numbers set the start state and join each input; `output` sees all of it."""

    def __init__(
        self,
        network: Network,
        words: int,
        latent: int = 0,
        output: Softmax | None = None,
        body: nn.Module | None = None,
    ) -> None:
        """A `body` stands in for the recurrent cell."""
        super().__init__()
        self.latent = latent
        self.embedding = nn.Embedding(words, network.embedding)
        nn.init.normal_(self.embedding.weight, std=network.embedding**-0.5)
        self.dropout = Dropout(network.dropout)
        self.start = nn.Linear(latent, network.hidden) if latent else None
        self.rnn: nn.Module = body or CELLS[network.cell](network.embedding + latent, network.hidden)
        self.output = output or Softmax(network.hidden, words)

    def embed(self, words: Tensor) -> Tensor:
        return self.dropout(self.embedding(words) * EMBEDDING_GAIN)

    def embed_distinct(self, words: Tensor) -> Tensor | Distinct:
        """For a GRU. On a CPU each distinct word is embedded, and so dropped out, once for the batch."""
        if words.device.type != "cpu":  # a CUDA graph needs shapes that do not depend on values
            return self.embed(words)
        distinct, places = words.unique(return_inverse=True)
        return Distinct(self.embed(distinct), places)

    def tables(self) -> list[Tensor]:
        """The weights that have a row for each word."""
        return [self.embedding.weight, *self.output.tables()]

    @contextmanager
    def sampling(self, proposal: Proposal | None) -> Iterator[None]:
        """With a proposal, the loss is that of a sampled softmax, and the `tables` get sparse gradients."""
        self.output.proposal = proposal
        self.embedding.sparse = proposal is not None
        try:
            yield
        finally:
            self.output.proposal = None
            self.embedding.sparse = False

    def forward(self, words: Tensor, code: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Words [L, B] -> states [L, B, H], and the state [1 or 2, B, H] to go on from."""
        return self.run(self.embed_distinct(words), code, state)

    def first_state(self, code: Tensor) -> Tensor:
        assert self.start is not None
        return self.start(code[:, : self.latent]).tanh().float()[None]

    def run(self, inputs: Tensor | Distinct, code: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
        """The same for words that are already embedded."""
        if self.latent and state is None:
            state = self.first_state(code)
        states, state = self.rnn(inputs, state, code[:, : self.latent] if self.latent else None)
        return self.dropout(states), state

    def loss(self, batch: Batch, code: Tensor) -> Tensor:
        return self.output.loss(self(batch.inputs, code)[0], code, batch.targets)

    def log_prob(self, batch: Batch, code: Tensor) -> Tensor:
        """[B]: log p(y | code)."""
        return self.output.log_prob(self(batch.inputs, code)[0], code, batch.targets).sum(0)
