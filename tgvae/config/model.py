"""Settings that fix a model's shape. A saved model carries them."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from tgvae.config.base import Name, Settings, Share


class Network(Settings):
    embedding: PositiveInt
    hidden: PositiveInt
    dropout: Share
    length: PositiveInt
    """Longer sentences are cut into pieces of this many tokens."""


class Latent(Settings):
    size: PositiveInt
    anneal: Share
    """The share of training over which the weight of the KL terms rises from 0 to 1."""


class TopicSettings(Settings):
    hidden: PositiveInt
    context: PositiveInt
    """Topics are inferred from at most this many of the latest topic words."""
    diversity: NonNegativeFloat
    """The weight of the diversity regulariser (section 3.3)."""


class Architecture(Settings):
    model: Name
    topics: NonNegativeInt
    flows: NonNegativeInt
    network: Network
    latent: Latent | None = None
    topic_model: TopicSettings | None = None

    @property
    def module(self) -> str:
        return "tgvae.models." + self.model.replace("-", "_")
