"""What the trainer asks of every model, and what the sampler asks of a model of text."""

import math
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from tgvae.config.model import Architecture
from tgvae.corpus.prepared import Lexicon, Split
from tgvae.errors import UserError
from tgvae.models.batches import Batch, Pieces
from tgvae.models.parts.candidates import Proposal
from tgvae.models.parts.decoder import Decoder
from tgvae.models.parts.prior import Prior


class Evidence(NamedTuple):
    """What a model makes of each piece of a batch, in nats: [B] each."""

    log_likelihood: Tensor  # exact, or importance-weighted
    elbo: Tensor
    kl: Tensor
    objective: Tensor  # what training takes for the ELBO; it is the ELBO unless a fault was left in
    halved: Tensor  # the log likelihood by half as many importance samples

    @classmethod
    def exact(cls, log_likelihood: Tensor) -> "Evidence":
        kl = torch.zeros_like(log_likelihood)
        return cls(log_likelihood, log_likelihood, kl, log_likelihood, log_likelihood)

    @classmethod
    def weighted(cls, log_weights: Tensor, reconstruction: Tensor, kl: Tensor) -> "Evidence":
        """From systematic importance samples [samples, B]. Every other one is such a sample too."""
        halves = [_log_mean_exp(log_weights[start::2]) for start in range(min(2, len(log_weights)))]
        elbo = reconstruction - kl
        return cls(_log_mean_exp(log_weights), elbo, kl, elbo, torch.stack(halves).mean(0))


def _log_mean_exp(values: Tensor) -> Tensor:
    return values.logsumexp(0) - math.log(len(values))


class Model(nn.Module, ABC):
    """A decoder, and a loss to train it by. `TextModel`, `Summariser` and `Captioner` say what it writes."""

    writes: ClassVar[str]  # for messages
    command: ClassVar[str]
    decoder: Decoder
    prior: Prior | None  # of a model with a latent code

    def __init__(self, architecture: Architecture, lexicon: Lexicon) -> None:
        super().__init__()
        self.architecture = architecture
        self.lexicon = lexicon
        self.prior = None
        self.sizes: list[float] = []  # each topic's share of the training text

    @classmethod
    def required(cls, model: "Model") -> Self:
        """`model`, once it is found to have this interface."""
        if not isinstance(model, cls):
            raise UserError(
                f"This model writes {model.writes}, and was not trained on {cls.writes}. "
                f"Use `tgvae {model.command}`, or name another model."
            )
        return model

    @property
    def device(self) -> torch.device:
        return self.decoder.embedding.weight.device

    def pieces(self, split: Split, as_trained: bool = False) -> Pieces:
        """Context comes from earlier sentences, unless `as_trained` and the paper's leak was left in."""
        return Pieces(
            split, self.lexicon, self.architecture, self.device, as_trained and self.architecture.leaks
        )

    @torch.no_grad()
    def initialise(self, train: Split, seed: int) -> None:
        """Fit whatever is fitted before the first gradient step."""
        counts = train.counts(len(self.lexicon.words)) + 1
        self.decoder.output.bias.copy_(torch.as_tensor(np.log(counts / counts.sum())))

    def sampling(self, proposal: Proposal | None) -> AbstractContextManager[object]:
        """Around a training step: see `Decoder.sampling`."""
        return self.decoder.sampling(proposal)

    def scoring(self) -> AbstractContextManager[object]:
        """Around the scoring of many batches: see `Softmax.scoring`."""
        return self.decoder.output.scoring()

    def matrices(self) -> list[Tensor]:
        """The weights that Muon trains, in place of Adam."""
        return []

    def finish(self, valid: Split) -> None:
        """Fit whatever is fitted after the last one."""

    @abstractmethod
    def loss(self, batch: Batch, kl_weight: Tensor) -> Tensor:
        """The loss, summed over the batch. It must read no value back from the device."""

    def kl_penalty(self, kl: Tensor) -> Tensor:
        """KL [B] -> its term in the loss. Below `free_nats` a piece on average, it has no gradient."""
        latent = self.architecture.latent
        return kl.sum().clamp(min=latent.free_nats * len(kl) if latent else 0)

    @abstractmethod
    def evidence(self, batch: Batch, samples: int) -> Evidence: ...

    def beta(self) -> Tensor | None:
        """[T, D]: each topic's distribution over the topic words, if the model has topics."""
        return self.prior.beta() if self.prior else None

    @torch.no_grad()
    def components(self) -> dict[str, list[list[float]]]:
        """The prior's Gaussian for each topic, if it has them. Figure 2 is drawn from these."""
        topics = self.architecture.topics
        if not (self.prior and topics):
            return {}
        prior = self.prior.unconditional(1)
        parts = {"mean": prior.mean, "deviation": (prior.log_var / 2).exp()}
        return {name: part[0, :topics].double().round(decimals=4).tolist() for name, part in parts.items()}

    def topics(self, words: int = 20) -> list[list[str]]:
        """Each topic's most probable words."""
        beta = self.beta()
        if beta is None:
            return []
        top = beta.argsort(dim=1, descending=True, stable=True)[:, :words].tolist()
        return [[self.lexicon.words[self.lexicon.topic_words[index]] for index in row] for row in top]


class TextModel(Model):
    """It writes sentences, each under a code that guides its decoder."""

    writes = "sentences"
    command = "generate"
    sentences_in_a_row = 1  # in a sample from the prior. With more than one, it can write paragraphs.
    guidance = 0.0  # how strongly the sampler favours a topic's words, unless it is told otherwise

    @abstractmethod
    def draw_code(self, count: int, topics: Tensor | None = None) -> Tensor:
        """[count, code]: from the prior, or under `topics`, [count, T] weights that sum to one."""

    def next_code(self, code: Tensor, words: Tensor, states: Tensor, state: Any) -> Tensor:
        """In sampling from the prior: the code to go on with, now that the decoder has read `words` [B]."""
        return code

    def encode(self, batch: Batch) -> Tensor:
        """[B, code]: each piece's expected code. That is more than z if the decoder sees more."""
        return self.expected_code(batch)

    def expected_code(self, batch: Batch) -> Tensor:
        """[B, Z]: the posterior mean of z. Without a latent code, Z is 0."""
        return torch.zeros(len(batch.context), 0, device=self.device)
