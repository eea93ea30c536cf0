"""Sample from the prior, under each topic and under mixtures of topics."""

from pathlib import Path

from tgvae.config.sampling import Sampling
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    RUNNING_A_MODEL,
    model_code,
    step,
)


@step(
    settings=lambda subject: subject.plan.settings.sampling,
    inputs={"model": paths.MODEL},
    outputs={"samples": paths.SAMPLES},
    resources=RUNNING_A_MODEL,
    chosen_code=model_code,
)
def generate(settings: Sampling, model: list[Path], samples: Path) -> None:
    from tgvae.decoding.generate import draw_samples
    from tgvae.models import store
    from tgvae.models.base import TextModel

    trained = TextModel.required(store.load(model[0].parent))
    write_json(samples, draw_samples(trained, settings), indent=None)
