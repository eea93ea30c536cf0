"""How large a corpus is."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from tgvae.config.corpus import FIRST_LINE, Reading
from tgvae.corpus.own.documents import Source
from tgvae.corpus.prepared import END, SPECIAL_WORDS
from tgvae.corpus.sentences import Document
from tgvae.corpus.tokenise import encode
from tgvae.errors import UserError
from tgvae.progress import bar

FEWEST_DOCUMENTS, SAMPLE = 20, 200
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
    found, common, sampled = Survey(), 0, 0
    with bar("documents") as progress:
        for document in documents:
            if not (words := document.text.split()):
                continue
            if found.documents < SAMPLE:
                common, sampled = (
                    common + sum(w.lower() in COMMON_ENGLISH for w in words),
                    sampled + len(words),
                )
            summary = len("".join(document.summaries).split())
            found.documents, found.words = found.documents + 1, found.words + len(words)
            found.pairs, found.summary_words = found.pairs + bool(summary), found.summary_words + summary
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
    titled = sum(
        len(top) == 3 and len(top[0]) < 150 and not top[0].endswith(".") and not top[1].strip()
        for top in tops
    )
    is_titled = source.form == "a document a file" and not reading.summary and titled > 0.9 * len(tops)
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
