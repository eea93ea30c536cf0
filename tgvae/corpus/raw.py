"""New text for a trained model, read as its corpus was."""

from collections.abc import Callable, Iterator

import numpy as np

from tgvae.config.corpus import Reading
from tgvae.corpus.own.account import parts
from tgvae.corpus.prepared import END, UNKNOWN, Lexicon, Split
from tgvae.corpus.sentences import Document, already_tokenised, opening


def documents(texts: list[str], lexicon: Lexicon) -> tuple[Split, list[str]]:
    """With each token that became <unk>."""
    reading = Reading(**lexicon.reading)
    ids = {word: i for i, word in enumerate(lexicon.words) if i not in (END, UNKNOWN)} | {"": END}
    split = splitter_of(lexicon)
    encoded = []
    unknown = []
    for text in texts:
        sentences = (s for part in parts(Document("", text), reading) for s in split(part.text))
        words = [word for sentence in sentences for word in (*sentence.split(), "")]
        encoded.append(np.array([ids.get(word, UNKNOWN) for word in words], np.int32))
        unknown += [word for word in words if word not in ids]
    return Split.of(encoded), unknown


def openings(texts: list[str], lexicon: Lexicon, as_written: bool = False) -> list[str]:
    """What a summariser reads of each text."""
    reading = Reading(**lexicon.reading, pairs=True)
    split = splitter_of(lexicon)
    if as_written:
        split = getattr(split, "sentences", split)
    return [opening(next(parts(Document("", text), reading)).text, split, reading) for text in texts]


def splitter_of(lexicon: Lexicon) -> Callable[[str], Iterator[str]]:
    if lexicon.reading.get("tokenised"):
        return already_tokenised
    from tgvae.corpus.scripts import tokeniser

    return tokeniser(lexicon.any_script)
