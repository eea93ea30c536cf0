"""The layout `20ng`: the archive of 20 Newsgroups, split by date."""

import re
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.archives import tar_members
from tgvae.corpus.sentences import Document

NOT_PROSE = re.compile(
    r"""^\s*(\w{0,4}>|[|:\#}\]])   # a quote
    | ^\s*In\ article | (writes|wrote):\s*$  # its attribution
    | ^M[\x20-\x60]{58,61}$ | \S{40}  # an encoded file
    | ^[^A-Za-z]*$ | ([^\w\s.])\3{4}  # figures, or a ruled line
    """,
    re.VERBOSE,
)


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    for match, content in tar_members(source[0], r"20news-bydate-(train|test)/([^/]+)/\d+"):
        pool = "train" if match[1] == "train" else "held-out"
        yield Document(pool, _own_words(content.decode("latin-1")), label=match[2])


def _own_words(post: str) -> str:
    """A post without headers, signature or encoded files, and without quotes, which would cross splits."""
    body = re.split(r"\n-- ?\n", post.partition("\n\n")[2])[0]
    lines = ("" if NOT_PROSE.search(line) else line.strip() for line in body.split("\n"))
    return "\n".join(" ".join(paragraph.split()) for paragraph in "\n".join(lines).split("\n\n"))
