"""From a source to splits of word ids, with every word type kept."""

import logging
import os
import sys
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from itertools import count, islice, tee
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from tgvae.config.corpus import Reading, Tokenising
from tgvae.corpus.gallery import Gallery
from tgvae.corpus.own.members import naming_damage
from tgvae.corpus.prepared import END, SPECIAL_WORDS, UNKNOWN, Corpus, Lexicon, Split
from tgvae.corpus.repeats import without_near_repeats
from tgvae.corpus.sentences import Document, already_tokenised, sentences_of
from tgvae.corpus.splits import assign_splits, complete_splits, fingerprint, require_all, without_repeats
from tgvae.errors import UserError
from tgvae.files import sha256
from tgvae.progress import bar

PUNKT_SAMPLE = 1_000_000  # characters
BATCH = 1_000_000  # characters
REPORT_EVERY = 50  # batches

log = logging.getLogger(__name__)
_split: Callable[[str], Iterator[str]]  # one in each worker, so that it is sent there only once


def tokenised(settings: Tokenising, source: list[Path]) -> Corpus:
    if not source:
        raise UserError("The corpus is needed again, and is no longer in TGVAE_DATA.")
    official = sha256(source[0]) == settings.official_sha256 if settings.official_sha256 else None
    return gather(settings, read(settings, source), official)


def read(reading: Reading, source: list[Path]) -> Iterator[Document]:
    with naming_damage(os.path.commonpath(source)):
        yield from import_module(reading.reader).read(source, reading)


@dataclass
class Stream:
    """Documents in flat arrays: millions of short ones would not fit in memory as objects."""

    words: list[str] = field(default_factory=list)
    tokens: "array[int]" = field(default_factory=partial(array, "i"))
    lengths: "array[int]" = field(default_factory=partial(array, "q"))
    keys: "array[int]" = field(default_factory=partial(array, "Q"))
    wholes: "array[int]" = field(default_factory=partial(array, "Q"))  # keys, but equal for one's parts
    pools: "dict[str, array[int]]" = field(default_factory=partial(defaultdict, partial(array, "q")))
    labels: list[str] = field(default_factory=list)  # none, or one for each document
    pictures: list[tuple[tuple[str, ...], tuple[str, ...]]] = field(default_factory=list)  # likewise
    raw: list[list[str]] = field(default_factory=list)  # likewise
    empty: int = 0


def gather(settings: Reading, documents: Iterator[Document], official: bool | None = None) -> Corpus:
    whole = encode(settings, documents)
    pools = {name: np.asarray(members) for name, members in whole.pools.items()}
    keys = np.asarray(whole.keys)
    gallery = Gallery.of(*zip(*whole.pictures, strict=True)) if whole.pictures else None
    bounds = np.append(1, 1 + np.cumsum(whole.lengths, dtype=int))
    split = Split(np.asarray(whole.tokens), bounds, gallery, whole.raw or None)
    wholes = np.asarray(whole.wholes)
    if settings.traits.is_users:
        members = complete_splits(pools, keys, wholes, settings.held_out)
    else:
        members = assign_splits(pools, keys, settings.held_out)
    if not settings.traits.has_published_splits:
        members = without_repeats(members, keys)
    if settings.drop_near_repeats:
        members = without_near_repeats(split, members, settings.pairs)
    require_all(members, len(keys))
    notes = {
        "empty_docs": whole.empty,
        "repeated_docs": len(keys) - sum(map(len, members.values())),
        "official_source": official,
        "pairs": settings.pairs,
    }
    if settings.traits.is_users:
        for line in _account_of_splits(members, wholes, whole.empty, settings.pairs):
            log.warning(line)
    reading = settings.model_dump(
        include={"tokenised", "source_sentences", "pictures"}, exclude_defaults=True
    )
    lexicon = Lexicon(
        whole.words, [], settings.traits.masks_digits, reading, any_script=settings.traits.is_users
    )
    labels = {name: [whole.labels[n] for n in numbers] for name, numbers in members.items() if whole.labels}
    return Corpus(
        lexicon, {name: split.select(numbers) for name, numbers in members.items()}, notes, [], labels
    )


