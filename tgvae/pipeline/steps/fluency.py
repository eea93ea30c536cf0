"""Judge a pretrained decoder's sentences by another pretrained model, beside real ones."""

from pathlib import Path

from tgvae.config.scoring import Judge
from tgvae.files import read_json, write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import RUNNING_A_MODEL, step


@step(
    settings=lambda subject: subject.plan.settings.judge,
    inputs={"corpus": paths.CORPUS, "samples": paths.SAMPLES},
    outputs={"fluency": paths.FLUENCY},
    part="fluency",
    resources=RUNNING_A_MODEL,
)
def fluency(settings: Judge, corpus: Path, samples: Path, fluency: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.metrics.fluency import fluency_scores

    scores = fluency_scores(settings, Corpus.load(corpus), read_json(samples)["written"])
    write_json(fluency, {"scores": [score._asdict() for score in scores]})
