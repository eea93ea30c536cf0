"""The layout `commons`: speeches in the House of Commons, from inside a wheel."""

from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.archives import wheel_table
from tgvae.corpus.sentences import Document


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    for row in wheel_table(source[0], "parlspeech-v2-sample-houseofcommons"):
        yield Document("any", row["text"])
