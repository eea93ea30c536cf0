"""`tgvae`: the paper's model, in the paper's order and with its equation numbers.

Shapes name B sentences, D topic words, T topics, K reflections and Z, the size of the code z.
The paper's two faults are corrected where the comments say so.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon
from tgvae.device import full_precision
from tgvae.kernels.gru import GRU, Distinct
from tgvae.kernels.reflections import product_of_reflections
from tgvae.models.base import Evidence, TextModel
from tgvae.models.batches import Batch, bag_of_words
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.gaussian_encoder import GaussianEncoder, feed_forward
from tgvae.models.parts.mixture import Mixture
from tgvae.models.parts.prior import Prior

# Adam moves a weight by about the learning rate a step, and a topic's logits have to travel several nats.
LOGIT_GAIN = 30.0
USAGE_DRAWS = 32


class NeuralTopicModel(nn.Module):
    """Section 2.1. Corrected: its document d holds only the sentences before the one that is scored."""

    fixed_noise: Tensor

    def __init__(self, words: int, hidden: int, topics: int, diversity: float) -> None:
        super().__init__()
        self.diversity = diversity
        self.encoder = GaussianEncoder(words, hidden, topics)  # q(theta | d)
        self.mix = nn.Linear(topics, topics)  # W and b of g(theta)
        nn.init.eye_(self.mix.weight)
        self.logits = nn.Parameter(torch.randn(topics, words) * 0.1 / LOGIT_GAIN)
        noise = torch.randn(USAGE_DRAWS // 2, 1, topics)
        self.register_buffer("fixed_noise", torch.cat([noise, -noise]))

    def beta(self) -> Tensor:
        """[T, D]: each topic's distribution over words."""
        return (self.logits * LOGIT_GAIN).softmax(1)

    def log_usage(self, theta: Tensor) -> Tensor:
        """Equation 1: log t, where t = g(theta) is the document's usage of each topic."""
        with full_precision(theta.device):
            return self.mix(theta).log_softmax(-1)

    def forward(self, document: Tensor, beta: Tensor, kl_weight: Tensor | float) -> tuple[Tensor, Tensor]:
        """log t [B, T] for one draw of theta, and the summed loss: -L_t of equation 7, less the diversity."""
        bag = bag_of_words(document, beta.shape[1])
        mean, deviation, kl = self.encoder(bag)
        log_usage = self.log_usage(mean + deviation * torch.randn_like(mean))
        with full_precision(bag.device):
            # Equation 3, for each word of the document. Padding gets the probability 1.
            probabilities = (log_usage.exp() @ F.pad(beta, (0, 1), value=1)).gather(1, document)
            reconstruction = (probabilities + 1e-12).log().sum()
            diversity = self.diversity * len(bag) * angular_diversity(beta)
        return log_usage, kl_weight * kl - reconstruction - diversity

    def expected_log_usage(self, document: Tensor) -> Tensor:
        """log E[t] over fixed draws of theta. The prior is linear in t, so this integrates theta out."""
        mean, deviation, _ = self.encoder(bag_of_words(document, self.logits.shape[1]))
        return self.log_usage(mean + deviation * self.fixed_noise).logsumexp(0).log_softmax(1)


class TopicPrior(Prior):
    """Section 2.2: one Gaussian for each topic, weighted by the topic's usage."""

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        assert architecture.latent and architecture.topic_model
        super().__init__(architecture.latent.size)
        settings = architecture.topic_model
        words = len(lexicon.topic_words)
        self.topics = architecture.topics
        self.topic_model = NeuralTopicModel(words, settings.hidden, self.topics, settings.diversity)
        self.to_gaussian = feed_forward(words, settings.hidden, 2 * architecture.latent.size)  # f_mu, f_sigma

    def mixture(self, log_usage: Tensor, beta: Tensor) -> Mixture:
        """Equation 4. Raw probabilities are so small that all topics would get nearly the same Gaussian."""
        roots = (beta + 1e-12).sqrt()
        mean, log_var = self.to_gaussian(roots - roots.mean(0)).float()[None].chunk(2, 2)  # [1, T, Z] each
        return Mixture(log_usage, mean, log_var)

    def forward(self, batch: Batch, kl_weight: Tensor | float = 1) -> tuple[Mixture, Tensor | float]:
        beta = self.beta()
        if not self.training:
            return self.mixture(self.topic_model.expected_log_usage(batch.context), beta), 0.0
        log_usage, loss = self.topic_model(batch.context, beta, kl_weight)
        return self.mixture(log_usage, beta), loss

    def unconditional(self, count: int) -> Mixture:
        theta = torch.randn(count, self.topics, device=self.zeros.device)
        return self.mixture(self.topic_model.log_usage(theta), self.beta())

    def beta(self) -> Tensor:
        return self.topic_model.beta()


class Encoder(nn.Module):
    """Section 3.1: a sentence [L, B, E] -> h [B, 2H], the last state of each direction."""

    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        self.rnn = GRU(embedding, hidden, bidirectional=True)

    def forward(self, embedded: Tensor | Distinct) -> Tensor:
        return self.rnn.last_states(embedded)


