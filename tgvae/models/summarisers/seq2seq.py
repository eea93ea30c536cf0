"""`seq2seq`: a GRU that attends to the source, and can copy its words (See et al. 2017)."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import UNKNOWN, Lexicon
from tgvae.models.base import Evidence
from tgvae.models.batches import Batch
from tgvae.models.parts.decoder import Decoder
from tgvae.models.summarisers.attention import Attention, Memory
from tgvae.models.summarisers.base import Summariser
from tgvae.models.summarisers.pairs import PairBatch


class Seq2Seq(Summariser):
    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.summary
        embedding = architecture.network.embedding
        hidden = architecture.network.hidden
        self.latent = architecture.latent.size if architecture.latent else 0
        self.attention = Attention(embedding, hidden)
        # Its code is the attention's context and z, anew at each step.
        self.decoder = Decoder(architecture.network, len(lexicon.words), 2 * hidden + self.latent)
        self.readout = nn.Linear(3 * hidden + embedding, hidden)
        self.gate = nn.Linear(hidden, 1) if architecture.summary.copy_words else None

    def infer(
        self, batch: Batch, summary: Tensor, kl_weight: Tensor | float
    ) -> tuple[Tensor, Tensor, Tensor | float]:
        """z [B, Z] from the source alone, its KL [B], and the loss of the prior."""
        return summary[:, :0], summary.new_zeros(len(summary)), 0.0

    def best_code(self, batch: Batch, summary: Tensor) -> Tensor:
        """The z that summaries are decoded with. No draw enters it."""
        return summary[:, :0]

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        assert isinstance(batch, PairBatch)
        memory = self._encode(batch)
        z, kl, prior_loss = self.infer(batch, memory.summary, kl_weight)
        features, weights = self._follow(batch, memory, z)
        words, log_probs = self.decoder.output.predict(features, self._known(batch.targets))
        if self.gate is not None:
            words = -self._with_copying(log_probs, batch, features, weights).sum()
        return words + kl_weight * self.kl_penalty(kl) + prior_loss

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        assert isinstance(batch, PairBatch)
        memory = self._encode(batch)
        z, kl, _ = self.infer(batch, memory.summary, 1)
        features, weights = self._follow(batch, memory, z)
        log_probs = self.decoder.output.score(features, self._known(batch.targets))
        if self.gate is not None:
            log_probs = self._with_copying(log_probs, batch, features, weights)
        elbo = log_probs.sum(0) - kl
        return Evidence.exact(elbo)._replace(kl=kl.float())

    def begin(self, batch: PairBatch) -> tuple[Tensor, Sequence[Tensor]]:
        memory = self._encode(batch)
        source = batch.source
        size = len(self.lexicon.words)
        first = (source[:, :, None] == source[:, None]).int().argmax(2)
        z = self.best_code(batch, memory.summary)
        # A source word's slot is its id, or for a rare one V plus the place where it first stands.
        return self._first_state(memory, z), (*memory, z, source.where(source < size, size + first))

    def advance(self, words: Tensor, state: Tensor, sources: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        memory = Memory(*sources[:-2])
        z, slots = (part.repeat_interleave(len(words) // len(part), 0) for part in sources[-2:])
        features, weights, state = self._step(self.decoder.embed(self._known(words)), memory, z, state)
        log_probs = self.decoder.output(features[None], z)[0]
        if self.gate is None:
            return log_probs, state
        gate = self.gate(features).float()
        size = log_probs.shape[1]
        mixed = log_probs.new_empty(len(words), size + slots.shape[1])
        torch.add(log_probs, F.logsigmoid(gate), out=mixed[:, :size])
        mixed[:, size:] = -math.inf
        # Only the source's slots leave the logarithm, to have their weights added.
        mixed.scatter_(1, slots, mixed.gather(1, slots).exp()).scatter_add_(
            1, slots, (-gate).sigmoid() * weights
        )
        return mixed.scatter_(1, slots, mixed.gather(1, slots).log()), state

    def _known(self, words: Tensor) -> Tensor:
        return words.masked_fill(words >= len(self.lexicon.words), UNKNOWN)

    def _encode(self, batch: PairBatch) -> Memory:
        embedded = self.decoder.embed_distinct(self._known(batch.source).T)
        return self.attention.read(embedded, batch.source_lengths)

    def _first_state(self, memory: Memory, z: Tensor) -> Tensor:
        return self.decoder.first_state(torch.cat([memory.summary, z], 1))[0]

    def _step(
        self, embedded: Tensor, memory: Memory, z: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The output layer's features [B, H], the attention's weights [B, S], and the next state [B, H]."""
        context, weights = self.attention(memory, state)
        features, state = self._write(embedded, context, z, state)
        return features, weights, state

    def _write(self, embedded: Tensor, context: Tensor, z: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        output, state = self.decoder.run(embedded[None], torch.cat([context, z], 1), state[None])
        return self.readout(torch.cat([output[0], context, embedded], 1)).tanh(), state[0]

    def _follow(self, batch: PairBatch, memory: Memory, z: Tensor) -> tuple[Tensor, Tensor]:
        """Features [L, B, H] and attention [L, B, S] along the true summary."""
        state = self._first_state(memory, z)
        features = []
        weights = []
        for embedded in self.decoder.embed(self._known(batch.inputs)):
            step_features, step_weights, state = self._step(embedded, memory, z, state)
            features.append(step_features)
            weights.append(step_weights)
        return self.decoder.dropout(torch.stack(features)), torch.stack(weights)

    def _with_copying(self, log_probs: Tensor, batch: PairBatch, features: Tensor, weights: Tensor) -> Tensor:
        """[L, B], from the softmax's. A rare word that the source holds is itself; any other is <unk>."""
        assert self.gate is not None
        known = self._known(batch.targets)
        targets = batch.targets.where((batch.targets[..., None] == batch.source).any(2), known)
        copied = (weights * (targets[..., None] == batch.source)).sum(2)
        gate = self.gate(features)[..., 0].float().sigmoid()
        return (gate * log_probs.exp() * (targets == known) + (1 - gate) * copied + 1e-20).log()


MODEL = Seq2Seq
