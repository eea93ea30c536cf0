"""From tokens back to a sentence as people write it."""

import regex

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}，、：；。！？]"
NO_SPACE = regex.compile(
    r" (?=[%…\p{Terminal_Punctuation}\p{Pe}\p{Pf}]|(n't|'(s|m|d|re|ve|ll)?)( |$))"  # closers and clitics
    r"|(?<=[$£¥₹#¿¡\p{Ps}\p{Pi}]|\w') "  # after openers and elisions
    r"|(?<=\bcan) (?=not\b)|(?<=\b(gon|wan)) (?=na\b)|(?<=\bgot) (?=ta\b)"  # words that NLTK cuts in two
    rf"|(?<={UNSPACED}) | (?={UNSPACED})"
)
CAPITAL = regex.compile(r"^\W*\w|(?<!\S)i(?=$|[ ',?!])")


def readable(tokens: list[str]) -> str:
    """Models know only lower case, so names stay in it."""
    return CAPITAL.sub(lambda found: found[0].upper(), NO_SPACE.sub("", " ".join(tokens)))


def continued(prompt: str, tokens: list[str]) -> str:
    """The prompt stays as it was written."""
    return prompt.strip() + readable(["x", *tokens])[1:] if prompt.strip() else readable(tokens)
