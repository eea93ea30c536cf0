"""From a source to splits of word ids, with every word type kept."""

import logging
import multiprocessing
import os
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from tgvae.config.corpus import Tokenising
from tgvae.corpus.prepared import END, SPECIAL_WORDS, UNKNOWN, Corpus, Lexicon, Split
from tgvae.corpus.readers import TOKENISED, Document, read
from tgvae.corpus.splits import deal, fingerprint
from tgvae.corpus.tokeniser import Tokeniser
from tgvae.files import sha256
from tgvae.lineage.step import step

PUNKT_SAMPLE = 1_000_000  # characters
REPORT_EVERY = 5_000_000  # tokens

log = logging.getLogger(__name__)
_tokeniser: Tokeniser  # one in each worker, so that it is sent there only once


@step("tokens")
def tokenise(settings: Tokenising, source: list[Path], tokens: Path) -> None:
    _gather(settings, source).save(tokens)


def _gather(settings: Tokenising, source: list[Path]) -> Corpus:
    """In flat arrays: millions of short documents would not fit in memory as objects."""
    # END is under no key, so text that spells the end symbol is an ordinary word.
    ids = defaultdict(count(len(SPECIAL_WORDS)).__next__, {SPECIAL_WORDS[UNKNOWN]: UNKNOWN})
    stream, bounds, keys, empty = array("i", [END]), array("q", [1]), array("Q"), 0
    pools: dict[str, array[int]] = defaultdict(partial(array, "q"))
    for pool, sentences in _tokenised(settings, source):
        if not sentences:
            empty += 1
            continue
        for sentence in sentences:
            stream.extend(map(ids.__getitem__, sentence.split()))
            stream.append(END)
        pools[pool].append(len(keys))
        # A story is a repeat if its source is, whatever its headline.
        keys.append(fingerprint(sentences[:1] if settings.pairs else sentences, settings.seed))
        if len(stream) // REPORT_EVERY > bounds[-1] // REPORT_EVERY:
            log.info(f"tokenised {len(keys):,} documents")
        bounds.append(len(stream))

    members, repeated = deal(
        {name: np.asarray(pool) for name, pool in pools.items()}, np.asarray(keys), settings.held_out
    )
    whole = Split(np.asarray(stream), np.asarray(bounds))
    official = sha256(source[0]) == settings.official_sha256 if settings.official_sha256 else None
    notes = {
        "empty_docs": empty,
        "repeated_docs": repeated,
        "official_source": official,
        "pairs": settings.pairs,
    }
    lexicon = Lexicon([SPECIAL_WORDS[END], *ids], [], masks_digits=settings.layout == "gigaword")
    return Corpus(lexicon, {name: whole.select(documents) for name, documents in members.items()}, notes)


def _tokenised(settings: Tokenising, source: list[Path]) -> Iterator[tuple[str, list[str]]]:
    """Each document's pool and sentences. Those of a pair are its source, then its summaries."""
    documents = read(settings.layout, source)
    if settings.layout in TOKENISED:
        yield from map(partial(_sentences, settings.pairs, _already_tokenised), documents)
        return
    tokeniser = Tokeniser(_sample(read(settings.layout, source)))
    workers = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1))  # Snakemake sets it to `threads`
    with multiprocessing.Pool(workers, _adopt, [tokeniser]) as pool:
        yield from pool.imap(partial(_sentences, settings.pairs, _by_nltk), documents, chunksize=64)


def _sentences(
    pairs: bool, split: Callable[[str], Iterator[str]], document: Document
) -> tuple[str, list[str]]:
    if not pairs:
        return document.pool, list(split(document.text))
    source, summaries = next(split(document.text), ""), [" ".join(split(text)) for text in document.summaries]
    return document.pool, [source, *filter(None, summaries)] if source and any(summaries) else []


def _already_tokenised(text: str) -> Iterator[str]:
    return (" ".join(words) for line in text.lower().split("\n") if (words := line.split()))


def _by_nltk(text: str) -> Iterator[str]:
    return _tokeniser(text)


def _adopt(tokeniser: Tokeniser) -> None:
    global _tokeniser
    _tokeniser = tokeniser


def _sample(documents: Iterator[Document]) -> Iterator[str]:
    room = PUNKT_SAMPLE
    for document in documents:
        if document.pool in ("train", "any"):
            yield document.text[:room]
            room -= len(document.text)
            if room <= 0:
                return
