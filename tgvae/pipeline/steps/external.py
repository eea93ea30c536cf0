"""Run an outside model or read its files, check them against the corpus, and score them."""

from pathlib import Path

from tgvae.config.external import ExternalScoring
from tgvae.files import write_json
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    SCORING,
    step,
)


@step(
    settings=lambda subject: subject.study.externals[subject.name].scoring,
    inputs={
        "corpus": paths.CORPUS,
        "given": lambda subject: list(map(str, subject.graph.given[subject.name])),
    },
    outputs={"scores": paths.SCORES},
    resources=SCORING,
    part="scores",
)
def external(settings: ExternalScoring, corpus: Path, given: list[Path], scores: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.external.scoring import scored_output

    write_json(scores, scored_output(settings, Corpus.load(corpus), given))
