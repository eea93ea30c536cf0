"""Caption the held-out pictures by beam search, and a few of them with edited tags."""

from pathlib import Path

from tgvae.config.decoding import Decoding
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    RUNNING_A_MODEL,
    model_code,
    step,
)


@step(
    settings=lambda subject: subject.plan.settings.decoding,
    inputs={"corpus": paths.CORPUS, "model": paths.MODEL},
    outputs={"summaries": paths.SUMMARIES},
    resources=RUNNING_A_MODEL,
    chosen_code=model_code,
)
def caption(settings: Decoding, corpus: Path, model: list[Path], summaries: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.decoding.caption import caption_held_out
    from tgvae.models import store
    from tgvae.models.captioners.base import Captioner

    trained = Captioner.required(store.load(model[0].parent))
    write_json(summaries, caption_held_out(trained, Corpus.load(corpus), settings))
