"""Write the tokenised splits with ids, for an outside model."""

from pathlib import Path

from tgvae.config.base import Settings
from tgvae.pipeline import paths
from tgvae.pipeline.step import (
    step,
)


@step(
    settings=lambda subject: Settings(),
    inputs={"corpus": paths.CORPUS, "tokens": paths.TOKENS},
    outputs={"exported": paths.EXPORT},
    rule="export_dataset",
)
def export(settings: Settings, corpus: Path, tokens: Path, exported: Path) -> None:
    from tgvae.corpus.prepared import Corpus
    from tgvae.external.export import write_export

    write_export(Corpus.load(corpus), Corpus.load(tokens), exported)
