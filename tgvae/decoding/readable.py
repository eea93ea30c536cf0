"""From tokens back to a sentence as people write it."""

import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}，、：；。！？]"
NO_SPACE = regex.compile(
    r" (?=[%…\p{Terminal_Punctuation}\p{Pe}\p{Pf}]|(n't|'(s|m|d|re|ve|ll)?)( |$))"  # closers and clitics
    r"|(?<=[$£¥₹#¿¡\p{Ps}\p{Pi}]|\w') "  # after openers and elisions
    r"|(?<=\bcan) (?=not\b)|(?<=\b(gon|wan)) (?=na\b)|(?<=\bgot) (?=ta\b)"  # words that NLTK cuts in two
    rf"|(?<={UNSPACED}) | (?={UNSPACED})"
)
STOP = regex.compile(r"\p{Sentence_Terminal}[\"'\p{Pe}\p{Pf}\s]*$")
CAPITAL = regex.compile(r"^\W*\w|(?<!\S)i(?=$|[ ',?!])")


def readable(tokens: list[str]) -> str:
    """Models know only lower case, so names stay in it."""
    return CAPITAL.sub(lambda found: found[0].upper(), NO_SPACE.sub("", " ".join(tokens)))


def is_whole(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return bool(STOP.search(text))


def paragraph(prompt: str, sentences: list[list[str]], is_open: bool) -> str:
    """The prompt stays as it was written. If it `is_open`, the first sentence goes on from it."""
    parts = [prompt.strip(), *map(readable, sentences)]
    if is_open:
        parts[:2] = [parts[0] + readable(["x", *sentences[0]])[1:]]
    return " ".join(filter(None, parts))
