"""Sentences and words by NLTK, with no data to download."""

import unicodedata
from collections.abc import Iterable, Iterator

from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer, PunktTrainer

# Punkt learns a corpus's own abbreviations, but a small sample can miss common ones.
ABBREVIATIONS = """mr mrs ms dr prof st mt jr sr gen gov sen rep lt col sgt capt rev inc corp co ltd vs
e.g i.e a.m p.m u.s u.k u.n d.c jan feb aug sept oct nov dec"""
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")  # NLTK's rules for clitics know only these
TYPESET_QUOTES = {"``": "“", "''": "”"}


class Tokeniser:
    def __init__(self, sample: Iterable[str] = ()) -> None:
        text = "\n\n".join(map(_normalise, sample))
        parameters = PunktTrainer(text).get_params() if text.strip() else PunktParameters()
        parameters.abbrev_types.update(ABBREVIATIONS.split())
        self._sentences = PunktSentenceTokenizer(parameters)
        self._words = NLTKWordTokenizer()

    def __call__(self, text: str) -> Iterator[str]:
        """The sentences of `text` in lower case, with a space between tokens."""
        return (
            " ".join(TYPESET_QUOTES.get(word, word) for word in self._words.tokenize(sentence)).lower()
            for line in _normalise(text).splitlines()
            for sentence in self._sentences.tokenize(line)
        )


def _normalise(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(PLAIN_QUOTES)
