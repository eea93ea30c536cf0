"""From a source to three splits of word ids, with every word type kept."""

import logging
import multiprocessing
import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from tgvae.config.corpus import Tokenising
from tgvae.corpus.prepared import END, SPECIAL_WORDS, UNKNOWN, Corpus, Lexicon
from tgvae.corpus.readers import TOKENISED, Document, read
from tgvae.corpus.splits import Fingerprinted, fingerprint, split
from tgvae.corpus.tokeniser import Tokeniser
from tgvae.files import sha256
from tgvae.lineage.step import step

PUNKT_SAMPLE = 1_000_000  # characters

log = logging.getLogger(__name__)
_tokeniser: Tokeniser  # one in each worker, so that it is sent there only once


@step("tokens")
def tokenise(settings: Tokenising, source: list[Path], tokens: Path) -> None:
    # Text that spells the end symbol is an ordinary word, so END goes under a key that no token can have.
    ids = defaultdict(count(len(SPECIAL_WORDS)).__next__, {"": END, SPECIAL_WORDS[UNKNOWN]: UNKNOWN})
    pools: dict[str, list[Fingerprinted]] = defaultdict(list)
    empty = 0
    for number, (pool, sentences) in enumerate(_tokenised(settings, source), 1):
        if words := [word for sentence in sentences if sentence for word in (*sentence.split(), "")]:
            document = np.fromiter(map(ids.__getitem__, words), np.int32, len(words))
            pools[pool].append((fingerprint(words, settings.seed), document))
        else:
            empty += 1
        if number % 20_000 == 0:
            log.info("tokenised %s documents", f"{number:,}")
    splits, repeated = split(pools, settings.held_out)
    official = sha256(source[0]) == settings.official_sha256 if settings.official_sha256 else None
    notes = {"empty_docs": empty, "repeated_docs": repeated, "official_source": official}
    Corpus(Lexicon([*SPECIAL_WORDS, *list(ids)[len(SPECIAL_WORDS) :]], []), splits, notes).save(tokens)


def _tokenised(settings: Tokenising, source: list[Path]) -> Iterator[tuple[str, list[str]]]:
    if settings.layout in TOKENISED:
        for name, text in read(settings.layout, source):
            yield name, [sentence.strip() for sentence in text.lower().split("\n")]
        return
    tokeniser = Tokeniser(_sample(read(settings.layout, source)))
    workers = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1))  # Snakemake sets it to `threads`
    with multiprocessing.Pool(workers, _adopt, [tokeniser]) as pool:
        yield from pool.imap(_tokenise, read(settings.layout, source), chunksize=64)


def _sample(documents: Iterator[Document]) -> Iterator[str]:
    room = PUNKT_SAMPLE
    for pool, text in documents:
        if pool in ("train", "any"):
            yield text[:room]
            room -= len(text)
            if room <= 0:
                return


def _adopt(tokeniser: Tokeniser) -> None:
    global _tokeniser
    _tokeniser = tokeniser


def _tokenise(document: Document) -> tuple[str, list[str]]:
    return document.pool, _tokeniser(document.text)
