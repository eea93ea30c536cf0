"""`tgvae-plus`: our model. A VAE with one Gaussian for each topic, whose decoder cannot ignore the topic."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Plus
from tgvae.corpus.prepared import Split
from tgvae.models.batches import Batch, Pieces
from tgvae.models.parts.affinity import GUIDANCE, affinity, fitted_topics
from tgvae.models.parts.decoder import EMBEDDING_GAIN, Decoder
from tgvae.models.parts.fitted_prior import FittedPrior
from tgvae.models.parts.mixture import Mixture
from tgvae.models.parts.pointer import PiecesWithHistory, PointingDecoder
from tgvae.models.parts.softmax import Softmax
from tgvae.models.vae import VAE

# Many sentences are about no topic. They get a component of their own, so that the topics' stay pure.
BACKGROUND_LEAD = 2.0  # nats of evidence that a topic must bring to draw level with it


class TopicSoftmax(Softmax):
    """It also sees z, and adds the topic's bias as far as a gate lets it."""

    def __init__(self, embedding: nn.Embedding, hidden: int, latent: int, topics: int, tied: bool) -> None:
        super().__init__(embedding.embedding_dim, embedding.num_embeddings)
        if tied:
            self.weight = embedding.weight  # type: ignore[assignment]
        self.latent, self.topics = latent, topics
        self.from_state = nn.Linear(hidden, embedding.embedding_dim + 1)  # the last output is the gate
        self.from_latent = nn.Linear(latent, embedding.embedding_dim, bias=False)
        self.topic_bias = nn.Parameter(torch.zeros(embedding.num_embeddings, topics))

    def features(self, states: Tensor, code: Tensor) -> Tensor:
        z, topics = code[:, : self.latent], code[:, self.latent :][:, : self.topics]
        projected = self.from_state(states)
        gate = 2 * projected[..., -1:].sigmoid()
        return torch.cat([projected[..., :-1] + self.from_latent(z), (gate * topics).to(gate.dtype)], 2)

    def tables(self) -> list[Tensor]:
        return [self.weight, self.topic_bias]


class TGVAEPlus(VAE):
    """With no topics it is its own control: only the background component is left."""

    guidance = GUIDANCE
    prior: FittedPrior
    affinity: Tensor  # [V, T]: log of a word's probability in a topic over its mean; 0 if it is no topic word

    @property
    def aids(self) -> Plus:
        assert self.architecture.plus
        return self.architecture.plus

    def make_coders(self) -> None:
        network, words, topics = self.architecture.network, len(self.lexicon.words), self.architecture.topics
        shape, biased = (network, words, self.latent), topics * self.aids.topic_bias
        self.decoder = PointingDecoder(*shape, self.aids.pointer) if self.aids.pointer else Decoder(*shape)
        self.decoder.output = TopicSoftmax(
            self.decoder.embedding, network.hidden, self.latent, biased, self.aids.tied
        )
        # The encoder only moves the prior's Gaussians, by the mean of the sentence's embeddings.
        self.to_shift = nn.Linear(network.embedding, 2 * self.latent, bias=False)
        nn.init.zeros_(self.to_shift.weight)
        self.register_buffer("affinity", torch.zeros(words, topics))
        self.background_components = int(self.aids.background or not topics)

    def make_prior(self) -> FittedPrior:
        words = len(self.lexicon.topic_words)
        return FittedPrior(self.architecture.topics, words, self.latent, bool(self.background_components))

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
        if self.aids.topic_bias:
            self.get_parameter("decoder.output.topic_bias").copy_(self.affinity)

    def posterior(self, batch: Batch, prior: Mixture) -> Mixture:
        """A sentence belongs to the topic that best explains its words: pi is t times the product of beta."""
        evidence = F.pad(
            self.affinity[batch.targets].sum(0), (0, self.background_components), value=BACKGROUND_LEAD
        )
        shift = self.to_shift(EMBEDDING_GAIN * self.decoder.embedding(batch.targets).mean(0))
        mean, log_var = shift.float()[:, None].chunk(2, 2)
        log_weights = (prior.log_weights.detach() + evidence).log_softmax(1)
        return Mixture(log_weights, prior.mean + mean, prior.log_var + log_var)

    def code(self, z: Tensor, choice: Tensor) -> Tensor:
        return torch.cat([z, choice], 1)

    def log_density(self, mixture: Mixture, z: Tensor, choice: Tensor) -> Tensor:
        """The decoder sees the component, so that is not summed out."""
        return (mixture.log_joint(z) * choice).sum(1)


MODEL = TGVAEPlus
