"""Tokens of a user's own text: NLTK's, and beyond them any script's punctuation, links, tags and emoji."""

import re
from collections.abc import Iterable, Iterator

import regex

from tgvae.corpus.tokeniser import Tokeniser, by_chunks, by_shape

INVISIBLE = regex.compile(r"[\xad\u200e\u200f\u202a-\u202e\u2060\ufeff]")
SPACE = regex.compile(r"[[\p{Zs}\u200b]--[ ]]", regex.V1)
SENTENCE_END = regex.compile(
    r"[\p{Sentence_Terminal}--\p{ASCII}]++[\p{Sentence_Terminal}\p{Pe}\p{Pf}\"']*+(?!\d)", regex.V1
)
TOKEN = regex.compile(
    r"""(
        \b(?:(?:https?|ftp)://|www\.)[!\#-;=?-~\w]*[\w/]           # a link
      | (?<![\w.+-])[\w.+-]++@\w[\w-]*(?:\.\w[\w-]*)+             # an address
      | (?<!\w)[\#@]\p{L}\w*                                       # a tag or a user
      | (?<![\w'])(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu|(?:a|da|de|ne|su|que)ll|quest|un)'
        (?=[aeiouhyàâèéêîôœ])                                     # French, Italian or Catalan elision
      | (?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X   # an emoji, with its modifiers
      | (?!(?<=\w)[\p{WB=MidLetter}\p{WB=Numeric}\p{WB=ALetter}‐‑]\w)
        [[\p{P}\p{S}]--\p{ASCII}]                                 # a sign, unless it joins a word
    )""",
    regex.V1 | regex.VERBOSE | regex.IGNORECASE,
)

MAY_HOLD_ONE = re.compile(r"[^ -~]|[#@]|://|[wW]\.|'[aeiouhyAEIOUHY]")  # which is far quicker to test


class AnyScript(Tokeniser):
    def sentences(self, text: str) -> Iterator[str]:
        if not text.isascii():
            text = SENTENCE_END.sub("\\g<0>\n", SPACE.sub(" ", INVISIBLE.sub("", text)))
        return super().sentences(text)

    def _words(self, sentence: str) -> str:
        return _by_chunks(sentence)


def tokeniser(any_script: bool, sample: Iterable[str] = ()) -> Tokeniser:
    return AnyScript(sample) if any_script else Tokeniser(sample)


def _tokens_of(chunk: str, after: str) -> str:
    """NLTK sees only what stands between the matches of TOKEN."""
    if not MAY_HOLD_ONE.search(chunk):
        return by_shape(chunk, after)
    parts = TOKEN.split(chunk)
    tokens = []
    for place, part in enumerate(parts):
        ending = after if place == len(parts) - 1 else ""
        if place % 2:
            tokens.append(part.lower())
        elif place and not any(map(str.isalnum, part)):  # a word before it makes a quote a closing one
            tokens.append(by_shape(f"x{part}", ending)[1:])
        else:
            tokens.append(by_shape(part, ending))
    return " ".join(" ".join(tokens).split())


_by_chunks = by_chunks(_tokens_of)
