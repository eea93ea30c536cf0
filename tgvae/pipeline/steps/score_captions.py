"""Score captions by BLEU, ROUGE-L and CIDEr-D."""

from pathlib import Path

from tgvae.config.base import Settings
from tgvae.files import read_json, write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    SCORING,
    step,
)


@step(
    settings=lambda subject: Settings(),
    inputs={"corpus": paths.CORPUS, "summaries": paths.SUMMARIES},
    outputs={"scores": paths.SCORES},
    resources=SCORING,
    part="scores",
)
def score_captions(settings: Settings, corpus: Path, summaries: Path, scores: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.metrics.captions import scored_captions

    write_json(scores, scored_captions(Corpus.load(corpus), read_json(summaries)))
