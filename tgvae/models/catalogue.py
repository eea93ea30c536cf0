"""Every model by name, with what it needs and can do. The workflow reads this without loading PyTorch."""

from typing import NamedTuple


class ModelEntry(NamedTuple):
    groups: tuple[str, ...] = ()  # the optional groups of settings that it reads
    has_flow: bool = False
    usual_flows: int = 0  # the K of the paper's tables, which always state K for such a model
    topics_optional: bool = False  # a named variant of it may have none
    may_keep_faults: bool = False  # a named variant of it may leave a fault of the paper in
    takes_transformer: bool = False  # as its `network.cell`
    needs_pictures: bool = False
    builds_on: str | None = None  # its training is that of this model, so it can take its weights
    is_ours: bool = False  # it is neither the paper's nor a baseline

    @property
    def is_pretrained(self) -> bool:
        return "pretrained" in self.groups

    @property
    def has_topics(self) -> bool:
        return "topic_model" in self.groups


TEXT_MODELS = {
    "lm": ModelEntry(),
    "lm-carry": ModelEntry(),
    "lm-cache": ModelEntry(("plus",), builds_on="lm"),
    "lm-steered": ModelEntry(("topic_model", "plus"), builds_on="lm"),
    "vae": ModelEntry(("latent",), has_flow=True),
    "lda-lstm": ModelEntry(("topic_model",)),
    "topic-rnn": ModelEntry(("topic_model",)),
    "tdlm": ModelEntry(("topic_model",)),
    "tgvae": ModelEntry(("latent", "topic_model"), has_flow=True, usual_flows=10, may_keep_faults=True),
    "tgvae-plus": ModelEntry(
        ("latent", "topic_model", "plus"), topics_optional=True, takes_transformer=True, is_ours=True
    ),
}
SUMMARISERS = {
    "seq2seq": ModelEntry(("summary",)),
    "var-seq2seq": ModelEntry(("summary", "latent"), has_flow=True),
    "tgvae": ModelEntry(("summary", "latent", "topic_model"), has_flow=True, usual_flows=10),
    "mm-seq2seq": ModelEntry(("summary",), needs_pictures=True),
}
CAPTIONERS = {
    "caption-lstm": ModelEntry(("vision",), needs_pictures=True),
    "scn": ModelEntry(("vision",), needs_pictures=True),
}
# These need the extra `pretrained`, and share no decoder with the others.
PRETRAINED = {"tgvae-pretrained": ModelEntry(("topic_model", "plus", "pretrained"), is_ours=True)}
PRETRAINED_SUMMARISERS = {
    name: entry._replace(groups=(*entry.groups, "summary")) for name, entry in PRETRAINED.items()
}
MODELS = TEXT_MODELS | SUMMARISERS | CAPTIONERS | PRETRAINED


def entry_of(model: str) -> ModelEntry:
    """A model from outside the package declares nothing."""
    return MODELS.get(model, ModelEntry())
