"""Fetch a corpus and check its digest."""

from pathlib import Path

from tgvae.config.corpus import Source
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    Resources,
    step,
)


@step(
    settings=lambda subject: subject.corpus.source,
    outputs={"source": paths.SOURCE},
    resources=Resources(local=True),
)
def download(settings: Source, source: Path) -> None:
    from tgvae.corpus.download import download

    download(settings, source)
