"""Settings for scoring samples and topics, and the name of what is scored."""

from pydantic import NonNegativeInt, PositiveInt

from tgvae.config.base import Name, Settings

REAL_TEXT = "real-text"  # stands in a model's place where held-out sentences are scored as samples
LEAD = "lead"  # the summariser that copies the first words, and needs no training
EXTERNAL = "external"  # the variant of every model from outside the package


class Scoring(Settings):
    references: PositiveInt
    """Held-out sentences that test-BLEU compares with."""
    nmf: bool = False
    """Also fit as many topics with scikit-learn's NMF, and score their coherence."""
    lda: bool = False
    """The same with its LDA."""
    plsa: bool = False
    """The same with the fit of `tgvae-plus`, so that its topics are also scored before cohering."""
    seed: NonNegativeInt = 0


class Judge(Settings):
    """Another pretrained model, whose perplexity measures how fluent samples are."""

    name: str
    revision: str


class RealTextScoring(Scoring):
    sentences: PositiveInt
    per_temperature: PositiveInt


class Cell(Settings):
    dataset: Name
    model: Name
    variant: Name = "default"
    topics: NonNegativeInt = 0
    flows: NonNegativeInt = 0
    seed: NonNegativeInt = 0
    sweep: str = ""
    """Its values of the settings that are lists."""

    @property
    def full_variant(self) -> str:
        """The variant together with the swept values."""
        if self.sweep and self.variant != "default":
            return f"{self.variant}.{self.sweep}"
        return self.sweep or self.variant

    @property
    def name(self) -> str:
        """For example news_tgvae_T10_K1_s1. Defaults are left out."""
        variant = "" if self.full_variant == "default" else f"_{self.full_variant}"
        numbers = {"T": self.topics, "K": self.flows, "s": self.seed}
        return f"{self.dataset}_{self.model}{variant}" + "".join(f"_{k}{n}" for k, n in numbers.items() if n)
