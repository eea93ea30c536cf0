"""A document as readers give it, and the sentences that are kept of it."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tgvae.config.corpus import Reading


class Document(NamedTuple):
    pool: str  # a split; or `held-out` to go to valid or test, or `any` to go to any of the three
    text: str  # no sentence runs across a line break
    summaries: tuple[str, ...] = ()
    label: str = ""
    pictures: tuple[str, ...] = ()  # paths within the source's folder
    marked: tuple[str, ...] = ()  # those of them that are known to belong with the summary
    part_of: str = ""  # any name for a longer document, whose parts stay in one split


def sentences_of(document: Document, split: Callable[[str], Iterator[str]], reading: Reading) -> list[str]:
    """Those of a pair are its source, then its summaries."""
    if not reading.pairs:
        return list(split(document.text))
    source = opening(document.text, split, reading)
    summaries = [" ".join(split(s)) for s in document.summaries]
    return [source, *filter(None, summaries)] if source and any(summaries) else []


def opening(text: str, split: Callable[[str], Iterator[str]], reading: Reading) -> str:
    """What a summariser reads."""
    return " ".join(islice(split(text), reading.source_sentences))


def already_tokenised(text: str) -> Iterator[str]:
    return (" ".join(words) for line in text.lower().split("\n") if (words := line.split()))
