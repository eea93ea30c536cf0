"""Compute the perplexity, its bound and the KL term on held-out text."""

from pathlib import Path

from tgvae.config.likelihood import Likelihood
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    RUNNING_A_MODEL,
    model_code,
    step,
)


@step(
    settings=lambda subject: subject.plan.likelihood,
    inputs={"corpus": paths.CORPUS, "model": paths.MODEL},
    outputs={"likelihood": paths.LIKELIHOOD},
    resources=RUNNING_A_MODEL,
    chosen_code=model_code,
    part="likelihood",
)
def perplexity(settings: Likelihood, corpus: Path, model: list[Path], likelihood: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.metrics.perplexity import held_out_perplexities
    from tgvae.models import store
    from tgvae.models.base import TextModel

    trained = TextModel.required(store.load(model[0].parent))
    scores = held_out_perplexities(trained, Corpus.load(corpus), settings)
    write_json(likelihood, {"scores": [score._asdict() for score in scores]})
