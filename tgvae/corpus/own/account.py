"""What was read of a user's corpus, and what was left out and why. Every interface tells it alike."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tgvae.config.corpus import Reading
from tgvae.corpus.own.prose import clean
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError

PART = 100_000  # characters. A longer document is cut, or one book could make up all of a held-out split.

log = logging.getLogger(__name__)


@dataclass
class Account:
    name: str
    form: str = ""
    skipped: list[str] = field(default_factory=list)  # files
    read: Counter[str] = field(default_factory=Counter)  # documents with text, by split
    empty: int = 0
    cut: int = 0

    def prepared(self, documents: Iterable[Document], reading: Reading) -> Iterator[Document]:
        """Those with text, cleaned and in parts. Losing most of a corpus is an error."""
        for document in documents:
            found = [part for part in parts(document, reading) if part.text and not part.text.isspace()]
            if found:
                self.read[document.pool] += 1
            else:
                self.empty += 1
            if len(found) > 1:
                self.cut += 1
            yield from found
        where = f"{self.name} ({self.form})" if self.form else self.name
        if not self.read:
            raise UserError(f"There is no text in {where}.")
        if self.empty > self.read.total():
            raise UserError(
                f"{self.empty:,} of the {self.empty + self.read.total():,} documents in {where} are empty. "
                "Check that this is the right text, and if it is, take the empty ones out."
            )

    def tell(self, only_losses: bool = False) -> None:
        """As warnings, which Python shows unless it is told not to."""
        for line in self.losses() if only_losses else self.lines():
            log.warning(line)

    def lines(self) -> Iterator[str]:
        yield f"Read {self.read.total():,} documents" + (f" from {self.form}." if self.form else ".")
        if self.read.keys() - {"any"}:
            counts = (f"{self.read[name]:,} {name}" for name in ("train", "valid", "test") if self.read[name])
            loose = f", and {self.read['any']:,} with no split, which join train" if self.read["any"] else ""
            yield f"Your splits are kept: {', '.join(counts)}{loose}."
        if self.cut:
            yield f"Cut into parts of at most {PART:,} characters: {self.cut:,} documents."
        yield from self.losses()

    def losses(self) -> Iterator[str]:
        if self.empty:
            yield f"Left out as empty: {self.empty:,} documents."
        if self.skipped:
            more = f" and {len(self.skipped) - 3:,} more" if len(self.skipped) > 3 else ""
            yield f"Left out as of another kind or of no split: {', '.join(self.skipped[:3])}{more}."


def parts(document: Document, reading: Reading) -> Iterator[Document]:
    """Cleaned, and in parts if it is very long. Of a pair only the opening counts."""
    text = clean(document.text, reading.tokenised)
    summaries = tuple(clean(summary[:PART], reading.tokenised) for summary in document.summaries)
    whole = document.part_of or (f"{len(text)} {text[:1000]}" if len(text) > PART else "")
    start = 0
    while True:
        stop = start + PART
        if stop < len(text):
            marks = ("\n\n", ". ", "\n", " ")
            ends = (text.rfind(mark, start + PART // 2, stop) + len(mark) for mark in marks)
            stop = next((end for end in ends if end > start + 2), stop)
        yield document._replace(text=text[start:stop], summaries=summaries, part_of=whole)
        if (start := stop) >= len(text) or reading.pairs:
            return
