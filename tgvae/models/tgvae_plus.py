"""`tgvae-plus`: our model. A VAE with one Gaussian for each topic, whose decoder cannot ignore the topic."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.device import full_precision
from tgvae.models.base import Evidence, TextModel
from tgvae.models.batches import Batch, Pieces
from tgvae.models.parts.affinity import GUIDANCE, affinity, fitted_topics
from tgvae.models.parts.decoder import EMBEDDING_GAIN, Decoder
from tgvae.models.parts.fitted_prior import FittedPrior
from tgvae.models.parts.mixture import Mixture
from tgvae.models.parts.pointer import PiecesWithHistory, PointingDecoder
from tgvae.models.parts.softmax import Softmax
from tgvae.models.tgvae import kl_bound

# Many sentences are about no topic. They get a component of their own, so that the topics' stay pure.
BACKGROUND_LEAD = 2.0  # nats of evidence that a topic must bring to draw level with it


class TopicSoftmax(Softmax):
    """It also sees z, and adds the topic's bias as far as a gate lets it."""

    def __init__(self, embedding: nn.Embedding, hidden: int, latent: int, topics: int, tied: bool) -> None:
        super().__init__(embedding.embedding_dim, embedding.num_embeddings)
        if tied:
            self.weight = embedding.weight  # type: ignore[assignment]
        self.latent = latent
        self.topics = topics
        self.from_state = nn.Linear(hidden, embedding.embedding_dim + 1)  # the last output is the gate
        self.from_latent = nn.Linear(latent, embedding.embedding_dim, bias=False)
        self.topic_bias = nn.Parameter(torch.zeros(embedding.num_embeddings, topics))

    def features(self, states: Tensor, code: Tensor) -> Tensor:
        z = code[:, : self.latent]
        topics = code[:, self.latent :][:, : self.topics]
        projected = self.from_state(states)
        gate = 2 * projected[..., -1:].sigmoid()
        return torch.cat([projected[..., :-1] + self.from_latent(z), (gate * topics).to(gate.dtype)], 2)

    def tables(self) -> list[Tensor]:
        return [self.weight, self.topic_bias]


class TGVAEPlus(TextModel):
    """Its code is z and the component that z was drawn from.

    With no topics it is its own control: only the background component is left.
    """

    guidance = GUIDANCE
    prior: FittedPrior
    affinity: Tensor  # [V, T]: log of a word's probability in a topic over its mean; 0 if it is no topic word

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.latent and architecture.plus
        self.plus = architecture.plus
        self.latent = architecture.latent.size
        network = architecture.network
        topics = architecture.topics
        words = len(lexicon.words)
        if self.plus.pointer:
            self.decoder = PointingDecoder(network, words, self.latent, self.plus.pointer)
        else:
            self.decoder = Decoder(network, words, self.latent)
        biased = topics if self.plus.topic_bias else 0
        self.decoder.output = TopicSoftmax(
            self.decoder.embedding, network.hidden, self.latent, biased, self.plus.tied
        )
        # The encoder only moves the prior's Gaussians, by the mean of the sentence's embeddings.
        self.to_shift = nn.Linear(network.embedding, 2 * self.latent, bias=False)
        nn.init.zeros_(self.to_shift.weight)
        self.register_buffer("affinity", torch.zeros(words, topics))
        has_background = self.plus.background or not topics
        self.prior = FittedPrior(topics, len(lexicon.topic_words), self.latent, has_background)

    def pieces(self, split: Split, as_trained: bool = False) -> Pieces:
        return PiecesWithHistory(split, self.lexicon, self.architecture, self.device)

    @torch.no_grad()
    def initialise(self, train: Split, seed: int) -> None:
        super().initialise(train, seed)
        if not self.architecture.topics:
            return
        beta = fitted_topics(train, self.lexicon, self.architecture, seed).to(self.device)
        self.prior.adopt(beta)
        self.affinity[self.lexicon.topic_words] = affinity(beta)
        if self.plus.topic_bias:
            self.get_parameter("decoder.output.topic_bias").copy_(self.affinity)

    def posterior(self, batch: Batch, prior: Mixture) -> Mixture:
        """A sentence belongs to the topic that best explains its words: pi is t times the product of beta."""
        evidence = F.pad(
            self.affinity[batch.targets].sum(0), (0, self.prior.background), value=BACKGROUND_LEAD
        )
        shift = self.to_shift(EMBEDDING_GAIN * self.decoder.embedding(batch.targets).mean(0))
        mean, log_var = shift.float()[:, None].chunk(2, 2)
        log_weights = (prior.log_weights.detach() + evidence).log_softmax(1)
        return Mixture(log_weights, prior.mean + mean, prior.log_var + log_var)

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        prior, _ = self.prior(batch)
        posterior = self.posterior(batch, prior)
        with full_precision(self.device):
            choice = posterior.choose()
            code = torch.cat([posterior.draw(choice), choice], 1)
            kl = self.kl_penalty(kl_bound(posterior, prior))
        return self.decoder.loss(batch, code) + kl_weight * kl

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        """The decoder sees the component, so the densities do not sum it out."""
        prior, _ = self.prior(batch)
        posterior = self.posterior(batch, prior)
        log_probs = []
        log_ratios = []
        for choice in posterior.choose_evenly(samples):
            z = posterior.draw(choice)
            log_probs.append(self.decoder.log_prob(batch, torch.cat([z, choice], 1)))
            log_ratios.append((prior.log_joint(z) * choice).sum(1) - (posterior.log_joint(z) * choice).sum(1))
        reconstruction = torch.stack(log_probs)  # [samples, B]
        with full_precision(self.device):
            kl = kl_bound(posterior, prior)
        return Evidence.weighted(reconstruction + torch.stack(log_ratios), reconstruction.mean(0), kl)

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        prior = self.prior.unconditional(count)
        choice = prior.choose() if topics is None else F.pad(topics, (0, self.prior.background))
        return torch.cat([prior.draw(choice), choice], 1)

    def encode(self, batch: Batch) -> Tensor:
        posterior = self.posterior(batch, self.prior(batch)[0])
        return torch.cat([posterior.expectation(), posterior.log_weights.exp()], 1)

    def expected_code(self, batch: Batch) -> Tensor:
        return self.posterior(batch, self.prior(batch)[0]).expectation()


MODEL = TGVAEPlus
