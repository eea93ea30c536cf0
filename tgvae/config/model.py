"""Settings that fix a model's shape. A saved model carries them."""

from operator import not_
from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from tgvae.config.base import Name, Settings, Share

HEAD = 64  # the size of an attention head
SPAN_STEP = 16  # a span is padded to a multiple of this


class Network(Settings):
    embedding: PositiveInt
    hidden: PositiveInt
    dropout: Share
    length: PositiveInt
    """Longer sentences are cut into pieces of this many tokens."""
    cell: Literal["gru", "lstm", "transformer"] = "gru"
    """Of a text model's decoder. Only `tgvae-plus` takes a transformer."""


class Transformer(Settings):
    """It is as wide as `network.embedding`, and its feed-forward layers as `network.hidden`."""

    layers: PositiveInt
    span: PositiveInt = Field(multiple_of=SPAN_STEP)
    """It reads a document in spans of this many tokens."""


class Latent(Settings):
    size: PositiveInt
    anneal: Share
    """The share of training over which the weight of the KL terms rises from 0 to 1."""
    free_nats: NonNegativeFloat = 0
    """Training does not penalise a batch's mean KL below this (free bits; Kingma et al. 2016)."""
    flow_as_printed: bool = False
    """Leave a fault of the paper in: train on equation 12, which ignores the flow."""


class TopicSettings(Settings):
    hidden: PositiveInt
    context: int = Field(ge=2)
    """Topics are inferred from at most this many of the latest topic words."""
    diversity: NonNegativeFloat
    """The weight of the diversity regulariser (section 3.3)."""
    context_as_printed: bool = False
    """Leave a fault of the paper in: train with the sentence itself in the bag of words."""


class Summary(Settings):
    source_length: PositiveInt
    """The encoder reads this many tokens of a source."""
    copy_words: bool
    """Let the decoder copy words from the source, also those outside the vocabulary."""


class Plus(Settings):
    """The parts of `tgvae-plus`, each of which an ablation can take away."""

    pointer: NonNegativeInt
    """It can repeat any of this many of the document's latest tokens."""
    coherence: float = Field(ge=0, le=50)
    """How strongly topics favour words that stand near each other in training text."""
    topic_bias: bool
    background: bool
    tied: bool


class Vision(Settings):
    tags: bool
    """Detect tags in the picture, and give them to the decoder."""


class Pretrained(Settings):
    name: str
    """A causal language model on the Hugging Face hub, or a folder that holds one."""
    revision: str
    """Its commit on the hub, or the folder's digest."""
    tuned: bool
    """Train the prefix. Without that, it is a plain prompt of the topic's words."""


class Architecture(Settings):
    model: Name
    topics: NonNegativeInt
    flows: NonNegativeInt
    network: Network
    latent: Latent | None = None
    topic_model: TopicSettings | None = None
    summary: Summary | None = None
    plus: Plus | None = None
    vision: Vision | None = None
    pretrained: Pretrained | None = Field(default=None, exclude_if=not_)
    transformer: Transformer | None = Field(default=None, exclude_if=not_)

    @property
    def leaks(self) -> bool:
        return bool(self.topic_model and self.topic_model.context_as_printed)

    @property
    def ignores_flow(self) -> bool:
        return bool(self.latent and self.latent.flow_as_printed)

    @property
    def as_printed(self) -> bool:
        return self.leaks or self.ignores_flow

    @property
    def module(self) -> str:
        """A model's code is found by its name, in the folder for what it writes."""
        name = self.model.replace("-", "_")
        if self.summary:
            return f"tgvae.models.summarisers.{name}"
        if self.vision:
            return f"tgvae.models.captioners.{name}"
        if self.transformer:
            return f"tgvae.models.{name}_transformer"
        return f"tgvae.models.{name}"