def _account_of_splits(
    members: dict[str, np.ndarray], wholes: np.ndarray, empty: int, pairs: bool
) -> Iterator[str]:
    if empty:
        yield f"Left out for lack of {'a summary' if pairs else 'words'}: {empty:,} documents."
    if repeats := len(wholes) - sum(map(len, members.values())):
        yield f"Left out of held-out text as repeats or nearly so: {repeats:,} documents."
    held_out = np.concatenate([members["valid"], members["test"]])
    if len(shared := np.intersect1d(wholes[members["train"]], wholes[held_out])):
        yield f"Partly trained on and partly held out, since no whole ones fit: {len(shared):,} documents."
    yield "The splits have " + ", ".join(f"{len(n):,} {name}" for name, n in members.items()) + " documents."


def encode(settings: Reading, documents: Iterator[Document]) -> Stream:
    ids = _numbering()
    whole = Stream()
    whole.tokens.append(END)
    with bar("documents") as progress:
        for number, part in enumerate(_in_parallel(settings, documents), 1):
            renumber = np.fromiter(map(ids.__getitem__, part.words), np.int32)
            whole.tokens.frombytes(renumber[np.asarray(part.tokens)].tobytes())
            for name, members in part.pools.items():
                whole.pools[name].extend(len(whole.keys) + member for member in members)
            whole.lengths += part.lengths
            whole.keys += part.keys
            whole.wholes += part.wholes
            whole.labels += part.labels
            whole.raw += part.raw
            whole.pictures += part.pictures
            whole.empty += part.empty
            progress.update(len(part.keys))
            if number % REPORT_EVERY == 0 and progress.disable:
                log.info(f"tokenised {len(whole.keys):,} documents")
    whole.words = [SPECIAL_WORDS[END], *islice(ids, 1, None)]
    return whole


def _numbering() -> defaultdict[str, int]:
    """END is under the empty word, so text that spells the end symbol is an ordinary word."""
    return defaultdict(count(len(SPECIAL_WORDS)).__next__, {"": END, SPECIAL_WORDS[UNKNOWN]: UNKNOWN})


def _encode_batch(settings: Reading, documents: list[Document]) -> Stream:
    """With word ids of its own, which `encode` maps to the corpus's."""
    ids = _numbering()
    part = Stream()
    for document in documents:
        if not (sentences := sentences_of(document, _split, settings)):
            part.empty += 1
            continue
        words = ("  ".join(sentences) + " ").split(" ")
        part.tokens.fromlist(list(map(ids.__getitem__, words)))
        part.lengths.append(len(words))
        if settings.keep_raw:
            part.raw.append(sentences_of(document, getattr(_split, "sentences", _split), settings))
        if document.label:
            part.labels.append(document.label)
        if settings.traits.has_pictures:
            part.pictures.append((document.pictures, document.marked))
        part.pools[document.pool].append(len(part.keys))
        # A story is a repeat if its source is, whatever its headline.
        part.keys.append(fingerprint(sentences[:1] if settings.pairs else sentences, settings.seed))
        named = document.part_of
        part.wholes.append(fingerprint([named], settings.seed) if named else part.keys[-1])
    part.words = list(ids)
    return part


def _in_parallel(settings: Reading, documents: Iterator[Document]) -> Iterator[Stream]:
    """In order, and reading only a little ahead."""
    split: Callable[[str], Iterator[str]] = already_tokenised
    if not (settings.tokenised or settings.traits.is_tokenised):
        from tgvae.corpus.scripts import tokeniser

        documents, ahead = tee(documents)
        split = tokeniser(settings.traits.is_users, punkt_sample(ahead))
        del ahead  # or it would hold on to every document
    workers = int(os.environ.get("OMP_NUM_THREADS", 1))  # Snakemake sets it to `threads`
    if workers == 1:
        _adopt(split)
        yield from map(partial(_encode_batch, settings), _batches(documents))
        return
    # Any other way to start a worker would run a user's script again, unless that guards against it.
    context = get_context("fork" if sys.platform == "linux" else None)
    with ProcessPoolExecutor(workers, context, initializer=_adopt, initargs=(split,)) as pool:
        waiting: deque[Future[Stream]] = deque()
        for batch in _batches(documents):
            waiting.append(pool.submit(_encode_batch, settings, batch))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _adopt(split: Callable[[str], Iterator[str]]) -> None:
    global _split
    _split = split


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch = []
    size = 0
    for document in documents:
        batch.append(document)
        if (size := size + len(document.text) + 1) > BATCH:
            yield batch
            batch = []
            size = 0
    yield batch


def punkt_sample(documents: Iterator[Document]) -> Iterator[str]:
    room = PUNKT_SAMPLE
    for document in documents:
        if document.pool in ("train", "any"):
            yield document.text[:room]
            room -= len(document.text)
            if room <= 0:
                return
