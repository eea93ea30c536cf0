"""Assigning documents to train, valid and test, so that no document stands in two of them."""

import hashlib

import numpy as np

from tgvae.corpus.prepared import SPLITS
from tgvae.errors import UserError


def fingerprint(sentences: list[str], seed: int) -> int:
    """Equal for equal words, wherever sentences end. Sorting by it shuffles, whatever the source's order."""
    return int.from_bytes(
        hashlib.blake2b(f"{seed} {' '.join(sentences)}".encode(), digest_size=16).digest()[:8]
    )


def assign_splits(
    pools: dict[str, np.ndarray], keys: np.ndarray, held_out: float, borrow: bool = False
) -> dict[str, np.ndarray]:
    """Each split's documents.

    `pools` holds the numbers of the documents in each pool, and `keys` every document's fingerprint.
    With `borrow`, a held-out split that the source lacks is taken from the training split.
    """
    shuffled = {name: members[keys[members].argsort(kind="stable")] for name, members in pools.items()}
    train, valid, test, rest, loose = (
        shuffled.pop(n, np.zeros(0, int)) for n in (*SPLITS, "held-out", "any")
    )
    half = len(rest) // 2
    share = round(len(loose) * held_out)
    held = {
        "valid": np.concatenate([valid, rest[:half], loose[:share]]),
        "test": np.concatenate([test, rest[half:], loose[share : 2 * share]]),
        **shuffled,  # further test sets
    }
    for name in held:
        if borrow and not len(held[name]):
            held[name], train = np.split(train, [round(len(train) * held_out)])
    return {"train": np.concatenate([train, loose[2 * share :]]), **held}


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
                f"The `{name}` split would be empty: the source gave {documents} documents with text. "
                "Check how it is read with `tgvae corpus`, or bring more distinct documents."
            )
