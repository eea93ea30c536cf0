"""`tgvae-plus` with `network.cell: transformer`. It reads the whole document, and samples as it is scored.

Each sentence has one component c of a mixture: a topic, or the background. The prior p(c | earlier sentences)
is read off the decoder's state, and c only adds a bias to the logits, so the likelihood sums it out exactly.
Shapes name L positions, B spans and C components, of which the first T are topics.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import END, Lexicon, Split
from tgvae.device import full_precision
from tgvae.kernels.scoring import biased_log_probs
from tgvae.models.base import Evidence, TextModel
from tgvae.models.batches import Batch, Pieces
from tgvae.models.parts.affinity import GUIDANCE, affinity, fitted_topics
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.softmax import Softmax
from tgvae.models.parts.spans import SpanBatch, Spans
from tgvae.models.parts.transformer import Cache, CausalTransformer

# The nats of evidence that a topic must bring to draw level with the background. The decoder knows what its
# document is about, so only the clearest sentences need a topic.
BACKGROUND_LEAD = 5.0


class BiasedSoftmax(Softmax):
    def __init__(self, width: int, words: int, topics: int) -> None:
        super().__init__(width, words)
        self.topic_bias = nn.Parameter(torch.zeros(words, topics))

    def features(self, states: Tensor, code: Tensor) -> Tensor:
        """The code is [B, C], or [L, B, C]."""
        topics = code[..., : self.topic_bias.shape[1]].to(states.dtype)
        return torch.cat([states, topics.expand(len(states), -1, -1)], 2)

    def tables(self) -> list[Tensor]:
        return [self.weight, self.topic_bias]


class TransformerTGVAEPlus(TextModel):
    """Its code is a sentence's component. With no topics it is a plain transformer language model."""

    guidance = GUIDANCE
    sentences_in_a_row = 10
    fitted: Tensor  # [T, D]
    affinity: Tensor  # [V, T]

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.plus and architecture.transformer
        network = architecture.network
        topics = architecture.topics
        words = len(lexicon.words)
        self.background = 1 if architecture.plus.background or not topics else 0
        output = BiasedSoftmax(network.embedding, words, topics)
        body = CausalTransformer(network, architecture.transformer)
        self.decoder = Decoder(network, words, output=output, body=body)
        if architecture.plus.tied:
            output.weight = self.decoder.embedding.weight  # type: ignore[assignment]
        self.to_prior = nn.Linear(network.embedding, topics + self.background)
        self.to_prior.bias.data[topics:] = math.log(topics or 1)
        self.register_buffer("fitted", torch.full((topics, len(lexicon.topic_words)), 1.0))
        self.register_buffer("affinity", torch.zeros(words, topics))

    def pieces(self, split: Split, as_trained: bool = False) -> Pieces:
        return Spans(split, self.lexicon, self.architecture, self.device)

    @torch.no_grad()
    def initialise(self, train: Split, seed: int) -> None:
        super().initialise(train, seed)
        if self.architecture.topics:
            self.fitted.copy_(fitted_topics(train, self.lexicon, self.architecture, seed))
            self.affinity[self.lexicon.topic_words] = affinity(self.fitted)
            self.get_parameter("decoder.output.topic_bias").copy_(self.affinity)

    def matrices(self) -> list[Tensor]:
        return [weight for weight in self.decoder.rnn.parameters() if weight.ndim == 2]

    def beta(self) -> Tensor | None:
        return self.fitted if self.architecture.topics else None

    def states(self, batch: Batch) -> Tensor:
        assert isinstance(self.decoder.rnn, CausalTransformer)
        return self.decoder.rnn.read(self.decoder.embed(batch.inputs))

    def log_prior(self, states: Tensor) -> Tensor:
        """[L, B, C]. It counts only where a sentence opens."""
        with full_precision(self.device):
            return self.to_prior(states.float()).log_softmax(-1)

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        """The ELBO. Its posterior is tied to the fitted topics, which keeps each component to its topic."""
        assert isinstance(batch, SpanBatch)
        states = self.states(batch)
        log_prior = self.log_prior(states)
        evidence = F.pad(
            _sentence_sums(self.affinity[batch.targets], batch), (0, self.background), value=BACKGROUND_LEAD
        )
        log_posterior = (log_prior.detach() + evidence).log_softmax(2)
        kl = (log_posterior.exp() * (log_posterior - log_prior)).sum(2)
        code = _as_at_opening(F.gumbel_softmax(log_posterior, hard=True), batch)
        output = self.decoder.output
        prediction = output.predict(output.features(states, code), batch.targets, batch.counted)
        return prediction.loss + (kl * batch.opens).sum()

    def log_joint(self, batch: SpanBatch) -> Tensor:
        """[L, B, C]: log p(c, sentence | earlier sentences), where a sentence opens."""
        states = self.states(batch)
        output = self.decoder.output
        biases = F.pad(self.get_parameter("decoder.output.topic_bias"), (0, self.background))
        log_probs = biased_log_probs(states, output.weight, output.bias, biases, batch.targets)
        return self.log_prior(states) + _sentence_sums(log_probs, batch)

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        assert isinstance(batch, SpanBatch)
        return Evidence.exact((self.log_joint(batch).logsumexp(2) * batch.opens).sum(0))

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        if topics is None:  # `next_code` draws it, once the decoder has a state
            return torch.zeros(count, self.to_prior.out_features, device=self.device)
        return F.pad(topics, (0, self.background))

    def next_code(self, code: Tensor, words: Tensor, states: Tensor, cache: Cache) -> Tensor:
        opens = (words == END) | (cache.length == 1)
        return F.gumbel_softmax(self.log_prior(states[0]), hard=True).where(opens[:, None], code)

    def encode(self, batch: Batch) -> Tensor:
        """The mean of the exact posteriors of a span's sentences."""
        assert isinstance(batch, SpanBatch)
        opens = batch.opens[..., None]
        return (self.log_joint(batch).softmax(2) * opens).sum(0) / opens.sum(0)


def _openings(batch: SpanBatch, components: int) -> Tensor:
    """[L, B, C]: for each position, that at which its sentence opens."""
    positions = torch.arange(len(batch.counted), device=batch.counted.device)[:, None]
    return (positions * batch.opens).cummax(0).values[..., None].expand(-1, -1, components)


def _sentence_sums(values: Tensor, batch: SpanBatch) -> Tensor:
    """[L, B, C]: where a sentence opens, the sum of its `values`."""
    counted = values * batch.counted[..., None]
    return torch.zeros_like(values).scatter_add_(0, _openings(batch, values.shape[2]), counted)


def _as_at_opening(values: Tensor, batch: SpanBatch) -> Tensor:
    return values.gather(0, _openings(batch, values.shape[2]))


MODEL = TransformerTGVAEPlus
