"""The layout `bbc`: an archive of articles whose first line is the headline."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.sentences import Document


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    with zipfile.ZipFile(source[0]) as archive:
        for name in filter(re.compile(r"bbc/\w+/\d+\.txt").fullmatch, archive.namelist()):
            story = archive.read(name).decode(errors="replace")  # one file's pound signs are not UTF-8
            title, _, text = story.partition("\n")
            yield Document("any", text, (title,), label=name.split("/")[1])
