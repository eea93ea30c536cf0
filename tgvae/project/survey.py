"""How large a corpus is, and in which language."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import regex
import stopwordsiso

from tgvae.config.corpus import FIRST_LINE, Reading
from tgvae.corpus.encode import encode
from tgvae.corpus.own.documents import Source
from tgvae.corpus.prepared import END, SPECIAL_WORDS
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError
from tgvae.progress import bar

FEWEST_DOCUMENTS = 20
SAMPLE = 200  # documents
OPENING = 2000  # characters of each
COMMON_ENGLISH = {"the", "of", "and", "to", "is", "that", "it", "for", "with"}
STOP_SHARE = 0.15  # of the words, from which a language's stop words count as that language
UNSPACED = regex.compile(r"\p{Line_Break=Complex_Context}{20}")  # Thai, Lao, Khmer or Burmese


@dataclass
class Survey:
    documents: int = 0
    words: int = 0
    pairs: int = 0  # documents with a summary
    summary_words: int = 0
    language: str | None = "en"  # None if it has no known stop words, as when they were taken out
    everywhere: list[str] = field(default_factory=list)  # then, the words that stand in most documents


def survey(documents: Iterable[Document], reading: Reading) -> Survey:
    """One quick pass that tokenises nothing."""
    found = Survey()
    sample = []
    for document in bar("documents", items=documents):
        if found.documents < SAMPLE:
            sample.append(document.text[:OPENING].lower())
        found.documents += 1
        found.words += len(document.text.split())
        if summary := "".join(document.summaries).split():
            found.pairs += 1
            found.summary_words += len(summary)
    if found.documents < FEWEST_DOCUMENTS:
        raise UserError(
            f"The corpus has {found.documents} documents with text, and needs at least {FEWEST_DOCUMENTS} "
            "to be split. Topics take about 200. To cut files into documents, see --document."
        )
    if not reading.tokenised and len(list(filter(UNSPACED.search, sample))) > len(sample) / 2:
        raise UserError("This script leaves no spaces between words. Put them in, and add --tokenised.")
    words = [regex.findall(r"\w+", text) for text in sample]
    found.language = _language(Counter(word for text in words for word in text))
    if not found.language:
        spread = Counter(word for text in words for word in set(text))
        found.everywhere = sorted(word for word, count in spread.items() if count > len(words) / 2)
    return found


def _language(counts: Counter[str]) -> str | None:
    def share(stop_words: set[str]) -> float:
        return sum(counts[word] for word in stop_words) / max(counts.total(), 1)

    if share(COMMON_ENGLISH) > 0.05:
        return "en"
    shares = {code: share(stopwordsiso.stopwords(code)) for code in sorted(stopwordsiso.langs() - {"en"})}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] > STOP_SHARE else None


def with_titles(path: Path, reading: Reading) -> Reading:
    """Take the first line of each file for its title, if nearly all are short and stand alone."""
    if reading.summary or not (path.is_dir() or path.is_file()):  # a pipe can be read only once
        return reading
    source = Source(path, reading)
    tops = [document.text.lstrip().split("\n", 2) for document in islice(source.as_saved(), SAMPLE)]
    titled = [
        top
        for top in tops
        if len(top) == 3 and len(top[0]) < 150 and not top[0].endswith(".") and not top[1].strip()
    ]
    is_titled = source.unit == "file" and len(titled) > 0.9 * len(tops)
    return reading.model_copy(update={"summary": FIRST_LINE}) if is_titled else reading


def counted(path: Path, reading: Reading) -> tuple[Source, dict[str, Any]]:
    """Exact counts, by tokenising as the workflow does."""
    source = Source(path, with_titles(path, reading))
    whole = encode(reading, iter(source))
    sentences = whole.tokens.count(END) - 1
    return source, {
        "documents": len(whole.keys),
        "sentences": sentences,
        "tokens": len(whole.tokens) - 1 - sentences,
        "words": len(whole.words) - len(SPECIAL_WORDS),
        "empty": source.account.empty + whole.empty,
        "repeated": len(whole.keys) - len(set(whole.keys)),
        "splits": {name: len(members) for name, members in whole.pools.items() if name != "any"},
        "start": " ".join(whole.words[index] if index != END else "|" for index in whole.tokens[1:41]),
    }
