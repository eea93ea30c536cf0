"""The layout `karpathy`: pictures, and Karpathy's file of their captions and splits."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.own.naming import split_of
from tgvae.corpus.readers.folders import Folder, captioned
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    folder = Folder(source[0])
    named = [name for name in folder.by_name if re.fullmatch(r"dataset(_\w+)?\.json", name)]
    if len(named) != 1:
        raise UserError(
            f"{source[0]} must hold one split file, such as dataset_coco.json, and has {len(named)}."
        )
    for image in json.loads((source[0] / folder.find(named[0])).read_bytes())["images"]:
        pool = split_of(image["split"].lower().replace("restval", "train"), "split", named[0])
        yield captioned(
            pool, folder.find(image["filename"]), [" ".join(s["tokens"]) for s in image["sentences"]]
        )
