"""Train briefly with one learning rate, and keep only the validation perplexity."""

from pathlib import Path

from tgvae.config.training import Run
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    TRAINING,
    model_code,
    step,
)


@step(
    settings=lambda subject: subject.plan.run,
    inputs={"corpus": paths.CORPUS},
    outputs={"outcome": paths.TRIAL},
    resources=TRAINING,
    chosen_code=model_code,
)
def trial(settings: Run, corpus: Path, outcome: Path, checkpoint: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.training.trials import outcome_of

    write_json(outcome, outcome_of(settings, Corpus.load(corpus), checkpoint))
