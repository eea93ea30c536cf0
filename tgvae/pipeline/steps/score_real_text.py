"""Score held-out sentences by BLEU, as a yardstick for the samples."""

from pathlib import Path

from tgvae.config.scoring import RealTextScoring
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    SCORING,
    step,
)


@step(
    settings=lambda subject: subject.study.real_text,
    inputs={"corpus": paths.CORPUS},
    outputs={"scores": paths.SCORES},
    resources=SCORING,
    part="scores",
)
def score_real_text(settings: RealTextScoring, corpus: Path, scores: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.metrics.samples import scored_real_text

    write_json(scores, scored_real_text(settings, Corpus.load(corpus)))
