"""The layout `tdlm`: a file for each split, a document a line, and tabs between tokenised sentences."""

from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.prepared import SPLITS
from tgvae.corpus.readers.archives import text_lines
from tgvae.corpus.sentences import Document


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    for pool, path in zip(SPLITS, source, strict=True):
        for line in text_lines(path):
            yield Document(pool, line.replace("\t", "\n"))
