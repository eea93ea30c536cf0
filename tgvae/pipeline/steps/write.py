"""Have a pretrained decoder write under each topic and under mixtures of topics."""

from pathlib import Path

from tgvae.config.sampling import Sampling
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import RUNNING_A_MODEL, model_code, step


@step(
    settings=lambda subject: subject.plan.settings.sampling,
    inputs={"model": paths.MODEL},
    outputs={"samples": paths.SAMPLES},
    chosen_code=model_code,
    resources=RUNNING_A_MODEL,
)
def write(settings: Sampling, model: list[Path], samples: Path) -> None:
    from tgvae.decoding.written import written_samples
    from tgvae.models import store
    from tgvae.models.tgvae_pretrained import TGVAEPretrained

    trained = TGVAEPretrained.required(store.load(model[0].parent))
    write_json(samples, written_samples(trained, settings), indent=None)
