"""Settings of the trainer."""

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from tgvae.config.base import Settings
from tgvae.config.model import Architecture


class Training(Settings):
    steps: PositiveInt
    batch: PositiveInt
    learning_rate: PositiveFloat
    validations: PositiveInt
    """How many times the model is validated, at even intervals."""
    validation_documents: PositiveInt
    patience: PositiveInt
    """Training stops after this many validations in a row bring no gain."""
    cuda_graphs: bool


class Run(Training):
    architecture: Architecture
    seed: NonNegativeInt
    seconds: PositiveFloat | None = None
    """A time limit. The schedules hurry to end within it, and the record says how many steps were taken."""

    def chosen_code(self) -> tuple[str, ...]:
        return (self.architecture.module,)
