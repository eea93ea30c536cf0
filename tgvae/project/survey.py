"""How large a corpus is."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from tgvae.config.corpus import FIRST_LINE, Reading
from tgvae.corpus.encode import encode
from tgvae.corpus.own.documents import Source
from tgvae.corpus.prepared import END, SPECIAL_WORDS
from tgvae.corpus.sentences import Document
from tgvae.errors import UserError
from tgvae.progress import bar

FEWEST_DOCUMENTS = 20
SAMPLE = 200
COMMON_ENGLISH = {"the", "of", "and", "to", "is", "that", "it", "for", "with"}


@dataclass
class Survey:
    documents: int = 0
    words: int = 0
    pairs: int = 0  # documents with a summary
    summary_words: int = 0
    english: bool = True


def survey(documents: Iterable[Document]) -> Survey:
    """One quick pass that tokenises nothing."""
    found = Survey()
    common = 0
    sampled = 0
    with bar("documents") as progress:
        for document in documents:
            if not (words := document.text.split()):
                continue
            if found.documents < SAMPLE:
                common += len([word for word in words if word.lower() in COMMON_ENGLISH])
                sampled += len(words)
            found.documents += 1
            found.words += len(words)
            if summary := "".join(document.summaries).split():
                found.pairs += 1
                found.summary_words += len(summary)
            progress.update()
    if found.documents < FEWEST_DOCUMENTS:
        raise UserError(
            f"The corpus has {found.documents} documents with text, and needs at least {FEWEST_DOCUMENTS} "
            "to be split. Topics take about 200."
        )
    found.english = common > 0.05 * sampled
    return found


def with_titles(path: Path, reading: Reading) -> Reading:
    """Take the first line of each file for its title, if nearly all are short and stand alone."""
    source = Source(path, reading)
    tops = [document.text.lstrip().split("\n", 2) for document in islice(source, SAMPLE)]
    titled = [
        top
        for top in tops
        if len(top) == 3 and len(top[0]) < 150 and not top[0].endswith(".") and not top[1].strip()
    ]
    is_titled = source.form == "a document a file" and not reading.summary and len(titled) > 0.9 * len(tops)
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
        "empty": whole.empty,
        "repeated": len(whole.keys) - len(set(whole.keys)),
        "splits": {name: len(members) for name, members in whole.pools.items() if name != "any"},
        "start": " ".join(whole.words[index] if index != END else "|" for index in whole.tokens[1:41]),
    }
