"""The layout `news`: articles whose text was scraped with its sites' furniture and then badly decoded."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tgvae.config.corpus import Reading
from tgvae.corpus.readers.archives import wheel_table
from tgvae.corpus.sentences import Document

MANY_ARTICLES = 5
# The decoding turned each typeset quote and dash into `"`, and the byte after it into `?` or U+FFFD.
# Other characters lost all their bytes. Each pattern gives the likeliest original, in this order.
# A pattern starts with its mark and then looks back, which is several times faster than the reverse.
REPAIRS = {
    r'"(?<=\w")\ufffd?(?=(s|t|m|re|ve|ll|d)\b)': "'",  # don't
    r'["\ufffd](?<=\b[OoDd].)\ufffd(?=[A-Z])': "'",  # O'Brien
    r'"\?(?<=s..)(?=[a-z])': "' ",  # the citizens' right
    r'"\?(?<=\S..)': '" ',  # a closing quote, which swallowed the space after it
    r'"\?': "— ",
    r'"\ufffd(?<=\w..)(?=\w)': " — ",
    r'"\ufffd': '"',
    r"\?(?<![^\s(].)(?=\d)": "£",
    r"\ufffd(?<![^\s(].)(?=\d)": "€",
    r"RT\?": "RTÉ",
    r"\?(?<=[^\W\d].)(?=[a-z])": "",  # a letter with an accent
    r"\?(?<!\S.)\?*": "",  # the same at the start of a word, or a symbol
    r"\ufffd[\ufffd?]*": "",
    r"-(?<=[a-z][.,:]-)(?=[\sA-Za-z])": " ",  # a space that does not break
    r"Send Facebook Twitter Google\+ .{,80}?Permalink \S+": "",
    r"\(China Daily [^)]*\)": "",
}
# A lone letter or a short capitalised word before a stop may be an abbreviation, so no sentence ends there.
SENTENCE_END = re.compile(r"""([.!?](?<!\b[^\W\d]\.)(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z][a-z]{2}\.)["')]?) +""")


def read(source: list[Path], reading: Reading) -> Iterator[Document]:
    rows = wheel_table(source[0], "NewsArticles")
    texts = without_boilerplate([mended(row["text"]) for row in rows])
    for text, row in zip(texts, rows, strict=True):
        yield Document("any", text, (mended(row["title"]),))


def mended(text: str) -> str:
    for pattern, replacement in REPAIRS.items():
        text = re.sub(pattern, replacement, text)
    return text


def without_boilerplate(articles: list[str]) -> list[str]:
    """Drop the sentences that stand in many articles: datelines, credits and calls to subscribe."""
    split = [SENTENCE_END.sub("\\1\n", article.strip()).split("\n") for article in articles]
    counts = Counter(sentence for article in set(map(tuple, split)) for sentence in set(article))
    return [" ".join(s for s in article if counts[s] < MANY_ARTICLES) for article in split]
