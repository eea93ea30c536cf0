"""The layout `own`: a user's text, in any of the forms that `corpus/own` understands."""

from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.own.documents import Source
from tgvae.corpus.sentences import Document


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    documents = Source(source[0], reading)
    yield from documents
    documents.account.tell()
