"""Settings of the trainer."""

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from tgvae.config.base import Settings
from tgvae.config.model import Architecture

WORTH_SAMPLING = 2.5  # times the sampled words, in a vocabulary


class Training(Settings):
    steps: PositiveInt
    batch: PositiveInt
    learning_rate: PositiveFloat
    trial_steps: NonNegativeInt = 0
    """Where the learning rate is a list, each value trains for this many steps, and only the best goes on."""
    validations: PositiveInt
    """How many times the model is validated, at even intervals."""
    validation_documents: PositiveInt
    patience: PositiveInt
    """Training stops after this many validations in a row bring no gain."""
    cuda_graphs: bool
    sampled_words: NonNegativeInt
    """A step's softmax takes its own targets and a draw of about this many words. With 0 it takes all."""

    def words_to_sample(self, vocabulary: int, device: str) -> int:
        """`sampled_words` where sampling pays, and else 0."""
        pays = device == "cpu" and vocabulary > WORTH_SAMPLING * self.sampled_words
        return self.sampled_words if pays else 0


class Run(Training):
    learning_rate: PositiveFloat | None  # type: ignore[assignment]
    """None until trials have chosen it."""
    architecture: Architecture
    seed: NonNegativeInt
    seconds: PositiveFloat | None = None
    """A time limit. The schedules hurry to end within it, and the record says how many steps were taken."""
