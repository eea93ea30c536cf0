"""`tgvae-plus`: our model. The paper's parts, with aids that keep the decoder from ignoring the topics."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.models.batches import Batch
from tgvae.models.parts.mixture import Mixture
from tgvae.models.parts.prior import Prior
from tgvae.models.parts.softmax import Softmax
from tgvae.models.parts.topic_fitting import topics_by_em
from tgvae.models.parts.topic_model import LOGIT_GAIN
from tgvae.models.parts.topic_prior import TopicPrior
from tgvae.models.vae import VAE

SMOOTHING = 0.1  # the share of the average topic in each topic, so that no single word rules a topic out
# Many sentences are about no topic. They get a component of their own, so that the topics' stay pure.
BACKGROUND = 0.5  # its weight in the prior
BACKGROUND_LEAD = 2.0  # nats of evidence that a topic must bring to draw level with it


class TopicSoftmax(Softmax):
    """Tied to the embeddings. It also sees z, and adds the topic's bias as far as a gate lets it."""

    def __init__(self, embedding: nn.Embedding, hidden: int, latent: int, topics: int) -> None:
        super().__init__(embedding.embedding_dim, embedding.num_embeddings)
        self.weight, self.sizes = embedding.weight, [latent, topics]  # type: ignore[assignment]
        self.from_state = nn.Linear(hidden, embedding.embedding_dim + 1)  # the last output is the gate
        self.from_latent = nn.Linear(latent, embedding.embedding_dim, bias=False)
        self.topic_bias = nn.Parameter(torch.zeros(embedding.num_embeddings, topics))

    def features(self, states: Tensor, code: Tensor) -> Tensor:
        z, topics = code.split(self.sizes, 1)
        projected = self.from_state(states)
        gate = 2 * projected[..., -1:].sigmoid()
        return torch.cat([projected[..., :-1] + self.from_latent(z), (gate * topics).to(gate.dtype)], 2)

    def weights(self) -> Tensor:
        return torch.cat([self.weight, self.topic_bias], 1)


class PriorWithBackground(TopicPrior):
    def mixture(self, log_usage: Tensor, beta: Tensor) -> Mixture:
        log_weights = F.pad(log_usage + math.log(1 - BACKGROUND), (0, 1), value=math.log(BACKGROUND))
        return super().mixture(log_weights, torch.cat([beta, beta.mean(0, keepdim=True)]))


class TGVAEPlus(VAE):
    background_components = 1
    affinity: Tensor  # [V, T]: log of a word's probability in a topic over its mean; 0 if it is no topic word

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        hidden, topics = architecture.network.hidden, architecture.topics
        self.decoder.output = TopicSoftmax(self.decoder.embedding, hidden, self.latent, topics)
        self.get_parameter("prior.topic_model.logits").requires_grad_(False)
        self.register_buffer("affinity", torch.zeros(len(lexicon.words), topics))

    @torch.no_grad()
    def initialise(self, train: Split, seed: int) -> None:
        super().initialise(train, seed)
        beta = torch.as_tensor(topics_by_em(train, self.lexicon, self.architecture.topics, seed)).float()
        self.get_parameter("prior.topic_model.logits").copy_(beta.lerp(beta.mean(0), 0.01).log() / LOGIT_GAIN)
        lift = (1 - SMOOTHING) * beta / beta.mean(0) + SMOOTHING
        self.affinity[self.lexicon.topic_words] = lift.log().T.to(self.device)
        self.get_parameter("decoder.output.topic_bias").copy_(self.affinity)

    def make_prior(self) -> Prior:
        return PriorWithBackground(self.architecture, self.lexicon)

    def posterior(self, batch: Batch, prior: Mixture) -> Mixture:
        """A sentence belongs to the topic that best explains its words: pi is t times the product of beta."""
        evidence = F.pad(self.affinity[batch.targets].sum(0), (0, 1), value=BACKGROUND_LEAD)
        log_weights = (prior.log_weights.detach() + evidence).log_softmax(1)
        return super().posterior(batch, prior)._replace(log_weights=log_weights)

    def code(self, z: Tensor, choice: Tensor) -> Tensor:
        return torch.cat([z, choice[:, :-1]], 1)

    def log_density(self, mixture: Mixture, z: Tensor, choice: Tensor) -> Tensor:
        """The decoder sees the component, so that is not summed out."""
        return (mixture.log_joint(z) * choice).sum(1)


MODEL = TGVAEPlus
