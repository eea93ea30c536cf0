"""The layout `flickr8k`: pictures with five captions each."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.folders import Folder, captioned
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    folder = Folder(source[0])
    captions = defaultdict(list)
    for line in folder.lines(folder.find("Flickr8k.token.txt")):
        name, _, caption = line.partition("#")
        captions[name.lower()].append(caption[1:])
    for pool, part in {"train": "train", "valid": "dev", "test": "test"}.items():
        for name in folder.lines(folder.find(f"Flickr_8k.{part}Images.txt")):
            if name.lower() not in captions:
                raise UserError(f"Flickr8k.token.txt has no line that starts with {name}#0.")
            yield captioned(pool, folder.find(name), captions[name.lower()])
