"""Dealing documents to train, valid and test, so that no document stands in two of them."""

import hashlib
from operator import itemgetter

import numpy as np

from tgvae.corpus.prepared import HELD_OUT, SPLITS, Split
from tgvae.errors import UserError

Fingerprinted = tuple[bytes, np.ndarray]


def fingerprint(words: list[str], seed: int) -> bytes:
    """Equal for equal words, wherever sentences end. Sorting by it shuffles, whatever the source's order."""
    return hashlib.blake2b(f"{seed} {' '.join(filter(None, words))}".encode(), digest_size=16).digest()


def split(pools: dict[str, list[Fingerprinted]], held_out: float) -> tuple[dict[str, Split], int]:
    """The splits, and the number of held-out documents that were dropped as repeats."""
    dealt = {name: _shuffled(pools.get(name, [])) for name in (*SPLITS, "held-out", "any")}
    half, share = len(dealt["held-out"]) // 2, round(len(dealt["any"]) * held_out)
    dealt["valid"] += dealt["held-out"][:half] + dealt["any"][:share]
    dealt["test"] += dealt["held-out"][half:] + dealt["any"][share : 2 * share]
    dealt["train"] += dealt["any"][2 * share :]

    kept = {"train": [document for _, document in dealt["train"]]}
    seen = {key for key, _ in dealt["train"]}
    for name in HELD_OUT:
        fresh = {key: document for key, document in dealt[name] if key not in seen}
        kept[name] = list(fresh.values())
        seen.update(fresh)
    for name, documents in kept.items():
        if not documents:
            total = sum(map(len, pools.values()))
            raise UserError(
                f"The `{name}` split would be empty: the source gave {total} documents with text in them. "
                "Check the corpus's `source` and `reading.layout`, or bring more distinct documents."
            )
    repeated = sum(len(dealt[name]) - len(kept[name]) for name in HELD_OUT)
    return {name: Split.of(documents) for name, documents in kept.items()}, repeated


def _shuffled(documents: list[Fingerprinted]) -> list[Fingerprinted]:
    return sorted(documents, key=itemgetter(0))
