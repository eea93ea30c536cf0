"""Summarise the held-out sources by beam search."""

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
def summarise(settings: Decoding, corpus: Path, model: list[Path], summaries: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.decoding.summarise import summarise_held_out
    from tgvae.models import store
    from tgvae.models.summarisers.base import Summariser

    trained = Summariser.required(store.load(model[0].parent))
    write_json(summaries, summarise_held_out(trained, Corpus.load(corpus), settings))
