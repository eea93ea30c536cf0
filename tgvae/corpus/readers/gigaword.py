"""The layout `gigaword`: files of sources and headlines that pair line by line, with DUC-2004."""

import re
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.archives import text_lines
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    """Test files write UNK for <unk>. DUC's sources get their digits masked, as the model knows them."""
    groups = {"train": source[:2], "valid": source[2:4], "test": source[4:6], "duc2004": source[6:]}
    for first, *targets in groups.values():  # before any work, so that a mismatch is refused quickly
        expected = sum(1 for _ in text_lines(first))
        for target in targets:
            if (found := sum(1 for _ in text_lines(target))) != expected:
                raise UserError(
                    f"{first} has {expected:,} lines, but {target} has {found:,}. "
                    "They must pair line by line. Fetch both again."
                )
    for pool, files in groups.items():
        for lines in zip(*map(text_lines, files), strict=True):
            text, *summaries = (
                lines if pool == "train" else (re.sub(r"\bUNK\b", "<unk>", line) for line in lines)
            )
            if pool not in ("train", "valid") and not text.strip():  # a test set is scored whole
                text = "<unk>"
            yield Document(pool, re.sub(r"\d", "#", text) if pool == "duc2004" else text, tuple(summaries))
