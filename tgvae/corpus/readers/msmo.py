"""The layout `msmo`: articles with pictures (Zhu et al. 2018)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.own.naming import split_in
from tgvae.corpus.readers.folders import MOST_PICTURES, Folder
from tgvae.corpus.sentences import Document


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    """PART/article/ID.txt with @title, @body and @summary; PART/img/ID_N.jpg; image_annotation.txt."""
    folder = Folder(source[0])
    pictures = defaultdict(list)
    marked = {
        Path(word).stem for line in folder.lines(folder.find("image_annotation.txt")) for word in line.split()
    }
    for name in sorted(folder.files, key=lambda name: (len(name), name)):
        if found := re.search(r"(?:^|/)img/(\w+)_\d+\.\w+$", name, re.IGNORECASE):
            pictures[found[1]].append(name)
    for name in folder.files:
        if found := re.search(r"([^/]*)/article/(\w+)\.txt$", name, re.IGNORECASE):
            _, *marks = re.split(r"@(title|body|summary)\b", "\n".join(folder.lines(name)))
            parts = list(zip(marks[::2], marks[1::2], strict=True))
            body, summary = (
                "\n".join(text for mark, text in parts if mark == kind) for kind in ("body", "summary")
            )
            shown = tuple(pictures[found[2]][:MOST_PICTURES])
            pool = split_in(found[1]) or "train"
            yield Document(
                pool,
                body,
                (summary,),
                pictures=shown,
                marked=tuple(n for n in shown if Path(n).stem in marked),
            )
