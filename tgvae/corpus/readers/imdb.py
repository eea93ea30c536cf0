"""The layout `imdb`: the archive of film reviews of Maas et al. (2011)."""

from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.archives import tar_members
from tgvae.corpus.sentences import Document


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    for match, content in tar_members(source[0], r"aclImdb/(train|test)/(pos|neg|unsup)/[^./]+\.txt"):
        pool = "train" if match[1] == "train" else "held-out"
        yield Document(pool, content.decode().replace("<br />", "\n"))
