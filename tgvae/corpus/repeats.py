"""Near-repeats: held-out documents that mostly stand in another split, as a story and its update do."""

import numpy as np

from tgvae.corpus.prepared import END, Split

SHINGLE = 8  # words in a row
MOST_SHARED = 0.5  # the share of such runs from which a document is a repeat
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def without_near_repeats(whole: Split, members: dict[str, np.ndarray], pairs: bool) -> dict[str, np.ndarray]:
    """Each held-out split's documents, less those that repeat the splits before it."""
    kept = {"train": members["train"]}
    seen = _shingles(whole.select(members["train"]), pairs)[0]
    for name in (name for name in members if name != "train"):
        shingles, document = _shingles(whole.select(members[name]), pairs)
        size = len(members[name])
        shared = np.bincount(document, np.isin(shingles, seen), size)
        is_new = shared < MOST_SHARED * np.bincount(document, minlength=size).clip(1)
        kept[name] = members[name][is_new]
        seen = np.append(seen, shingles[is_new[document]])
    return kept


def _shingles(split: Split, pairs: bool) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each run of SHINGLE words, and its document. Of a pair only the source counts."""
    places = np.flatnonzero(split.tokens != END)
    document = np.searchsorted(split.bounds, places, "right") - 1
    if pairs:
        ends = np.flatnonzero(split.tokens == END)
        in_source = places < ends[np.searchsorted(ends, split.bounds[:-1])][document]
        places = places[in_source]
        document = document[in_source]
    words = split.tokens[places].astype(np.uint64)
    count = max(0, len(words) - SHINGLE + 1)
    hashes = np.zeros(count, np.uint64)
    for offset in range(SHINGLE):
        hashes = (hashes + words[offset : offset + count]) * MULTIPLIER
    within_one = document[:count] == document[SHINGLE - 1 :]
    return hashes[within_one], document[:count][within_one]