class Posterior(nn.Module):
    """Section 3.1: the mixture q_0(z_0 | y), which is linear in h, and the flow from z_0 to z_K."""

    def __init__(self, features: int, components: int, latent: int, flows: int) -> None:
        super().__init__()
        self.sizes = [1, latent, latent]
        self.linear = nn.Linear(features, components * sum(self.sizes))
        nn.init.zeros_(self.linear.weight)
        self.flow = HouseholderFlow(features, latent, flows) if flows else None

    def forward(self, h: Tensor) -> Mixture:
        parameters = self.linear(h).float().unflatten(1, (-1, sum(self.sizes)))  # [B, T, 1 + 2Z]
        logits, mean, log_var = parameters.split(self.sizes, 2)
        log_pi = logits[..., 0].log_softmax(1)
        return Mixture(log_pi, mean, log_var, self.flow(h) if self.flow else None)


def kl_bound(posterior: Mixture, prior: Mixture) -> Tensor:
    """[B]: U_KL of equation 12. Corrected: it takes the posterior after the flow, and not before.

    Against a diagonal prior only the diagonal of H Sigma H^T matters, and its determinant is Sigma's.
    """
    mean = posterior.mean
    variance = posterior.log_var.exp()
    if posterior.rotation is not None:
        mean = mean @ posterior.rotation.mT
        variance = variance @ posterior.rotation.square().mT
    spread = (variance + (mean - prior.mean) ** 2) * (-prior.log_var).exp()
    gaussians = (spread - 1 + prior.log_var - posterior.log_var).sum(2) / 2  # [B, T]
    return (posterior.log_weights.exp() * (posterior.log_weights - prior.log_weights + gaussians)).sum(1)


class HouseholderFlow(nn.Module):
    """Equation 13: h -> H = H_K ... H_1, [B, Z, Z]. Each v_k is linear in the one before, and v_0 is h."""

    def __init__(self, features: int, latent: int, steps: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(latent if k else features, latent) for k in range(steps))

    def forward(self, h: Tensor) -> Tensor:
        with full_precision(h.device):  # rounding would leave H only roughly orthogonal
            vectors = [h.float()]
            for layer in self.layers:
                vectors.append(layer(vectors[-1]))
            return product_of_reflections(torch.stack(vectors[1:], 1))


def angular_diversity(beta: Tensor) -> Tensor:
    """R of section 3.3: the mean less the variance of the angles between all T x T pairs of topics."""
    unit = F.normalize(beta, dim=1)
    angles = (unit @ unit.T).clamp(max=1 - 1e-6).acos()  # the slope of acos is infinite at 1
    return angles.mean() - angles.var(correction=0)


class TGVAE(TextModel):
    prior: Prior

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__(architecture, lexicon)
        assert architecture.latent
        network = architecture.network
        components = max(1, architecture.topics)
        self.latent = architecture.latent.size
        self.decoder = Decoder(network, len(lexicon.words), self.latent)  # equation 5
        self.encoder = Encoder(network.embedding, network.hidden)
        self.to_posterior = Posterior(2 * network.hidden, components, self.latent, architecture.flows)
        self.prior = self.make_prior()

    def make_prior(self) -> Prior:
        return TopicPrior(self.architecture, self.lexicon)

    def posterior(self, batch: Batch) -> Mixture:
        return self.to_posterior(self.encoder(self.decoder.embed_distinct(batch.targets)))

    def training_kl(self, posterior: Mixture, prior: Mixture) -> Tensor:
        """U_KL, or for a variant equation 12 as it is printed."""
        if self.architecture.ignores_flow:
            posterior = posterior._replace(rotation=None)
        return kl_bound(posterior, prior)

    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        """Equation 14, negated: -log p(y | z_K) + U_KL - L_t."""
        prior, topic_loss = self.prior(batch, kl_weight)
        posterior = self.posterior(batch)
        with full_precision(self.device):
            z = posterior.draw(posterior.choose())
            kl = self.kl_penalty(self.training_kl(posterior, prior))
        return self.decoder.loss(batch, z) + kl_weight * kl + topic_loss

    def evidence(self, batch: Batch, samples: int) -> Evidence:
        """The paper's bound on log p(y | d), and the tighter one of importance sampling."""
        prior, _ = self.prior(batch)
        posterior = self.posterior(batch)
        log_probs, log_ratios = self._importance_samples(batch, prior, posterior, samples)
        reconstruction = log_probs.mean(0)
        with full_precision(self.device):
            kl = kl_bound(posterior, prior)
            objective = reconstruction - self.training_kl(posterior, prior)
        if self.architecture.ignores_flow:  # its posterior strays so far that the prior proposes better
            log_probs, log_ratios = self._importance_samples(batch, prior, prior, samples)
        return Evidence.weighted(log_probs + log_ratios, reconstruction, kl)._replace(objective=objective)

    def _importance_samples(
        self, batch: Batch, prior: Mixture, proposal: Mixture, samples: int
    ) -> tuple[Tensor, Tensor]:
        """log p(y | z) and log p(z) / q(z) for draws from `proposal`: [samples, B] each."""
        log_probs = []
        log_ratios = []
        for choice in proposal.choose_evenly(samples):
            z = proposal.draw(choice)
            log_probs.append(self.decoder.log_prob(batch, z))
            log_ratios.append(prior.log_density(z) - proposal.log_density(z))
        return torch.stack(log_probs), torch.stack(log_ratios)

    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        """Under several topics, z is the weighted mean of a draw from each, as in Table 5."""
        prior = self.prior.unconditional(count)
        return prior.draw(prior.choose() if topics is None else topics)

    def expected_code(self, batch: Batch) -> Tensor:
        return self.posterior(batch).expectation()


MODEL = TGVAE
