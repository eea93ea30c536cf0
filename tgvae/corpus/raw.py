"""New text for a trained model, read as its corpus was."""

from collections.abc import Callable, Iterator

import numpy as np

from tgvae.config.corpus import Reading
from tgvae.corpus.own.documents import prepared
from tgvae.corpus.prepared import END, UNKNOWN, Lexicon, Split
from tgvae.corpus.sentences import Document, already_tokenised, opening


def documents(texts: list[str], lexicon: Lexicon) -> Split:
    reading = Reading(**lexicon.reading)
    ids = {word: i for i, word in enumerate(lexicon.words) if i != END} | {"": END}
    split = _splitter(reading)

    def encoded(text: str) -> np.ndarray:
        sentences = (s for part in prepared(Document("", text), reading) for s in split(part.text))
        return np.fromiter((ids.get(word, UNKNOWN) for s in sentences for word in (*s.split(), "")), np.int32)

    return Split.of(list(map(encoded, texts)))


def openings(texts: list[str], lexicon: Lexicon) -> list[list[str]]:
    reading = Reading(**lexicon.reading, pairs=True)
    split = _splitter(reading)
    return [
        opening(next(prepared(Document("", text), reading)).text, split, reading).split() for text in texts
    ]


def _splitter(reading: Reading) -> Callable[[str], Iterator[str]]:
    if reading.tokenised:
        return already_tokenised
    from tgvae.corpus.tokeniser import Tokeniser

    return Tokeniser()
