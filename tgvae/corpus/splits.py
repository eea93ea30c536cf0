"""Assigning documents to train, valid and test, so that no document stands in two of them."""

import hashlib

import numpy as np

from tgvae.corpus.prepared import HELD_OUT, SPLITS
from tgvae.errors import UserError

NONE = np.zeros(0, int)


def fingerprint(sentences: list[str], seed: int) -> int:
    """Equal for equal words, wherever sentences end. Sorting by it shuffles, whatever the source's order."""
    return int.from_bytes(
        hashlib.blake2b(f"{seed} {' '.join(sentences)}".encode(), digest_size=16).digest()[:8]
    )


def assign_splits(pools: dict[str, np.ndarray], keys: np.ndarray, held_out: float) -> dict[str, np.ndarray]:
    """Each split's documents.

    `pools` holds the numbers of the documents in each pool, and `keys` every document's fingerprint.
    """
    shuffled = {name: _sorted(members, keys) for name, members in pools.items()}
    train, valid, test, rest, loose = (shuffled.pop(name, NONE) for name in (*SPLITS, "held-out", "any"))
    half = len(rest) // 2
    share = round(len(loose) * held_out)
    return {
        "train": np.concatenate([train, loose[2 * share :]]),
        "valid": np.concatenate([valid, rest[:half], loose[:share]]),
        "test": np.concatenate([test, rest[half:], loose[share : 2 * share]]),
        **shuffled,  # further test sets
    }


def complete_splits(
    pools: dict[str, np.ndarray], keys: np.ndarray, wholes: np.ndarray, held_out: float
) -> dict[str, np.ndarray]:
    """The same for a user's corpus. The held-out splits that it lacks are taken from its other documents.

    `wholes` is equal for the parts of one document, and those stay together if the sizes allow it.
    """
    found = {name: pools[name] for name in HELD_OUT if name in pools}
    rest = _sorted(np.sort(np.concatenate([pools.get(name, NONE) for name in ("train", "any")])), wholes)
    share = round(len(rest) * held_out)
    for name in (name for name in HELD_OUT if name not in pools):
        ends = np.flatnonzero(np.diff(wholes[rest])) + 1
        fitting = ends[(ends >= share / 2) & (ends <= 2 * share)]
        found[name], rest = np.split(
            rest, [fitting[abs(fitting - share).argmin()] if len(fitting) else share]
        )
    return {name: _sorted(found.get(name, rest), keys) for name in SPLITS}


def _sorted(members: np.ndarray, keys: np.ndarray) -> np.ndarray:
    return members[keys[members].argsort(kind="stable")]


def without_repeats(members: dict[str, np.ndarray], keys: np.ndarray) -> dict[str, np.ndarray]:
    """Each held-out split's documents, less those that stand in it already or in a split before it."""
    kept = {"train": members["train"]}
    seen = keys[members["train"]]
    for name in (name for name in members if name != "train"):
        distinct = members[name][np.sort(np.unique(keys[members[name]], return_index=True)[1])]
        kept[name] = distinct[~np.isin(keys[distinct], seen)]
        seen = np.append(seen, keys[kept[name]])
    return kept


def require_all(members: dict[str, np.ndarray], documents: int) -> None:
    for name, numbers in members.items():
        if not len(numbers):
            raise UserError(
                f"The `{name}` split would be empty: the source gave {documents} documents with text, and "
                "repeats are not held out. Check how it is read with `tgvae corpus`, or bring more distinct "
                "documents. With `reading.drop_near_repeats: false`, only exact repeats count."
            )
