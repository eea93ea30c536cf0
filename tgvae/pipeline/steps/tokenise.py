"""Find sentences and words, and split the documents."""

from dataclasses import replace
from pathlib import Path

from tgvae.config.corpus import Tokenising
from tgvae.pipeline import paths
from tgvae.pipeline.graph import Subject
from tgvae.pipeline.step import (
    PREPARING,
    step,
)


@step(
    settings=lambda subject: subject.corpus.tokenising,
    inputs={"source": Subject.source},
    outputs={"tokens": paths.TOKENS},
    resources=replace(PREPARING, threads=4),
    chosen_code=lambda subject: [subject.corpus.reading.reader],
)
def tokenise(settings: Tokenising, source: list[Path], tokens: Path) -> None:
    from tgvae.corpus.encode import tokenised

    tokenised(settings, source).save(tokens, compressed=False)
