"""Sentences and words exactly as NLTK finds them, with no data to download.

NLTK runs some thirty patterns over every sentence. Nearly all of them look only at what stands between two
spaces, so here it sees each distinct shape of such a chunk once, and Punkt sees only the doubtful stops.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer, PunktToken, PunktTrainer

# Punkt learns a corpus's own abbreviations, but a small sample can miss common ones.
ABBREVIATIONS = """mr mrs ms dr prof st mt jr sr gen gov sen rep lt col sgt capt rev inc corp co ltd vs
e.g i.e a.m p.m u.s u.k u.n d.c jan feb aug sept oct nov dec"""
PLAIN_QUOTES = {"‘": "'", "’": "'", "“": '"', "”": '"'}  # NLTK's rules for clitics know only these
TYPESET_QUOTES = {"``": "“", "''": "”"}

LIKELY_END = re.compile(r"[.!?] +(?=[A-Za-z])")
POSSIBLE_END = re.compile(r"[.!?].")
CLOSERS = "])}>\"'» \t\xa0"  # may stand between a sentence's last stop and its end
LETTERS = re.compile(r"((?!(?<=')s\b)[^\W\d_]+)")  # but not the s of 's
SPELLING_MATTERS = re.compile(r"'(?!s\b)[^\W\d_]|(?i:cannot|gimme|gonna|gotta|lemme|wanna)")
REMEMBERED = 1 << 19  # chunks

_nltk = NLTKWordTokenizer()


class Token(PunktToken):
    """Punkt asks of every token whether it is a number. Most start with a letter, and need no pattern."""

    def _get_type(self, tok: str) -> str:
        return tok.lower() if tok[0].isalpha() else super()._get_type(tok)

    @property
    def is_ellipsis(self) -> bool:
        return self.tok.startswith("..") and bool(super().is_ellipsis)


class Tokeniser:
    def __init__(self, sample: Iterable[str] = ()) -> None:
        text = "\n\n".join(map(normalise, sample))
        parameters = PunktTrainer(text, token_cls=Token).get_params() if text.strip() else PunktParameters()
        parameters.abbrev_types.update(ABBREVIATIONS.split())
        self.parameters = parameters
        self._punkt = PunktSentenceTokenizer(parameters, token_cls=Token)
        self._doubtful = parameters.abbrev_types | {first for first, _ in parameters.collocations}

    def __call__(self, text: str) -> Iterator[str]:
        """The sentences of `text` in lower case, with a space between tokens."""
        return map(self._words, self.sentences(text))

    def sentences(self, text: str) -> Iterator[str]:
        """As they are written."""
        for line in normalise(text).splitlines():
            for piece in self._pieces(line):
                sentences = self._punkt.tokenize(piece) if POSSIBLE_END.search(piece) else [piece.rstrip()]
                yield from filter(None, sentences)

    def _words(self, sentence: str) -> str:
        if sentence.startswith(("''", '""', "\"'")):  # NLTK has rules of its own for a sentence's two ends
            return by_nltk(sentence).lower()
        return _by_chunks(sentence)

    def _pieces(self, line: str) -> Iterator[str]:
        """Cut after the stops that follow a plain word, where Punkt always does."""
        start = 0
        for found in LIKELY_END.finditer(line):
            stop = found.start()
            word = line[line.rfind(" ", 0, stop) + 1 : stop]
            if len(word) > 1 and word.isalpha() and word.lower() not in self._doubtful:
                yield line[start : stop + 1]
                start = found.end()
        yield line[start:]


def normalise(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        for typeset, plain in PLAIN_QUOTES.items():
            text = text.replace(typeset, plain)
    return text


def by_nltk(sentence: str) -> str:
    return " ".join(TYPESET_QUOTES.get(word, word) for word in _nltk.tokenize(sentence))


class Remembered(dict[str, str]):
    """A function's results, looked up at the speed of a dict, which lru_cache does not reach."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self.function = function

    def __missing__(self, chunk: str) -> str:
        if len(self) > REMEMBERED:
            self.clear()
        self[chunk] = found = self.function(chunk)
        return found


def by_chunks(tokens_of: Callable[[str, str], str]) -> Callable[[str], str]:
    """A function from a sentence to its tokens, which asks `tokens_of` about each distinct chunk once."""
    inner = Remembered(lambda chunk: tokens_of(chunk, " x").removesuffix("x").strip()).__getitem__
    last = Remembered(lambda chunk: tokens_of(chunk, "")).__getitem__

    def words(sentence: str) -> str:
        body = sentence[: sentence.rstrip(CLOSERS).rfind(" ") + 1]
        return " ".join(filter(None, [*map(inner, body.split(" ")), last(sentence[len(body) :])]))

    return words


def by_shape(chunk: str, after: str) -> str:
    """`(word),` is cut like `(x),`. The x before it stands for the rest of the sentence."""
    if SPELLING_MATTERS.search(chunk):
        return by_nltk(f"x {chunk}{after}")[2:].lower()
    parts = LETTERS.split(chunk + after)
    parts[::2] = _around_letters("x".join(parts[::2]))
    return "".join(parts).lower()


@lru_cache(REMEMBERED)
def _around_letters(shape: str) -> list[str]:
    return by_nltk(f"x {shape}")[2:].split("x")


_by_chunks = by_chunks(by_shape)
