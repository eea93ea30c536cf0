"""Near-repeats: held-out documents that mostly stand in another split, as a story and its update do."""

import numpy as np

from tgvae.corpus.prepared import END, Split

SHINGLE = 8  # words in a row
MOST_SHARED = 0.5  # the share of such runs from which a document is a repeat
PORTION = 200_000  # tokens, which fit a processor's cache
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def without_near_repeats(whole: Split, members: dict[str, np.ndarray], pairs: bool) -> dict[str, np.ndarray]:
    """Each held-out split's documents, less those that repeat the splits before it."""
    held_out = {name: _shingles(whole.select(members[name]), pairs) for name in members if name != "train"}
    # Only those runs of the training text are kept that may stand in held-out text, to judge by a few bits.
    bits = min(28, (32 * sum(len(shingles) for shingles, _ in held_out.values())).bit_length() + 1)
    may_stand = np.zeros(1 << bits, bool)
    for shingles, _ in held_out.values():
        may_stand[shingles >> (64 - bits)] = True
    portions = np.array_split(members["train"], 1 + len(whole.tokens) // PORTION)
    runs = (_shingles(whole.select(portion), pairs)[0] for portion in portions)
    seen = np.concatenate([shingles[may_stand[shingles >> (64 - bits)]] for shingles in runs])

    kept = {"train": members["train"]}
    for name, (shingles, document) in held_out.items():
        size = len(members[name])
        shared = np.bincount(document, _among(shingles, seen), size)
        is_new = shared < MOST_SHARED * np.bincount(document, minlength=size).clip(1)
        kept[name] = members[name][is_new]
        seen = np.append(seen, shingles[is_new[document]])
    return kept


def _among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """np.isin, in a fifth of the time."""
    ranked = np.sort(np.append(others, ~np.uint64(0)))
    order = values.argsort()
    found = np.empty(len(values), bool)
    found[order] = ranked[ranked.searchsorted(values[order])] == values[order]
    return found


def _shingles(split: Split, pairs: bool) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each run of SHINGLE words, and its document. Of a pair only the source counts."""
    places = np.flatnonzero(split.tokens != END)
    document = np.repeat(np.arange(len(split)), np.diff(split.bounds))[places - 1]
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
